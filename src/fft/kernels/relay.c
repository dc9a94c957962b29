/* A pass over planes that hands each plane from its first step to its second through L2.
 *
 * The tiles of both steps form one sequence of tasks, in which the first step runs `lead` tiles
 * ahead of the second: far enough that a plane is complete when its second step is due, and near
 * enough that it is still in L2. Blocks stay for the whole pass and take tasks by ticket. A task
 * waits only for tasks with earlier tickets, which running blocks hold, so the pass cannot deadlock
 * however few blocks run at once.
 *
 * Taking a ticket, checking a plane and publishing a tile each take a trip to a busy L2. An extra
 * warp, the dispatcher, makes those trips while the workers compute.
 *
 * The plane waits in a buffer of the pass, or if TW_RING_PITCH is not 0, in a ring of planes that
 * are that many complex numbers apart.
 *
 * Counters only rise. Every run takes the same number of tickets, so a ticket tells which run this
 * is, and with that what a finished plane's counter reads. */
#include "fft/kernels/tile.h"

enum { EVERYONE = TW_THREADS + TW_WARP };

/* Barriers. At the first the workers have finished a task and the dispatcher has the next. The
 * second is the dispatcher's cue: a ticket taken sooner would wait longer, and need a longer lead.
 */
enum { CHANGE_OVER = 1, HALF_WAY };

typedef enum { FIRST_STEP, SECOND_STEP, NO_MORE } task_kind;

typedef struct {
    task_kind kind;
    unsigned plane, tile;
    unsigned count;          /* that the counter must reach first */
    const unsigned *counter; /* NULL if it has */
} task;

TW_FN unsigned tiles_of(const tw_tiling *step)
{
    return tw_rounds((unsigned)step->count[0], step->lines);
}

/* Counts the finished tiles of one step of a plane. */
TW_FN unsigned *counter_of(const tw_tile_args *args, unsigned plane, task_kind kind)
{
    return (unsigned *)(args->tickets + 1) + 2 * plane + (kind == SECOND_STEP);
}

/* After the lead, the two steps alternate in proportion to their tiles. So the first runs on past
 * the last plane. */
TW_FN task task_of(unsigned ticket, unsigned lead, unsigned firsts, unsigned seconds)
{
    const unsigned both = firsts + seconds, round = (ticket - lead) / both;
    const unsigned place = (ticket - lead) % both, before = place * firsts / both;
    if (ticket >= lead && (place + 1) * firsts / both == before) {
        const task second = {SECOND_STEP, round, place - before, 0, 0};
        return second;
    }
    const unsigned number = ticket < lead ? ticket : lead + round * firsts + before;
    const task first = {FIRST_STEP, number / firsts, number % firsts, 0, 0};
    return first;
}

/* `run` counts the runs, this one included. It is 0 until the first ticket tells. */
TW_FN task take_task(const tw_tile_args *args, unsigned firsts, unsigned seconds, unsigned *run)
{
    const unsigned tasks = args->lead + args->planes * (firsts + seconds);
    const unsigned tickets_in_run = tasks + tw_blocks();
    task next;
    do {
        const unsigned long long taken = tw_counter_take(args->tickets);
        if (*run == 0)
            *run = (unsigned)(taken / tickets_in_run) + 1;
        const unsigned ticket = (unsigned)taken - (*run - 1) * tickets_in_run;
        next = task_of(ticket, args->lead, firsts, seconds);
        if (ticket >= tasks) {
            next.kind = NO_MORE;
            return next;
        }
    } while (next.plane >= args->planes);

    if (next.kind == SECOND_STEP) {
        next.counter = counter_of(args, next.plane, FIRST_STEP);
        next.count = *run * firsts;
    } else if (TW_RING_PITCH && next.plane >= args->ring_planes) {
        next.counter = counter_of(args, next.plane - args->ring_planes, SECOND_STEP);
        next.count = *run * seconds;
    }
    /* Only the workers may wait: the task that they are still on could be what is missing. */
    if (next.counter && tw_counter_acquire(next.counter) == next.count)
        next.counter = 0;
    return next;
}

/* There are two places for tasks, so that one is written while the other is read. */
TW_FN void dispatch(const tw_tile_args *args, unsigned firsts, unsigned seconds, task *tasks)
{
    const bool leader = tw_thread() == TW_THREADS;
    unsigned run = 0, *finished = 0;
    for (unsigned turn = 0;; turn ^= 1) {
        if (leader)
            tasks[turn] = take_task(args, firsts, seconds, &run);
        tw_barrier_wait(CHANGE_OVER, EVERYONE);
        if (leader && finished)
            tw_counter_release(finished);
        const task_kind kind = tasks[turn].kind;
        if (kind == NO_MORE)
            return;
        finished =
            kind == FIRST_STEP || TW_RING_PITCH > 0 ? counter_of(args, tasks[turn].plane, kind) : 0;
        tw_barrier_wait(HALF_WAY, 2 * TW_WARP);
    }
}

TW_FN void run_task(const tw_tiling *step, task_kind kind, const tw_tile_args *args, tw_io io,
                    task job)
{
    void *mid = (tw_complex *)args->mid +
                (TW_RING_PITCH ? job.plane % args->ring_planes * TW_RING_PITCH : 0);
    if (kind == FIRST_STEP)
        io.dst = mid;
    else
        io.src = mid;
    io.keep = TW_KEEPS && kind == SECOND_STEP && job.plane >= args->first_kept;
    const tw_index lines = (tw_index)step->count[0];
    const tw_tile tile = tw_tile_of(step, io, job.plane * lines, lines, job.tile);
    while (job.counter && tw_counter_acquire(job.counter) != job.count)
        ;
    tw_begin_tile(step, &tile);
    if (tw_worker() < TW_WARP)
        tw_barrier_arrive(HALF_WAY, 2 * TW_WARP);
    tw_finish_tile(step, &tile);
}

TW_KERNEL(tw_fft_relay, EVERYONE, TW_OCCUPANCY, tw_tile_args)
{
    static const tw_tiling first = TW_STEP_0, second = TW_STEP_1;
    /* Each acquire empties L1, so the roots are better off in shared memory. */
    tw_root *roots = (tw_root *)tw_shared_memory() + TW_SLOTS;
    task *tasks = (task *)(roots + TW_SHARED_ROOTS);
    tw_io io = tw_io_of(&args);
    for (int i = (int)tw_thread(); i < TW_SHARED_ROOTS; i += EVERYONE)
        roots[i] = io.roots[i];
    if (TW_SHARED_ROOTS)
        io.roots = roots;
    tw_enter(&args);
    if (tw_thread() >= TW_THREADS) {
        dispatch(&args, tiles_of(&first), tiles_of(&second), tasks);
        tw_leave();
        return;
    }
    for (unsigned turn = 0;; turn ^= 1) {
        tw_barrier_wait(CHANGE_OVER, EVERYONE);
        const task job = tasks[turn];
        if (job.kind == NO_MORE)
            return;
        if (job.kind == FIRST_STEP)
            run_task(&first, FIRST_STEP, &args, io, job);
        else
            run_task(&second, SECOND_STEP, &args, io, job);
    }
}
