/* cuFFT as a peer. On one rank it is a single plan. On several it is the usual algorithm, in up to
 * three stages with exchanges around them: each rank transforms the inner axes that it holds whole,
 * then its lines along Y if they remain, and then those along X. Slabs need one exchange, pencils
 * two and bricks four. The inverse takes the same steps backwards. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cufft.h>

#include "cuda_check.h"
#include "fft/exchange.h"
#include "fft/peer.h"

enum { MOST_STAGES = 3, BATCH = 3 }; /* the batch is the boxes' last axis */

typedef struct {
    bool made; /* not where the rank is empty */
    cufftHandle handle;
    cufftType type;
} transform;

typedef struct {
    spread sides[2];
    bool owned[2];
    bool lines; /* its transforms take one array of the batch at a time */
    transform transforms[TW_MAX_RANKS];
} stage;

typedef struct {
    const fft_job *job;
    spread arrays[2];
    int count;
    stage stages[MOST_STAGES];
    exchange *exchanges[MOST_STAGES + 1]; /* on the input side of each stage, and after the last */
} peer_plan;

static void peer_name(const fft_job *job, char *text, size_t size)
{
    int major = 0, minor = 0, patch = 0;
    cufftGetProperty(MAJOR_VERSION, &major);
    cufftGetProperty(MINOR_VERSION, &minor);
    cufftGetProperty(PATCH_LEVEL, &patch);
    snprintf(text, size, "cuFFT %d.%d.%d%s", major, minor, patch,
             job->crew.ranks > 1 ? " with copies" : "");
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
           LIBRARY_OK(cufftSetStream, t->handle, job->crew.rig->stream);
}

/* `count` interleaved lines. */
static bool make_lines(const fft_job *job, long long length, int64_t count, transform *t)
{
    size_t scratch;
    return begin_transform(job, TW_FFT_COMPLEX, t) &&
           LIBRARY_OK(cufftMakePlanMany64, t->handle, 1, &length, &length, count, 1, &length, count,
                      1, t->type, count, &scratch) &&
           LIBRARY_OK(cufftSetStream, t->handle, job->crew.rig->stream);
}

static bool execute(const peer_plan *p, const transform *t, void *from, void *to)
{
    const int direction = p->job->source == INPUT ? CUFFT_FORWARD : CUFFT_INVERSE;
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

static spread spread_of(const fft_job *job, const fft_arrays *arrays, fft_side side)
{
    spread s = {.point_bytes = side_reals(job, side) * real_bytes(job->desc.type)};
    for (int rank = 0; rank < job->crew.ranks; rank++) {
        const tw_fft_part *part = &job->parts[rank];
        s.boxes[rank] = side_box(part, side);
        s.boxes[rank].upper[BATCH] = job->desc.batch;
        s.boxes[rank].stride[BATCH] = side == INPUT ? part->input_distance : part->output_distance;
        s.data[rank] = arrays->data[side][rank];
    }
    return s;
}

static bool holds_whole(const fft_job *job, const spread *s, fft_side side, int axis)
{
    for (const tw_box *box = s->boxes; box < s->boxes + job->crew.ranks; box++)
        if (tw_box_points(*box) > 0 && box_extent(*box, axis) < side_length(job, side, axis))
            return false;
    return true;
}

/* Splits a side into `parts`. A single axis goes whole to the first rank. */
static bool split(const fft_job *job, fft_side side, const int parts[], spread *s)
{
    const int ndim = job->desc.ndim, ranks = ndim == 1 ? 1 : job->crew.ranks;
    int64_t shape[TW_MAX_NDIM];
    for (int axis = 0; axis < ndim; axis++)
        shape[axis] = side_length(job, side, axis);
    *s = (spread){.point_bytes = side_reals(job, side) * real_bytes(job->desc.type)};
    for (int rank = 0; rank < ranks; rank++) {
        if (!succeeded(tw_box_split(ndim, shape, parts, ranks, rank, &s->boxes[rank])))
            return false;
        s->boxes[rank].upper[BATCH] = job->desc.batch;
    }
    return true;
}

/* Gives a side of a stage dense boxes, with `outer` as the outermost axis. Unless it `shares` the
 * memory that it names, it gets its own. */
static bool furnish(const fft_job *job, stage *s, fft_side side, int outer, bool shares)
{
    spread *own = &s->sides[side];
    s->owned[side] = !shares;
    for (int rank = 0; rank < job->crew.ranks; rank++) {
        own->boxes[rank] = box_packed(own->boxes[rank], (axis_order){{BATCH, outer, !outer, 2}});
        own->data[rank] = shares ? own->data[rank] : NULL;
    }
    for (int rank = 0; !shares && rank < job->crew.ranks; rank++)
        if (!succeeded(tw_alloc(job->crew.rig->device,
                                tw_box_points(own->boxes[rank]) * own->point_bytes,
                                &own->data[rank])))
            return false;
    return true;
}

/* Plans the first stage, which takes the axes from `*first` on. */
static bool plan_inner_axes(peer_plan *p, int *first)
{
    const fft_job *job = p->job;
    const int last = job->desc.ndim - 1;
    stage *s = &p->stages[p->count++];
    spread *signal = &s->sides[INPUT], *spectrum = &s->sides[OUTPUT];
    *signal = p->arrays[INPUT];
    const bool whole = holds_whole(job, signal, INPUT, last);
    if (!whole &&
        !(split(job, INPUT, (int[]){0, last == 1, 1}, signal) && furnish(job, s, INPUT, 0, false)))
        return false;
    const int outermost = job->crew.ranks > 1; /* X is left to the last stage */
    for (*first = last; *first > outermost && holds_whole(job, signal, INPUT, *first - 1);)
        --*first;

    *spectrum = job->crew.ranks == 1 ? p->arrays[OUTPUT] : *signal;
    spectrum->point_bytes = p->arrays[OUTPUT].point_bytes;
    for (int rank = 0; rank < job->crew.ranks; rank++) {
        int64_t count = tw_box_points(signal->boxes[rank]);
        for (int axis = *first; axis <= last; axis++)
            count /= job->desc.shape[axis];
        if (count == 0)
            continue;
        spectrum->boxes[rank].upper[last] = side_length(job, OUTPUT, last);
        if (!make_dense(job, *first, count, &s->transforms[rank]))
            return false;
    }
    return furnish(job, s, OUTPUT, 0, job->crew.ranks == 1 || (whole && job->desc.in_place));
}

/* Lines along Y keep the cuts of X that the stage before has, so that only neighbours exchange. */
static bool split_for_lines(const peer_plan *p, int axis, spread *s)
{
    const int ranks = p->job->crew.ranks;
    const tw_box *boxes = p->stages[0].sides[INPUT].boxes;
    int neighbours = 1;
    for (int count = 2; count <= ranks; count++)
        if (ranks % count == 0 && boxes[count - 1].lower[0] == 0)
            neighbours = count;
    return split(p->job, OUTPUT, axis == 0 ? (int[]){1, 0, 0} : (int[]){0, 1, neighbours}, s);
}

/* The lines' axis is outermost, so that one call of cuFFT takes them all. */
static bool plan_lines(peer_plan *p, int axis)
{
    const fft_job *job = p->job;
    stage *s = &p->stages[p->count++];
    const bool ends = axis == 0 && holds_whole(job, &p->arrays[OUTPUT], OUTPUT, axis);
    s->lines = true;
    s->sides[INPUT] = p->arrays[OUTPUT];
    if (!(ends || split_for_lines(p, axis, &s->sides[INPUT])) ||
        !furnish(job, s, INPUT, axis, false))
        return false;
    s->sides[OUTPUT] = ends ? p->arrays[OUTPUT] : s->sides[INPUT];
    for (int rank = 0; rank < job->crew.ranks; rank++) {
        const int64_t length = job->desc.shape[axis],
                      count = tw_box_points(s->sides[INPUT].boxes[rank]) / job->desc.batch / length;
        if (count > 0 && !make_lines(job, length, count, &s->transforms[rank]))
            return false;
    }
    return true;
}

static bool plan_exchange(peer_plan *p, int index)
{
    const spread *sides[] = {index > 0 ? &p->stages[index - 1].sides[OUTPUT] : &p->arrays[INPUT],
                             index < p->count ? &p->stages[index].sides[INPUT]
                                              : &p->arrays[OUTPUT]};
    const bool same = memcmp(sides[INPUT]->data, sides[OUTPUT]->data, sizeof sides[0]->data) == 0;
    return same || exchange_create(&p->job->crew, sides[p->job->source],
                                   sides[other_side(p->job->source)], &p->exchanges[index]);
}

static bool peer_create(const fft_job *job, const fft_arrays *arrays, void **plan)
{
    peer_plan *p = *plan = calloc(1, sizeof *p);
    if (!p)
        return fail("out of memory");
    p->job = job;
    p->arrays[INPUT] = spread_of(job, arrays, INPUT);
    p->arrays[OUTPUT] = spread_of(job, arrays, OUTPUT);
    int axis = 0;
    bool ok = plan_inner_axes(p, &axis);
    while (ok && axis-- > 0)
        ok = plan_lines(p, axis);
    for (int i = 0; ok && i <= p->count; i++)
        ok = plan_exchange(p, i);
    return ok;
}

static bool run_stage(const peer_plan *p, const stage *s)
{
    const spread *from = &s->sides[p->job->source], *to = &s->sides[other_side(p->job->source)];
    const int64_t calls = s->lines ? p->job->desc.batch : 1;
    for (int rank = 0; rank < p->job->crew.ranks; rank++) {
        const int64_t bytes = from->boxes[rank].stride[BATCH] * from->point_bytes;
        for (int64_t i = 0; s->transforms[rank].made && i < calls; i++)
            if (!execute(p, &s->transforms[rank], (char *)from->data[rank] + i * bytes,
                         (char *)to->data[rank] + i * bytes))
                return false;
    }
    return true;
}

/* Even steps are exchanges, and odd ones are stages. */
static bool peer_run(void *plan)
{
    const peer_plan *p = plan;
    for (int i = 0; i <= 2 * p->count; i++) {
        const int step = p->job->source == INPUT ? i : 2 * p->count - i;
        if (!(step % 2 ? run_stage(p, &p->stages[step / 2]) : exchange_run(p->exchanges[step / 2])))
            return false;
    }
    return true;
}

static void peer_destroy(void *plan)
{
    peer_plan *p = plan;
    for (int i = 0; i <= p->count; i++)
        exchange_destroy(p->exchanges[i]);
    for (const stage *s = p->stages; s < p->stages + p->count; s++) {
        for (int rank = 0; rank < p->job->crew.ranks; rank++) {
            if (s->transforms[rank].made)
                cufftDestroy(s->transforms[rank].handle);
            for (fft_side side = INPUT; side <= OUTPUT; side++)
                tw_free(p->job->crew.rig->device,
                        s->owned[side] ? s->sides[side].data[rank] : NULL);
        }
    }
    free(p);
}

const fft_peer cufft_peer = {
    .name = peer_name, .create = peer_create, .run = peer_run, .destroy = peer_destroy};
