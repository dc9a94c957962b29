/* What a library needs to stand against Tilewave's FFT. A peer works on arrays of its own, laid out
 * as ours are, and does not normalise. */
#ifndef BENCH_FFT_PEER_H
#define BENCH_FFT_PEER_H

#include "boxes.h"
#include "case.h"
#include "crew.h"

typedef enum { INPUT, OUTPUT } fft_side;

typedef struct {
    crew crew;
    tw_fft_desc desc;                /* with batch and threads filled in */
    fft_side source;                 /* INPUT for the forward transform, OUTPUT for the inverse */
    tw_fft_part parts[TW_MAX_RANKS]; /* of this process */
} fft_job;

/* By side, then by rank. In place, both sides are the same buffers. */
typedef struct {
    void *data[2][TW_MAX_RANKS];
    int64_t bytes[2][TW_MAX_RANKS];
} fft_arrays;

typedef struct {
    void (*name)(const fft_job *job, char *text, size_t size);
    /* May overwrite the arrays. `destroy` is called whenever `*plan` was set. */
    bool (*create)(const fft_job *job, const fft_arrays *arrays, void **plan);
    bool (*run)(void *plan);
    void (*destroy)(void *plan);

    /* Only for a peer whose layout is not ours: the bytes that it needs in each buffer, and
     * conversions in place, off the clock, of the source into its layout and of the result back. */
    bool (*room)(const fft_job *job, int64_t *bytes);
    bool (*adopt_source)(void *plan);
    bool (*return_result)(void *plan);
} fft_peer;

extern const fft_peer cufft_peer, fftw_peer, fftw_mpi_peer;

static inline fft_side other_side(fft_side side)
{
    return side == INPUT ? OUTPUT : INPUT;
}

static inline tw_box side_box(const tw_fft_part *part, fft_side side)
{
    return side == INPUT ? part->input : part->output;
}

/* The reals in one point of a side. */
static inline int side_reals(const fft_job *job, fft_side side)
{
    return side == INPUT && job->desc.kind == TW_FFT_REAL ? 1 : 2;
}

static inline int64_t side_length(const fft_job *job, fft_side side, int axis)
{
    const tw_fft_desc *desc = &job->desc;
    const bool halved = side == OUTPUT && desc->kind == TW_FFT_REAL && axis == desc->ndim - 1;
    return halved ? desc->shape[axis] / 2 + 1 : desc->shape[axis];
}

#endif
