/* FFTW has one set of functions for each precision, which differ only in their prefix. */
#ifndef BENCH_FFT_FFTW_COMMON_H
#define BENCH_FFT_FFTW_COMMON_H

#include <stdlib.h>

#include <fftw3.h>

#include "fft/peer.h"

/* Calls the function of the job's precision. Plans and arrays are passed as void pointers. */
#define FFTW_CALL(job, function, ...) \
    ((job)->desc.type == TW_F32 ? fftwf_##function(__VA_ARGS__) : fftw_##function(__VA_ARGS__))

#define FFTW_PLAN(job, function, ...)                                   \
    ((job)->desc.type == TW_F32 ? (void *)fftwf_##function(__VA_ARGS__) \
                                : (void *)fftw_##function(__VA_ARGS__))

/* Returns false if FFTW's threads cannot start. */
static inline bool use_threads(const fft_job *job)
{
    if (!(job->desc.type == TW_F32 ? fftwf_init_threads() : fftw_init_threads()))
        return false;
    FFTW_CALL(job, plan_with_nthreads, job->desc.threads);
    return true;
}

static inline int exponent_sign(const fft_job *job)
{
    return job->source == INPUT ? FFTW_FORWARD : FFTW_BACKWARD;
}

/* What a peer's plan starts with. It comes from malloc. */
typedef struct {
    const fft_job *job;
    void *fftw;
} peer_plan;

static inline bool peer_run(void *plan)
{
    const peer_plan *p = plan;
    FFTW_CALL(p->job, execute, p->fftw);
    return true;
}

static inline void peer_destroy(void *plan)
{
    peer_plan *p = plan;
    FFTW_CALL(p->job, destroy_plan, p->fftw);
    free(p);
}

#endif
