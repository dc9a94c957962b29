/* cuFFT as a peer. On one rank it is a single plan. On several it is the usual slab algorithm: each
 * rank transforms its planes, packs a block for every other, the blocks are copied, and each rank
 * transforms its lines along X. The copy unpacks as it lands, which spares cuFFT a sweep. The
 * inverse takes the same steps backwards. */
#include <stdio.h>
#include <stdlib.h>

#include <cufft.h>

#include "cuda_check.h"
#include "fft/peer.h"

typedef struct {
    bool made;
    cufftHandle handle;
    cufftType type;
} transform;

typedef struct {
    transform planes, lines; /* not made where the rank is empty */
    char *work;              /* the data between the two; in place, the array itself */
    char *packed;
} rank_plan;

typedef struct {
    const fft_job *job;
    const fft_arrays *arrays;
    bool split;
    int64_t point_bytes;
    int64_t depth; /* the complex points along Z */
    rank_plan ranks[];
} peer_plan;

static void peer_name(const fft_job *job, char *text, size_t size)
{
    int major = 0, minor = 0, patch = 0;
    cufftGetProperty(MAJOR_VERSION, &major);
    cufftGetProperty(MINOR_VERSION, &minor);
    cufftGetProperty(PATCH_LEVEL, &patch);
    snprintf(text, size, "cuFFT %d.%d.%d%s", major, minor, patch,
             job->ranks > 1 ? " with copies" : "");
}

static cufftType transform_type(const fft_job *job, tw_fft_kind kind)
{
    const bool single = job->desc.type == TW_F32;
    if (kind == TW_FFT_COMPLEX)
        return single ? CUFFT_C2C : CUFFT_Z2Z;
    if (job->source == INPUT)
        return single ? CUFFT_R2C : CUFFT_D2Z;
    return single ? CUFFT_C2R : CUFFT_Z2D;
}

static bool begin_transform(const fft_job *job, tw_fft_kind kind, transform *t)
{
    t->type = transform_type(job, kind);
    t->made = LIBRARY_OK(cufftCreate, &t->handle);
    return t->made;
}

/* `count` arrays, one after another, of the axes from `first` on. Given no strides, cuFFT pads real
 * rows exactly when it runs in place, as we do. */
static bool make_dense(const fft_job *job, int first, int64_t count, transform *t)
{
    long long shape[3];
    size_t scratch;
    for (int axis = first; axis < job->desc.ndim; axis++)
        shape[axis - first] = job->desc.shape[axis];
    return begin_transform(job, job->desc.kind, t) &&
           LIBRARY_OK(cufftMakePlanMany64, t->handle, job->desc.ndim - first, shape, NULL, 1, 0,
                      NULL, 1, 0, t->type, count, &scratch) &&
           LIBRARY_OK(cufftSetStream, t->handle, job->rig->stream);
}

/* `count` interleaved lines along X. */
static bool make_lines(const fft_job *job, int64_t count, transform *t)
{
    long long length = job->desc.shape[0];
    size_t scratch;
    return begin_transform(job, TW_FFT_COMPLEX, t) &&
           LIBRARY_OK(cufftMakePlanMany64, t->handle, 1, &length, &length, count, 1, &length, count,
                      1, t->type, count, &scratch) &&
           LIBRARY_OK(cufftSetStream, t->handle, job->rig->stream);
}

static bool execute(const peer_plan *p, const transform *t, void *from, void *to)
{
    const int direction = p->job->source == INPUT ? CUFFT_FORWARD : CUFFT_INVERSE;
    if (!t->made)
        return true;
    switch (t->type) {
    case CUFFT_C2C:
        return LIBRARY_OK(cufftExecC2C, t->handle, from, to, direction);
    case CUFFT_Z2Z:
        return LIBRARY_OK(cufftExecZ2Z, t->handle, from, to, direction);
    case CUFFT_R2C:
        return LIBRARY_OK(cufftExecR2C, t->handle, from, to);
    case CUFFT_D2Z:
        return LIBRARY_OK(cufftExecD2Z, t->handle, from, to);
    case CUFFT_C2R:
        return LIBRARY_OK(cufftExecC2R, t->handle, from, to);
    default:
        return LIBRARY_OK(cufftExecZ2D, t->handle, from, to);
    }
}

/* The planes that a rank holds on the input side, over the whole batch. */
static int64_t planes_of(const peer_plan *p, int rank)
{
    return p->job->desc.batch * box_extent(p->job->parts[rank].input, 0);
}

/* The bytes in `count` values of Y, at one X. */
static int64_t strip_bytes(const peer_plan *p, int64_t count)
{
    return count * p->depth * p->point_bytes;
}

static bool plan_rank(peer_plan *p, int rank)
{
    const fft_job *job = p->job;
    rank_plan *mine = &p->ranks[rank];
    const int64_t planes = planes_of(p, rank);
    const int64_t lines = box_extent(job->parts[rank].output, 1) * p->depth;
    const int64_t x_slab = planes * strip_bytes(p, spectrum_length(&job->desc, 1));
    const int64_t y_slab = job->parts[rank].output_bytes;
    void *work = p->arrays->data[INPUT][rank], *packed = NULL;
    if (!job->desc.in_place &&
        !succeeded(tw_alloc(job->rig->device, x_slab > y_slab ? x_slab : y_slab, &work)))
        return false;
    mine->work = work;
    if (!succeeded(tw_alloc(job->rig->device, x_slab, &packed)))
        return false;
    mine->packed = packed;
    return (planes == 0 || make_dense(job, 1, planes, &mine->planes)) &&
           (lines == 0 || make_lines(job, lines, &mine->lines));
}

static bool peer_create(const fft_job *job, const fft_arrays *arrays, void **plan)
{
    peer_plan *p = *plan = calloc(1, sizeof *p + (size_t)job->ranks * sizeof p->ranks[0]);
    if (!p)
        return fail("out of memory");
    p->job = job;
    p->arrays = arrays;
    p->split = job->ranks > 1 && job->desc.ndim > 1;
    p->point_bytes = 2 * real_bytes(job->desc.type);
    p->depth = job->desc.ndim == 3 ? spectrum_length(&job->desc, 2) : 1;
    if (!p->split)
        return make_dense(job, 0, job->desc.batch, &p->ranks[0].planes);
    for (int rank = 0; rank < job->ranks; rank++)
        if (!plan_rank(p, rank))
            return false;
    return true;
}

/* Copies rows from `near` to `far` on the way forward, and back in the inverse. */
static bool move(const peer_plan *p, char *near, int64_t near_pitch, char *far, int64_t far_pitch,
                 int64_t width, int64_t rows)
{
    const bool forward = p->job->source == INPUT;
    char *to = forward ? far : near;
    const char *from = forward ? near : far;
    cudaStream_t stream = p->job->rig->stream;
    if (rows == 1)
        return cuda_ok(cudaMemcpyAsync(to, from, (size_t)width, cudaMemcpyDeviceToDevice, stream));
    return cuda_ok(cudaMemcpy2DAsync(to, (size_t)(forward ? far_pitch : near_pitch), from,
                                     (size_t)(forward ? near_pitch : far_pitch), (size_t)width,
                                     (size_t)rows, cudaMemcpyDeviceToDevice, stream));
}

/* The block that the X slab of rank `x` shares with the Y slab of rank `y`. */
static char *packed_block(const peer_plan *p, int x, int y)
{
    return p->ranks[x].packed + planes_of(p, x) * strip_bytes(p, p->job->parts[y].output.lower[1]);
}

static bool pack(const peer_plan *p, int x, int y)
{
    const tw_box columns = p->job->parts[y].output;
    const int64_t width = strip_bytes(p, box_extent(columns, 1));
    return move(p, p->ranks[x].work + strip_bytes(p, columns.lower[1]),
                strip_bytes(p, spectrum_length(&p->job->desc, 1)), packed_block(p, x, y), width,
                width, planes_of(p, x));
}

/* Where a rank's Y slab lies while blocks are copied. The inverse must leave its source intact. */
static char *y_slab(const peer_plan *p, int rank)
{
    return p->job->source == INPUT ? p->arrays->data[OUTPUT][rank] : p->ranks[rank].work;
}

static bool deliver(const peer_plan *p, int x, int y)
{
    const tw_box planes = p->job->parts[x].input;
    const int64_t strip = strip_bytes(p, box_extent(p->job->parts[y].output, 1));
    const int64_t width = box_extent(planes, 0) * strip;
    return move(p, packed_block(p, x, y), width, y_slab(p, y) + planes.lower[0] * strip,
                p->job->desc.shape[0] * strip, width, p->job->desc.batch);
}

static bool each_block(const peer_plan *p, bool (*step)(const peer_plan *, int, int))
{
    for (int x = 0; x < p->job->ranks; x++)
        for (int y = 0; y < p->job->ranks; y++)
            if (p->ranks[x].planes.made && p->ranks[y].lines.made && !step(p, x, y))
                return false;
    return true;
}

static bool transform_planes(const peer_plan *p)
{
    const bool forward = p->job->source == INPUT;
    for (int rank = 0; rank < p->job->ranks; rank++) {
        void *array = p->arrays->data[INPUT][rank], *work = p->ranks[rank].work;
        if (!execute(p, &p->ranks[rank].planes, forward ? array : work, forward ? work : array))
            return false;
    }
    return true;
}

static bool transform_lines(const peer_plan *p)
{
    for (int rank = 0; rank < p->job->ranks; rank++) {
        const int64_t bytes = tw_box_points(p->job->parts[rank].output) * p->point_bytes;
        char *from = p->arrays->data[OUTPUT][rank], *to = y_slab(p, rank);
        for (int64_t i = 0; bytes > 0 && i < p->job->desc.batch; i++)
            if (!execute(p, &p->ranks[rank].lines, from + i * bytes, to + i * bytes))
                return false;
    }
    return true;
}

static bool peer_run(void *plan)
{
    const peer_plan *p = plan;
    const fft_side source = p->job->source;
    if (!p->split)
        return execute(p, &p->ranks[0].planes, p->arrays->data[source][0],
                       p->arrays->data[other_side(source)][0]);
    if (source == INPUT)
        return transform_planes(p) && each_block(p, pack) && each_block(p, deliver) &&
               transform_lines(p);
    return transform_lines(p) && each_block(p, deliver) && each_block(p, pack) &&
           transform_planes(p);
}

static void peer_destroy(void *plan)
{
    peer_plan *p = plan;
    for (int rank = 0; rank < p->job->ranks; rank++) {
        const rank_plan *mine = &p->ranks[rank];
        if (mine->lines.made)
            cufftDestroy(mine->lines.handle);
        if (mine->planes.made)
            cufftDestroy(mine->planes.handle);
        tw_free(p->job->rig->device, mine->packed);
        if (!p->job->desc.in_place)
            tw_free(p->job->rig->device, mine->work);
    }
    free(p);
}

const fft_peer cufft_peer = {
    .name = peer_name, .create = peer_create, .run = peer_run, .destroy = peer_destroy};
