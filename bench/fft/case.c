/* The `fft` kind of case. Like its peers, Tilewave runs without normalisation. A run in place then
 * makes the data larger, so every sample starts from fresh data and ends before it can overflow. */
#include <math.h>
#include <stdlib.h>

#include "failure.h"
#include "fft/peer.h"
#include "problem.h"
#include "timing.h"

typedef struct {
    fft_job job;
    tw_fft *fft;
    const fft_peer *peer; /* NULL if none was built for this case */
    void *peer_plan;
    fft_arrays ours, theirs;
} contest;

/* One of the things that are timed. */
typedef struct {
    contest *contest;
    fft_arrays *arrays;
    fft_side source;
} entry;

static bool parse(const char *arguments, problem *out)
{
    char error[256];
    return problem_parse(arguments, out, error, sizeof error) || fail("%s", error);
}

static const fft_peer *choose_peer(const fft_job *job)
{
    const bool gpu = job->crew.rig->backend->kind == TW_DEVICE_CUDA;
    const fft_peer *peer = NULL;
#ifdef BENCH_CUDA
    if (gpu)
        peer = &cufft_peer;
#endif
#ifdef BENCH_FFTW
    if (!gpu && tw_team_size(job->crew.team) == 1)
        peer = &fftw_peer;
#endif
#ifdef BENCH_FFTW_MPI
    if (!gpu && job->crew.rig->world)
        peer = &fftw_mpi_peer;
#endif
    (void)gpu;
    return peer;
}

static bool set_up_job(fft_job *job, rig *r, const problem *p)
{
    if (!crew_open(&job->crew, r, p->ranks, p->desc.threads))
        return false;
    job->source = p->inverse ? OUTPUT : INPUT;
    job->desc = p->desc;
    job->desc.team = job->crew.team;
    job->desc.norm = TW_FFT_NORM_NONE;
    job->desc.threads = job->crew.threads;
    return true;
}

static bool plan_ours(contest *c, result *out)
{
    fft_job *job = &c->job;
    const double start = now_ms();
    if (!succeeded(tw_fft_create(&job->desc, &c->fft)))
        return false;
    out->plan_ms = now_ms() - start;
    out->scratch_bytes = tw_fft_scratch_bytes(c->fft);
    for (int i = 0; i < job->crew.ranks; i++)
        job->parts[i] = tw_fft_part_of(c->fft, job->crew.first + i);
    return true;
}

static bool allocate(const fft_job *job, int64_t at_least, fft_arrays *arrays)
{
    for (int i = 0; i < job->crew.ranks; i++) {
        const int64_t needed[] = {job->parts[i].input_bytes, job->parts[i].output_bytes};
        for (fft_side side = INPUT; side <= OUTPUT; side++) {
            const int64_t bytes = needed[side] > at_least ? needed[side] : at_least;
            arrays->bytes[side][i] = bytes;
            if (side == OUTPUT && job->desc.in_place)
                arrays->data[OUTPUT][i] = arrays->data[INPUT][i];
            else if (!succeeded(tw_alloc(job->crew.rig->device, bytes, &arrays->data[side][i])))
                return false;
        }
    }
    return true;
}

static void release(const fft_job *job, fft_arrays *arrays)
{
    for (int i = 0; i < job->crew.ranks; i++) {
        if (arrays->data[OUTPUT][i] != arrays->data[INPUT][i])
            tw_free(job->crew.rig->device, arrays->data[OUTPUT][i]);
        tw_free(job->crew.rig->device, arrays->data[INPUT][i]);
    }
}

static bool plan_theirs(contest *c, result *out)
{
    int64_t room = 0;
    c->peer->name(&c->job, out->peer, sizeof out->peer);
    return (!c->peer->room || c->peer->room(&c->job, &room)) &&
           allocate(&c->job, room, &c->theirs) &&
           c->peer->create(&c->job, &c->theirs, &c->peer_plan);
}

static bool fill(const fft_job *job, fft_arrays *arrays, fft_side side, int seed)
{
    seed += job->crew.first;
    for (int i = 0; i < job->crew.ranks; i++)
        if (!rig_fill(job->crew.rig, job->desc.type, seed + i, arrays->data[side][i],
                      arrays->bytes[side][i]))
            return false;
    return true;
}

static bool refill(void *context)
{
    const entry *e = context;
    return fill(&e->contest->job, e->arrays, e->source, 0);
}

static bool run_ours(void *context)
{
    const entry *e = context;
    void *const *from = e->arrays->data[e->source];
    void *const *to = e->arrays->data[other_side(e->source)];
    return succeeded((e->source == INPUT ? tw_fft_forward_all : tw_fft_inverse_all)(
        e->contest->fft, from, to, e->contest->job.crew.rig->stream));
}

static bool run_theirs(void *context)
{
    const contest *c = ((const entry *)context)->contest;
    return c->peer->run(c->peer_plan);
}

/* Gives both contenders the same source. An inverse gets a true spectrum, since the peers define
 * nothing else for real data. Separate targets start out different, so an unwritten point shows. */
static bool prepare(contest *c, fft_arrays *arrays, int target_seed)
{
    entry forward = {c, arrays, INPUT};
    return refill(&forward) && (c->job.source == INPUT || run_ours(&forward)) &&
           (c->job.desc.in_place || fill(&c->job, arrays, other_side(c->job.source), target_seed));
}

static rig_rows result_rows(const fft_job *job, int rank)
{
    const fft_side side = other_side(job->source);
    const tw_fft_part *part = &job->parts[rank];
    const tw_box box = side_box(part, side);
    const int last = job->desc.ndim - 1;
    const int64_t length = box_extent(box, last), width = length * side_reals(job, side);
    const int64_t distance = side == INPUT ? part->input_distance : part->output_distance;
    return (rig_rows){.type = job->desc.type,
                      .rows = length ? job->desc.batch * tw_box_points(box) / length : 0,
                      .width = width,
                      .pitch =
                          (last > 0 ? box.stride[last - 1] : distance) * side_reals(job, side)};
}

static bool check(contest *c, double *error)
{
    const fft_job *job = &c->job;
    const fft_peer *peer = c->peer;
    const fft_side target = other_side(job->source);
    rig *r = job->crew.rig;
    bool ok = prepare(c, &c->ours, TW_MAX_RANKS) && prepare(c, &c->theirs, 2 * TW_MAX_RANKS) &&
              run_ours(&(entry){c, &c->ours, job->source}) &&
              (!peer->adopt_source || peer->adopt_source(c->peer_plan)) &&
              peer->run(c->peer_plan) &&
              (!peer->return_result || peer->return_result(c->peer_plan)) &&
              succeeded(tw_stream_sync(r->device, r->stream));
    rig_sums sums = {0, 0};
    for (int i = 0; ok && i < job->crew.ranks; i++) {
        const rig_rows rows = result_rows(job, i);
        ok = rows.rows == 0 || r->backend->compare(r, rows, c->ours.data[target][i],
                                                   c->theirs.data[target][i], &sums);
    }
    ok = ok && rig_sum(r, &sums.difference) && rig_sum(r, &sums.reference);
    *error = sqrt(sums.difference / sums.reference);
    return ok;
}

static double log2_points(const tw_fft_desc *desc)
{
    double bits = 0;
    for (int axis = 0; axis < desc->ndim; axis++)
        bits += log2((double)desc->shape[axis]);
    return bits;
}

/* Four times our own bound: the peer's error is in the difference too. */
static double tolerance(const tw_fft_desc *desc)
{
    const double bits = log2_points(desc);
    return 4 * (desc->type == TW_F32 ? 2e-7 + 4e-8 * bits : 4e-16 + 8e-17 * bits);
}

/* Each run multiplies the norm, which starts near sqrt(N), by at most sqrt(2 N). */
static int runs_before_overflow(const tw_fft_desc *desc)
{
    const double spare_bits = 120; /* of a float's 127 */
    return (int)(2 * spare_bits / (log2_points(desc) + 1)) - 1;
}

static bool time_all(contest *c, result *out)
{
    const fft_side source = c->job.source;
    contender contenders[] = {
        {refill, run_ours, &(entry){c, &c->ours, source}, NAN},
        {refill, run_ours, &(entry){c, &c->ours, other_side(source)}, NAN},
        {refill, run_theirs, &(entry){c, &c->theirs, source}, NAN},
    };
    if (!time_in_turn(c->job.crew.rig, contenders, c->peer ? 3 : 2,
                      runs_before_overflow(&c->job.desc)))
        return false;
    out->ms = contenders[0].ms;
    out->opposite_ms = contenders[1].ms;
    out->peer_ms = contenders[2].ms;
    return true;
}

/* Each side crosses the memory bus once, and N complex points take 5 N log2 N operations. */
static bool find_floor(const fft_job *job, double *ms)
{
    double reals[2] = {0, 0};
    for (int i = 0; i < job->crew.ranks; i++)
        for (fft_side side = INPUT; side <= OUTPUT; side++)
            reals[side] += (double)(job->desc.batch * side_reals(job, side) *
                                    tw_box_points(side_box(&job->parts[i], side)));
    const double bytes = (reals[INPUT] + reals[OUTPUT]) * (double)real_bytes(job->desc.type);
    const double flops = 2.5 * reals[INPUT] * log2_points(&job->desc);
    return crew_floor(&job->crew, job->desc.type, bytes, flops, ms);
}

static bool compete(contest *c, result *out)
{
    c->peer = choose_peer(&c->job);
    out->tolerance = tolerance(&c->job.desc);
    return plan_ours(c, out) && find_floor(&c->job, &out->floor_ms) &&
           allocate(&c->job, 0, &c->ours) &&
           (!c->peer || (plan_theirs(c, out) && check(c, &out->error))) && time_all(c, out);
}

static bool fft_measure(rig *r, const char *arguments, result *out)
{
    contest *c = calloc(1, sizeof *c);
    if (!c)
        return fail("out of memory");
    problem p;
    const bool ok = parse(arguments, &p) && set_up_job(&c->job, r, &p) && compete(c, out);
    tw_stream_sync(r->device, r->stream); /* a failure may have left work in flight */
    if (c->peer_plan)
        c->peer->destroy(c->peer_plan);
    release(&c->job, &c->theirs);
    release(&c->job, &c->ours);
    tw_fft_destroy(c->fft);
    crew_close(&c->job.crew);
    free(c);
    return ok;
}

static bool fft_processes(const rig *r, const char *arguments, int *count)
{
    problem p;
    if (!parse(arguments, &p))
        return false;
    *count = r->backend->kind == TW_DEVICE_CPU && p.ranks > 1 ? p.ranks : 1;
    return true;
}

const case_kind fft_kind = {"fft", fft_processes, fft_measure};
