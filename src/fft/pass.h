/* A transform is a list of passes, each one sweep over an array. The planner writes them without
 * knowing how a device runs them, and an engine runs them without knowing what they are part of. */
#ifndef TW_FFT_PASS_H
#define TW_FFT_PASS_H

#include <tilewave/reshape.h>

#include "core/size.h"
#include "fft/kernels/view.h"

/* Engines transform lengths whose prime factors are at most this. */
enum { TW_MAX_PRIME = 13 };

typedef enum {
    TW_BUFFER_NONE,
    TW_BUFFER_FROM, /* the caller's; an in-place plan names only TW_BUFFER_TO */
    TW_BUFFER_TO,
    TW_BUFFER_WORK,   /* the plan's */
    TW_BUFFER_WINDOW, /* this rank's scratch, which its peers have filled */
    /* The peers' scratch, for the stores of tiles only. The buffer is a table with an address for
     * each element k of a line, which takes the place of k * step. */
    TW_BUFFER_PEERS,
    TW_BUFFERS
} tw_buffer;

typedef struct {
    tw_buffer buffer;
    int64_t offset; /* in bytes */
    tw_view view;
} tw_place;

/* The forward transforms of some lines of length n. The forms on the two sides are complex and
 * complex or real, packed and complex or pairs, or half and real, either way round. The sides are
 * either apart, or each line is written where it was read. */
typedef struct {
    int64_t n;
    int64_t count[TW_LOOPS]; /* 1 for the loops that are not needed, which come last */
    tw_place src, dst;
    /* If not 0, this step is the first factor of a transform of length `twist`: result k of a line
     * whose index in loop `twist_loop`, counted from `twist_first`, is j is multiplied by
     * exp(-2 pi i * k * j / twist). */
    int64_t twist, twist_first;
    int twist_loop;
} tw_step;

typedef enum {
    TW_PASS_LINES, /* one step */
    /* Two steps, the rows and the columns of some planes, with the plane kept close in between.
     * Loop 0 of a step runs over the lines of a plane, and the other loops, which the two steps
     * share, over planes. The rows are contiguous, and come first unless they end up real.
     * step[0].dst is step[1].src: a place that the engine may use, or else TW_BUFFER_NONE with the
     * strides of a dense plane. A plane may be written where it was read. */
    TW_PASS_PLANES,
    /* One step with an element-wise product in place of the transform, and with any two forms. It
     * is the glue for lengths that no tile holds; see kernels/map.h. */
    TW_PASS_MAP
} tw_pass_kind;

/* The table that a map reads. */
typedef enum {
    TW_FACTORS_NONE,
    TW_FACTORS_PACKING, /* the roots for a packed side */
    TW_FACTORS_CHIRP,   /* Bluestein's chirp */
    TW_FACTORS_FILTER,  /* the spectrum of its conjugate, padded to the step's length */
    TW_FACTORS_TWIST,   /* the roots for the step's twist */
    /* No table. The lines are the first factor of half a spectrum, and are weighted so that the
     * real part of their transform is the whole spectrum's. */
    TW_FACTORS_WEIGHTS
} tw_factors;

typedef struct {
    tw_pass_kind kind;
    tw_step step[2];
    bool inverse; /* conjugate what is loaded and what is stored */
    double scale; /* multiplies what is stored */
    struct {
        int64_t from;       /* the length of the lines read; zeros extend them to step[0].n */
        tw_factors factors; /* for a transform of this length: */
        int64_t length;
    } map;
    bool independent; /* of the pass before, which it may run beside */
    struct {
        tw_box box;
        int axis;
    } cell;         /* the lines that it stores to peers */
    char label[40]; /* for people: "axes 2 and 1" */
} tw_pass;

static inline int tw_pass_steps(const tw_pass *pass)
{
    return pass->kind == TW_PASS_PLANES ? 2 : 1;
}

static inline const tw_step *tw_last_step(const tw_pass *pass)
{
    return &pass->step[tw_pass_steps(pass) - 1];
}

static inline int64_t tw_step_lines(const tw_step *step)
{
    int64_t lines = 1;
    for (int loop = 0; loop < TW_LOOPS; loop++)
        lines *= step->count[loop];
    return lines;
}

/* The elements that a line of n points takes in memory. */
static inline int64_t tw_form_elements(tw_form form, int64_t n)
{
    return form == TW_FORM_HALF     ? n / 2 + 1
           : form == TW_FORM_PACKED ? n + 1
           : form == TW_FORM_PAIRS  ? 2 * n
                                    : n;
}

static inline int64_t tw_form_element_size(tw_form form, tw_type type)
{
    return form == TW_FORM_REAL || form == TW_FORM_PAIRS ? tw_real_size(type)
                                                         : tw_complex_size(type);
}

#endif
