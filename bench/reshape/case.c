/* The `reshape` kind of case. Tilewave and its peer take turns on the same source, and each result
 * is compared with the oracle's. The error is the share of bytes that differ. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "case.h"
#include "failure.h"
#include "reshape/job.h"
#include "timing.h"

enum { POISON = 0xA5, LONGEST_BURST = 50 };

/* By side, then by rank of this process. In place, both sides have the ghosted side's memory. */
typedef struct {
    void *memory[2][TW_MAX_RANKS], *corner[2][TW_MAX_RANKS];
    tw_window *window; /* which then holds the destinations */
} arrays;

typedef struct {
    reshape_job job;
    crew crew;
    tw_reshape *reshape;
    arrays ours, theirs;
    const reshape_peer *peer; /* NULL: a plain copy */
    void *peer_plan;
    void *copied; /* both ends of that copy */
    int64_t copied_bytes;
} contest;

static int64_t box_bytes(const contest *c, int side, int local)
{
    return tw_box_points(c->job.boxes[side][c->crew.first + local]) * c->job.desc.element_size;
}

static int64_t memory_bytes(const contest *c, int side, int local)
{
    return box_bytes(c, c->job.in_place ? ghosted_side(&c->job) : side, local);
}

/* From the start of a side's memory to its box. */
static int64_t corner_offset(const contest *c, int side, int local)
{
    const int rank = c->crew.first + local;
    const tw_box outer = c->job.boxes[c->job.in_place ? ghosted_side(&c->job) : side][rank];
    return box_offset(outer, c->job.boxes[side][rank].lower) * c->job.desc.element_size;
}

static bool allocate(const contest *c, bool in_window, arrays *a)
{
    int64_t largest = 0;
    for (int i = 0; i < c->crew.ranks; i++)
        largest = most(largest, memory_bytes(c, TO, i));
    if (in_window && !succeeded(tw_window_create(c->crew.team, largest, &a->window)))
        return false;
    for (int i = 0; i < c->crew.ranks; i++) {
        for (int side = TO; side >= FROM; side--) {
            void **memory = &a->memory[side][i];
            if (side == FROM && c->job.in_place)
                *memory = a->memory[TO][i];
            else if (side == TO && in_window)
                *memory = tw_window_memory(a->window, c->crew.first + i);
            else if (!succeeded(tw_alloc(c->crew.rig->device, memory_bytes(c, side, i), memory)))
                return false;
            a->corner[side][i] = *memory ? (char *)*memory + corner_offset(c, side, i) : NULL;
        }
    }
    return true;
}

static void release(const contest *c, arrays *a)
{
    for (int i = 0; i < c->crew.ranks; i++) {
        if (!c->job.in_place)
            tw_free(c->crew.rig->device, a->memory[FROM][i]);
        if (!a->window)
            tw_free(c->crew.rig->device, a->memory[TO][i]);
    }
    tw_window_destroy(a->window);
}

static bool transfer(const contest *c, void *to, const void *from, int64_t bytes)
{
    const rig *r = c->crew.rig;
    return bytes == 0 || (succeeded(tw_copy(r->device, to, from, bytes, r->stream)) &&
                          succeeded(tw_stream_sync(r->device, r->stream)));
}

/* What one side's memory holds before a run, or after it. */
static void picture(const contest *c, int side, int local, bool after, char *host)
{
    const int rank = c->crew.first + local;
    if (side == TO && !after)
        memset(host, POISON, (size_t)memory_bytes(c, side, local));
    if (side == FROM || c->job.in_place)
        reshape_oracle(&c->job, FROM, rank, host + corner_offset(c, FROM, local));
    if (side == TO && after)
        reshape_oracle(&c->job, TO, rank, host + corner_offset(c, TO, local));
}

static bool prepare(const contest *c, const arrays *a, char *host)
{
    for (int i = 0; i < c->crew.ranks; i++) {
        for (int side = c->job.in_place ? TO : FROM; side <= TO; side++) {
            picture(c, side, i, false, host);
            if (!transfer(c, a->memory[side][i], host, memory_bytes(c, side, i)))
                return false;
        }
    }
    return true;
}

static bool compare(const contest *c, const arrays *a, char *expected, char *actual, double *error)
{
    double wrong = 0, total = 0;
    for (int i = 0; i < c->crew.ranks; i++) {
        const int64_t bytes = memory_bytes(c, TO, i);
        picture(c, TO, i, true, expected);
        if (!transfer(c, actual, a->memory[TO][i], bytes))
            return false;
        const bool equal = memcmp(actual, expected, (size_t)bytes) == 0;
        for (int64_t at = 0; !equal && at < bytes; at++)
            wrong += actual[at] != expected[at];
        total += (double)bytes;
    }
    const bool ok = rig_sum(c->crew.rig, &wrong) && rig_sum(c->crew.rig, &total);
    *error = wrong / total;
    return ok;
}

static bool check(contest *c, const arrays *a, bool (*run)(void *), double *error)
{
    int64_t bytes = 1;
    for (int i = 0; i < c->crew.ranks; i++)
        bytes = most(bytes, most(box_bytes(c, FROM, i), box_bytes(c, TO, i)));
    char *expected = malloc((size_t)bytes), *actual = malloc((size_t)bytes);
    const bool ok = expected && actual ? prepare(c, a, expected) && run(c) &&
                                             compare(c, a, expected, actual, error)
                                       : fail("out of memory");
    free(actual);
    free(expected);
    return ok;
}

static bool run_ours(void *context)
{
    const contest *c = context;
    return succeeded(tw_reshape_run_all(c->reshape, c->ours.corner[FROM], c->ours.corner[TO],
                                        c->crew.rig->stream));
}

static bool run_theirs(void *context)
{
    const contest *c = context;
    rig *r = c->crew.rig;
    if (c->peer)
        return c->peer->run(c->peer_plan);
    return !c->copied || r->backend->copy(r, (char *)c->copied + c->copied_bytes, c->copied,
                                          c->copied_bytes, c->crew.threads);
}

static bool plan_ours(contest *c, result *out)
{
    if (!allocate(c, c->job.into_window, &c->ours))
        return false;
    tw_reshape_desc desc = c->job.desc;
    desc.team = c->crew.team;
    desc.threads = c->crew.threads;
    desc.from = &c->job.boxes[FROM][c->crew.first];
    desc.to = &c->job.boxes[TO][c->crew.first];
    desc.window = desc.sum ? NULL : c->ours.window; /* a sum gains nothing by knowing */
    const double start = now_ms();
    if (!succeeded(tw_reshape_create(&desc, &c->reshape)))
        return false;
    out->plan_ms = now_ms() - start;
    out->scratch_bytes = tw_reshape_scratch_bytes(c->reshape);
    return true;
}

/* The bytes that must move. On a GPU the first process answers for all. */
static bool find_share(const contest *c, int64_t *share)
{
    const int outer = ghosted_side(&c->job);
    double bytes = 0;
    for (int i = 0; i < c->crew.ranks; i++)
        bytes += (double)(box_bytes(c, outer, i) - (c->job.in_place ? box_bytes(c, !outer, i) : 0));
    const bool gpu = c->crew.rig->backend->kind == TW_DEVICE_CUDA;
    const bool ok = !gpu || rig_sum(c->crew.rig, &bytes);
    *share = rig_sits_out(c->crew.rig) ? 0 : (int64_t)bytes;
    return ok;
}

static bool plan_copy(contest *c, int64_t bytes, result *out)
{
    enum { ALIGNMENT = 256 };
    snprintf(out->peer, sizeof out->peer, "a plain copy");
    c->copied_bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return succeeded(tw_alloc(c->crew.rig->device, 2 * c->copied_bytes, &c->copied)) &&
           rig_fill(c->crew.rig, TW_F32, 0, c->copied, 2 * c->copied_bytes);
}

static bool plan_peer(contest *c, result *out)
{
    double error = NAN;
    c->peer->name(&c->job, out->peer, sizeof out->peer);
    return allocate(c, false, &c->theirs) &&
           c->peer->create(&c->job, c->theirs.corner[FROM][0], c->theirs.corner[TO][0],
                           &c->peer_plan) &&
           check(c, &c->theirs, run_theirs, &error) &&
           (error == 0 || fail("the peer's result is wrong"));
}

static bool compete(contest *c, result *out)
{
#ifdef BENCH_MPI
    c->peer = c->job.peer == PEER_COPY ? NULL : &mpi_peer;
#endif
    int64_t share;
    contender both[] = {{.run = run_ours, .context = c},
                        {.run = rig_sits_out(c->crew.rig) ? NULL : run_theirs, .context = c}};
    const bool ok = find_share(c, &share) &&
                    crew_floor(&c->crew, TW_F32, 2 * (double)share, 0, &out->floor_ms) &&
                    plan_ours(c, out) && check(c, &c->ours, run_ours, &out->error) &&
                    (c->peer ? plan_peer(c, out) : plan_copy(c, share, out)) &&
                    time_in_turn(c->crew.rig, both, 2, LONGEST_BURST);
    out->ms = both[0].ms;
    out->peer_ms = both[1].ms;
    return ok;
}

static bool reshape_measure(rig *r, const char *arguments, result *out)
{
    contest *c = calloc(1, sizeof *c);
    if (!c)
        return fail("out of memory");
    const reshape_job *job = &c->job;
    const bool ok = reshape_parse(arguments, r->backend->kind == TW_DEVICE_CUDA, &c->job) &&
                    crew_open(&c->crew, r, job->ranks, job->desc.threads) && compete(c, out);
    tw_stream_sync(r->device, r->stream); /* a failure may have left work in flight */
    if (c->peer && c->peer_plan)
        c->peer->destroy(c->peer_plan);
    tw_reshape_destroy(c->reshape);
    tw_free(r->device, c->copied);
    release(c, &c->theirs);
    release(c, &c->ours);
    crew_close(&c->crew);
    free(c);
    return ok;
}

static bool reshape_processes(const rig *r, const char *arguments, int *count)
{
    reshape_job job;
    if (!reshape_parse(arguments, r->backend->kind == TW_DEVICE_CUDA, &job))
        return false;
    *count = job.processes ? job.ranks : 1;
    return true;
}

const case_kind reshape_kind = {"reshape", reshape_processes, reshape_measure};
