/* A sweep is a step made ready for the CPU. Its lines are cut into *panels* of a few tiles, which
 * threads can take in any order. sweep.c plans it, tables.c fills it in and panel.c runs it. */
#ifndef TW_FFT_CPU_SWEEP_H
#define TW_FFT_CPU_SWEEP_H

#include "fft/cpu/kernels.h"
#include "fft/cpu/radices.h"
#include "fft/pass.h"

/* In a pass over planes, one thread runs the lines of loop 0 of each sweep, a plane at a time. */
typedef enum { TW_CPU_ALONE, TW_CPU_STARTS_PLANE, TW_CPU_ENDS_PLANE } tw_cpu_role;

/* One end of a sweep. */
typedef struct {
    tw_cpu_access access; /* of the stage at this end; with TW_CPU_TILE, a copy reaches memory */
    bool prefetched;      /* by the stages of the tile before */
    tw_cpu_format format;
    int64_t element_bytes, step_bytes;
    const tw_cpu_address *points;
} tw_cpu_side;

typedef struct {
    /* The caller sets these. */
    const tw_cpu_kernels *kernels;
    tw_type type;
    tw_step step;
    bool inverse;
    double scale;
    tw_cpu_role role;
    int threads;

    int stages; /* at least 2 */
    tw_cpu_stage stage[TW_CPU_MAX_STAGES + 1];
    tw_cpu_side src, dst;
    tw_cpu_twist twist;
    int64_t run;   /* no panel crosses a multiple of this many lines */
    int64_t width; /* the lines in a panel, but for the ends of a run */
    bool aligns;   /* the borders between panels move back to the source's cache lines */
    int64_t panels_per_run, panels;
    int64_t tile_bytes; /* from one tile of a panel to the next; 0 if they take turns */
    int64_t work_bytes;
    int64_t ahead; /* see tw_cpu_panel */
} tw_cpu_sweep;

/* The addresses that one thread runs a sweep on. */
typedef struct {
    tw_cpu_address src, dst; /* for peers, `dst` is only what is added to their table */
    const tw_cpu_address *dst_points;
    char *work;
} tw_cpu_buffers;

static inline bool tw_cpu_is_in_place(const tw_step *step)
{
    return step->src.buffer == step->dst.buffer && step->src.offset == step->dst.offset;
}

void tw_cpu_sweep_plan(tw_cpu_sweep *sweep);

/* Returns the size of the sweep's tables, and makes them in `memory` unless that is NULL. */
int64_t tw_cpu_sweep_tables(tw_cpu_sweep *sweep, char *memory);

/* The element that entry i of the destination's points stands for. */
int64_t tw_cpu_sweep_output(const tw_cpu_sweep *sweep, int64_t i);

/* Transforms panels `begin` to `end`. */
void tw_cpu_sweep_run(const tw_cpu_sweep *sweep, const tw_cpu_buffers *buffers, int64_t begin,
                      int64_t end);

#endif
