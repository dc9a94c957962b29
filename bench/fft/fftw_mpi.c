/* FFTW-MPI as a peer, at its fastest: the spectrum stays transposed, so it makes one exchange. It
 * has only slabs, whatever our layout is. They are cut differently and its spectrum has Y before X,
 * so for the check the data is converted through a copy of the whole array on every process. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <fftw3-mpi.h>

#include "failure.h"
#include "fft/fftw_common.h"

typedef struct {
    peer_plan base;
    const fft_arrays *arrays;
    tw_box boxes[2]; /* FFTW's layout of each side */
} mpi_plan;

static void peer_name(const fft_job *job, char *text, size_t size)
{
    snprintf(text, size, "%s MPI, slabs", job->desc.type == TW_F32 ? fftwf_version : fftw_version);
}

static tw_box whole_box(const fft_job *job, fft_side side)
{
    tw_box box = {.upper = {1, 1, 1, 1}, .stride = {1, 1, 1, 1}};
    for (int axis = 0; axis < job->desc.ndim; axis++)
        box.upper[axis] = side_length(job, side, axis);
    box.stride[1] = box.upper[2];
    box.stride[0] = box.upper[1] * box.upper[2];
    return box;
}

/* Returns the complex points that FFTW needs in each buffer. */
static int64_t find_layout(const fft_job *job, tw_box boxes[2])
{
    const tw_box spectrum = whole_box(job, OUTPUT);
    const ptrdiff_t shape[] = {spectrum.upper[0], spectrum.upper[1], spectrum.upper[2]};
    ptrdiff_t planes, first_plane, columns, first_column;
    const int64_t points =
        FFTW_CALL(job, mpi_local_size_transposed, job->desc.ndim, shape, MPI_COMM_WORLD, &planes,
                  &first_plane, &columns, &first_column);

    /* Real rows are padded to the spectrum's, in place or not. */
    boxes[INPUT] = whole_box(job, INPUT);
    boxes[INPUT].lower[0] = first_plane;
    boxes[INPUT].upper[0] = first_plane + planes;
    for (int axis = 0; axis < job->desc.ndim - 1; axis++)
        boxes[INPUT].stride[axis] = spectrum.stride[axis] * 2 / side_reals(job, INPUT);

    boxes[OUTPUT] = spectrum;
    boxes[OUTPUT].lower[1] = first_column;
    boxes[OUTPUT].upper[1] = first_column + columns;
    boxes[OUTPUT].stride[0] = shape[2];
    boxes[OUTPUT].stride[1] = shape[0] * shape[2];
    return points;
}

static bool peer_room(const fft_job *job, int64_t *bytes)
{
    if (job->desc.ndim == 1 || job->desc.batch > 1)
        return fail("FFTW-MPI has no layout like ours for one dimension or for a batch");
    tw_box boxes[2];
    fftw_init_threads(); /* FFTW wants this before its MPI part starts */
    fftwf_init_threads();
    fftw_mpi_init();
    fftwf_mpi_init();
    *bytes = find_layout(job, boxes) * 2 * real_bytes(job->desc.type);
    return true;
}

static void *make_plan(const fft_job *job, void *from, void *to)
{
    const int ndim = job->desc.ndim;
    const ptrdiff_t shape[] = {job->desc.shape[0], job->desc.shape[1], job->desc.shape[2]};
    const unsigned flags =
        FFTW_MEASURE | (job->source == INPUT ? FFTW_MPI_TRANSPOSED_OUT : FFTW_MPI_TRANSPOSED_IN);
    if (job->desc.kind == TW_FFT_COMPLEX)
        return FFTW_PLAN(job, mpi_plan_dft, ndim, shape, from, to, MPI_COMM_WORLD,
                         exponent_sign(job), flags);
    if (job->source == INPUT)
        return FFTW_PLAN(job, mpi_plan_dft_r2c, ndim, shape, from, to, MPI_COMM_WORLD, flags);
    return FFTW_PLAN(job, mpi_plan_dft_c2r, ndim, shape, from, to, MPI_COMM_WORLD, flags);
}

static bool peer_create(const fft_job *job, const fft_arrays *arrays, void **plan)
{
    mpi_plan *p = *plan = calloc(1, sizeof *p);
    if (!p)
        return fail("out of memory");
    p->base.job = job;
    p->arrays = arrays;
    find_layout(job, p->boxes);
    if (use_threads(job))
        p->base.fftw =
            make_plan(job, arrays->data[job->source][0], arrays->data[other_side(job->source)][0]);
    return p->base.fftw || fail("FFTW-MPI made no plan");
}

/* Copies the points of `part`. Z is contiguous in every layout. */
static void copy_part(tw_box part, char *to, tw_box to_box, const char *from, tw_box from_box,
                      int64_t point_bytes)
{
    for (int64_t x = part.lower[0]; x < part.upper[0]; x++) {
        for (int64_t y = part.lower[1]; y < part.upper[1]; y++) {
            const int64_t start[TW_MAX_NDIM] = {x, y, part.lower[2]};
            memcpy(to + box_offset(to_box, start) * point_bytes,
                   from + box_offset(from_box, start) * point_bytes,
                   (size_t)(box_extent(part, 2) * point_bytes));
        }
    }
}

static bool convert(const mpi_plan *p, fft_side side, tw_box from, tw_box to)
{
    const tw_box whole = whole_box(p->base.job, side);
    const int64_t point_bytes = side_reals(p->base.job, side) * real_bytes(p->base.job->desc.type);
    const int64_t words = tw_box_points(whole) * point_bytes / (int64_t)sizeof(uint32_t);
    char *all = words <= INT_MAX ? calloc((size_t)words, sizeof(uint32_t)) : NULL;
    if (!all)
        return fail("the array is too large to check against FFTW-MPI");
    char *mine = p->arrays->data[side][0];
    copy_part(from, all, whole, mine, from, point_bytes);
    MPI_Allreduce(MPI_IN_PLACE, all, (int)words, MPI_UINT32_T, MPI_BOR, MPI_COMM_WORLD);
    copy_part(to, mine, to, all, whole, point_bytes);
    free(all);
    return true;
}

static bool peer_adopt_source(void *plan)
{
    const mpi_plan *p = plan;
    const fft_side side = p->base.job->source;
    return convert(p, side, side_box(&p->base.job->parts[0], side), p->boxes[side]);
}

static bool peer_return_result(void *plan)
{
    const mpi_plan *p = plan;
    const fft_side side = other_side(p->base.job->source);
    return convert(p, side, p->boxes[side], side_box(&p->base.job->parts[0], side));
}

const fft_peer fftw_mpi_peer = {
    .name = peer_name,
    .create = peer_create,
    .run = peer_run,
    .destroy = peer_destroy,
    .room = peer_room,
    .adopt_source = peer_adopt_source,
    .return_result = peer_return_result,
};
