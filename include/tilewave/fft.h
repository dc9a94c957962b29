/* Fourier transforms of one to three dimensions, on one rank or on a team.
 *
 * Arrays are row-major, with axes X, Y and Z; by default a batch is whole local arrays, one after
 * another. The forward transform has the exponent -2 pi i jk / n. "Input" and "output" name its two
 * sides, and the inverse transform reads the output side and writes the input side.
 *
 * On a team each rank holds a box of each side: one of the usual layouts, or any that it names. */
#ifndef TILEWAVE_FFT_H
#define TILEWAVE_FFT_H

#include <tilewave/comm.h>
#include <tilewave/reshape.h>

/* The most points in one plan, batch included. */
#define TW_FFT_MAX_POINTS ((int64_t)1 << 48)

/* The most ranks that tw_fft_preview explains. */
#define TW_FFT_MAX_PREVIEW_RANKS (1 << 16)

typedef struct tw_fft tw_fft;

typedef enum tw_fft_kind {
    TW_FFT_COMPLEX = 0,
    /* Real input. The output's last axis has n / 2 + 1 complex points. Like NumPy, the inverse
     * ignores the imaginary parts that a real signal's spectrum cannot have. */
    TW_FFT_REAL
} tw_fft_kind;

/* Which direction is divided by the number of points N. It never costs a sweep. */
typedef enum tw_fft_norm {
    TW_FFT_NORM_INVERSE = 0, /* as in NumPy: the inverse undoes the forward transform */
    TW_FFT_NORM_NONE,        /* as in FFTW and cuFFT: there and back multiplies by N */
    TW_FFT_NORM_FORWARD,
    TW_FFT_NORM_ORTHO /* both, by the square root of N */
} tw_fft_norm;

/* The usual ways to share the two sides among ranks. The axes keep their order, and every split is
 * that of tw_box_split, so ranks may be empty. A single axis is cut into runs on both sides. */
typedef enum tw_fft_layout {
    TW_FFT_LAYOUT_AUTO = 0, /* slabs, or pencils once the ranks outnumber the planes of X or Y */
    TW_FFT_LAYOUT_SLAB,     /* the input is split along X, and the output along Y */
    TW_FFT_LAYOUT_PENCIL,   /* the input along X and Y, and the output along Y and Z */
    TW_FFT_LAYOUT_BRICK     /* both along every axis */
} tw_fft_layout;

typedef struct tw_fft_desc {
    tw_team *team;     /* NULL: one rank */
    tw_device *device; /* where that one rank runs; NULL: the CPU. A team brings its own devices */
    tw_type type;
    tw_fft_kind kind;
    tw_fft_norm norm;
    int ndim;
    int64_t shape[3]; /* of the whole input */
    int64_t batch;    /* 0 means 1 */
    bool in_place;    /* one buffer for both sides. Real rows are padded to 2 * (n / 2 + 1) */
    int threads;      /* CPU threads; 0: OMP_NUM_THREADS, or else this process's share of cores */

    tw_fft_layout layout;
    /* NULL: the layout's boxes. Otherwise one for each rank of this process, which with the other
     * processes' cover that side exactly once. Strides that are all 0 mean a dense, row-major box,
     * with padded real rows in place; others may pad the axes and put them in any order. */
    const tw_box *input, *output;
    /* With such boxes, from one array of a batch to the next; 0: they follow one another. */
    int64_t input_distance, output_distance;

    tw_scratch *scratch; /* of at least tw_fft_scratch_needed bytes; NULL: the plan has its own */
} tw_fft_desc;

/* What one rank holds. Strides and distances count that side's elements, real or complex. */
typedef struct tw_fft_part {
    tw_box input, output;
    int64_t input_distance, output_distance; /* from one array of a batch to the next */
    int64_t input_bytes, output_bytes;       /* to allocate; in place, each is the larger */
} tw_fft_part;

/* Plans both directions, compiles their kernels and allocates their scratch. Collective: apart from
 * the boxes, distances and `threads`, every process passes the same description. The boxes are
 * copied. The team or device, and any scratch, must outlive the plan. */
TW_API tw_status tw_fft_create(const tw_fft_desc *desc, tw_fft **fft);

/* The bytes of tw_scratch that this process's ranks need for such a plan. It compiles nothing and
 * allocates nothing on a device. Collective, and fails as tw_fft_create does on a bad description.
 */
TW_API tw_status tw_fft_scratch_needed(const tw_fft_desc *desc, int64_t *bytes);

/* Waits for the plan's runs and destroys it. On a GPU it waits for all the device's work, as
 * cudaFree does. It is not collective. Accepts NULL. */
TW_API void tw_fft_destroy(tw_fft *fft);

/* The part of any rank of the team. A rank outside the team holds nothing. */
TW_API tw_fft_part tw_fft_part_of(const tw_fft *fft, int rank);

/* The boxes of this process's first rank. */
TW_API tw_box tw_fft_input_box(const tw_fft *fft);
TW_API tw_box tw_fft_output_box(const tw_fft *fft);

/* The memory that the plan holds for this process's first rank, tables included. A tw_scratch
 * that it was given is not. */
TW_API int64_t tw_fft_scratch_bytes(const tw_fft *fft);

/* Enqueues a transform. Every process of the team makes the same runs and collective calls in the
 * same order.
 *
 * `from` and `to` are the device's memory, and point to their box's lower corner. On a GPU they
 * are aligned to one complex number, or out of place to one real number for real boxes of your own.
 * They are equal in place; otherwise they do not overlap and `from` is left intact. A side that is
 * empty on this rank may be NULL. An invalid buffer poisons a team of several processes, since the
 * others would wait for this one.
 *
 * A run does not allocate, compile or wait on the host, so a CUDA graph can capture it. Runs of one
 * plan share its scratch: the library orders them, even on different streams, but one thread at a
 * time enqueues them, and you order a graph's replays against the plan's other runs. */
TW_API tw_status tw_fft_forward(tw_fft *fft, const void *from, void *to, tw_stream stream);
TW_API tw_status tw_fft_inverse(tw_fft *fft, const void *from, void *to, tw_stream stream);

/* The same for a process that holds several ranks, with a buffer for each in the order of the
 * team's devices. `stream` belongs to the first device, and orders the work on all of them. */
TW_API tw_status tw_fft_forward_all(tw_fft *fft, void *const from[], void *const to[],
                                    tw_stream stream);
TW_API tw_status tw_fft_inverse_all(tw_fft *fft, void *const from[], void *const to[],
                                    tw_stream stream);

/* Explains the plan of this process's first rank: passes, kernels, bytes moved and scratch; and
 * every rank's memory, messages and bytes sent. The caller releases the text with free(). */
TW_API tw_status tw_fft_describe(const tw_fft *fft, char **text);

/* Explains what rank 0 of `ranks` would do on desc->device, without compiling or allocating
 * anything there. desc->team is ignored, and any boxes are those of all the ranks. The caller
 * releases the text with free(). */
TW_API tw_status tw_fft_preview(const tw_fft_desc *desc, int ranks, char **text);

/* The same for an H100, on any machine. desc->device is ignored too. */
TW_API tw_status tw_fft_preview_h100(const tw_fft_desc *desc, int ranks, char **text);

#endif
