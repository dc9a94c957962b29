/* How a pass runs on a GPU, in three stages: choose.c and planes.c make the free choices, layout.c
 * works out all that follows from them, and source.c turns that into a kernel and its table. None
 * of them touches the device. */
#ifndef TW_FFT_GPU_CONFIG_H
#define TW_FFT_GPU_CONFIG_H

#include "fft/engine.h"
#include "fft/kernels/tiling.h"

/* Each is a file in kernels/. */
typedef enum { TW_GPU_MAP, TW_GPU_LINES, TW_GPU_RESIDENT, TW_GPU_RELAY } tw_gpu_kernel;

typedef struct {
    int stages, radix[TW_MAX_STAGES];
    int lines;
} tw_tile_choice;

typedef struct {
    tw_gpu_kernel kernel;
    tw_tile_choice tile[2];
    int threads;         /* that work on a tile */
    int occupancy;       /* blocks on a multiprocessor */
    int points;          /* the most loads that a thread has in flight */
    tw_hint load, store; /* at the ends of the pass */
    bool early;          /* see tw_grid */
    /* The planes whose results stay in L2 for the next pass: a relay's last, and the first of those
     * that a pass over lines cuts across. */
    int kept;

    /* See kernels/lines.c: */
    int sections, run;

    /* See kernels/relay.c: */
    int margin; /* the first step's lead beyond one plane, in tiles */
    bool ring, shared_roots;
} tw_gpu_choice;

typedef struct {
    tw_gpu_choice choice;
    tw_tiling tiling[2];
    tw_grid grid;
    int64_t slots, roots; /* complex numbers in shared memory, and in the table */
    int64_t planes;
    int64_t lead, ring_planes, ring_pitch, counters; /* see kernels/relay.c */
} tw_gpu_config;

bool tw_gpu_fits(const tw_target *target, const tw_step *step);
bool tw_gpu_fuses(const tw_target *target, const tw_pass *pass);

tw_gpu_choice tw_gpu_choose(const tw_target *target, const tw_pass *pass);

/* The part of that for a pass over planes, if there is a way worth taking. */
bool tw_gpu_choose_planes(const tw_target *target, const tw_pass *pass, tw_gpu_choice *choice);

/* Whether a place's lines are closer together than their points. */
static inline bool tw_lies_across(const tw_step *step, const tw_place *place)
{
    return step->count[0] > 1 && place->view.stride[0] < place->view.step;
}

/* Which of the two steps of a pass over planes is the rows'. */
static inline int tw_rows_step(const tw_pass *pass)
{
    return pass->step[1].src.view.form != TW_FORM_COMPLEX;
}

tw_gpu_config tw_gpu_lay_out(const tw_target *target, const tw_pass *pass,
                             const tw_gpu_choice *choice);

/* The same, quickly, with a little more shared memory than it will need. */
tw_gpu_config tw_gpu_sketch(const tw_target *target, const tw_pass *pass,
                            const tw_gpu_choice *choice);

/* The name of a kernel's function. */
const char *tw_gpu_entry(tw_gpu_kernel kernel);

/* The source is allocated with malloc. */
tw_status tw_gpu_source(tw_type type, const tw_pass *pass, const tw_gpu_config *config,
                        char **source);
void tw_gpu_roots(tw_type type, const tw_pass *pass, const tw_gpu_config *config, void *table);
void tw_gpu_method(tw_type type, const tw_gpu_config *config, char *text, size_t size);

typedef struct {
    tw_routine base;
    tw_gpu_config config;
    tw_kernel *kernel;
    void *tables; /* the roots, and then the counters */
} tw_gpu_routine;

#endif
