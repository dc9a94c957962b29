/* FFTW as a peer: FFTW_MEASURE, on as many OpenMP threads as we use. Unlike ours, its
 * complex-to-real transform may overwrite its input. */
#include <stdio.h>
#include <stdlib.h>

#include "failure.h"
#include "fft/fftw_common.h"

static void peer_name(const fft_job *job, char *text, size_t size)
{
    snprintf(text, size, "%s", job->desc.type == TW_F32 ? fftwf_version : fftw_version);
}

static void *make_plan(const fft_job *job, void *from, void *to)
{
    const tw_fft_part *part = &job->parts[0];
    const fft_side source = job->source, target = other_side(source);
    const int ndim = job->desc.ndim;
    const int64_t distance[] = {part->input_distance, part->output_distance};
    const fftw_iodim64 batch = {job->desc.batch, distance[source], distance[target]};
    fftw_iodim64 axes[3];
    for (int axis = 0; axis < ndim; axis++)
        axes[axis] = (fftw_iodim64){job->desc.shape[axis], side_box(part, source).stride[axis],
                                    side_box(part, target).stride[axis]};
    if (job->desc.kind == TW_FFT_COMPLEX)
        return FFTW_PLAN(job, plan_guru64_dft, ndim, axes, 1, &batch, from, to, exponent_sign(job),
                         FFTW_MEASURE);
    if (source == INPUT)
        return FFTW_PLAN(job, plan_guru64_dft_r2c, ndim, axes, 1, &batch, from, to, FFTW_MEASURE);
    return FFTW_PLAN(job, plan_guru64_dft_c2r, ndim, axes, 1, &batch, from, to, FFTW_MEASURE);
}

static bool peer_create(const fft_job *job, const fft_arrays *arrays, void **plan)
{
    peer_plan *p = *plan = calloc(1, sizeof *p);
    if (!p)
        return fail("out of memory");
    p->job = job;
    if (use_threads(job))
        p->fftw =
            make_plan(job, arrays->data[job->source][0], arrays->data[other_side(job->source)][0]);
    return p->fftw || fail("FFTW made no plan");
}

const fft_peer fftw_peer = {
    .name = peer_name, .create = peer_create, .run = peer_run, .destroy = peer_destroy};
