/* A pass made ready for the CPU. engine.c makes it and run.c runs it. */
#ifndef TW_FFT_CPU_ROUTINE_H
#define TW_FFT_CPU_ROUTINE_H

#include "fft/cpu/sweep.h"
#include "fft/engine.h"

typedef struct {
    tw_routine base;
    const tw_cpu_kernels *kernels;
    tw_cpu_sweep sweep[2];
    int sweeps; /* none for a map */
    int threads;
    int64_t tasks; /* panels, planes or results, to share among them */
    /* Each thread's scratch: its tiles, then a plane and a table of peers if it needs them. */
    int64_t work_bytes, plane_bytes, peers_bytes;
    char *tables;
} tw_cpu_routine;

static inline int64_t tw_cpu_thread_bytes(const tw_cpu_routine *routine)
{
    return routine->work_bytes + routine->plane_bytes + routine->peers_bytes;
}

tw_status tw_cpu_routine_run(const tw_routine *routine, const tw_operands *operands,
                             tw_stream stream);

#endif
