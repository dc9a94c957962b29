/* A sweep is a step made ready for the CPU: its stages, its tables, and its lines cut into panels,
 * which threads can take in any order. sweep.c plans one and panel.c runs it. */
#ifndef TW_FFT_CPU_SWEEP_H
#define TW_FFT_CPU_SWEEP_H

#include "fft/cpu/kernels.h"
#include "fft/pass.h"

enum { TW_CPU_MAX_STAGES = 8 };

typedef struct {
    /* The caller sets these. */
    const tw_cpu_kernels *kernels;
    tw_type type;
    tw_step step;
    bool inverse;
    double scale;

    int stages; /* at least 2 */
    tw_cpu_stage stage[TW_CPU_MAX_STAGES];
    bool reads_panels, writes_panels; /* the first and last stages touch memory directly */
    int64_t run;                      /* no panel crosses a multiple of this many lines */
    int64_t width; /* lines in a panel; the last of a run takes up to a tile more */
    int64_t panels_per_run, panels;
    int64_t tile_bytes, work_bytes;

    const tw_cpu_address *src_points, *dst_points;
    const int32_t *slot;
    const void *packing_roots, *twist_roots;
} tw_cpu_sweep;

void tw_cpu_sweep_plan(tw_cpu_sweep *sweep);

/* Returns the size of the sweep's tables, and writes them to `memory` unless it is NULL. */
int64_t tw_cpu_sweep_tables(tw_cpu_sweep *sweep, char *memory);

/* Transforms panels `begin` to `end`, in `work_bytes` of `work`. */
typedef struct {
    tw_cpu_address src, dst;     /* with peers, `dst` is only an offset */
    const tw_cpu_address *peers; /* or NULL */
    char *work;
} tw_cpu_buffers;

void tw_cpu_sweep_run(const tw_cpu_sweep *sweep, const tw_cpu_buffers *buffers, int64_t begin,
                      int64_t end);

static inline int64_t tw_cpu_element_bytes(tw_type type, tw_form form)
{
    return (type == TW_F32 ? 4 : 8) * (form == TW_FORM_REAL ? 1 : 2);
}

#endif
