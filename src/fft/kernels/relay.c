/* A pass over planes that hands each plane from its first step to its second through L2.
 *
 * The tiles of both steps form one sequence of tasks, in which the first step runs `lead` tiles
 * ahead of the second: far enough that a plane is complete when its second step is due, and near
 * enough that it is still in L2. Blocks stay for the whole pass and take tasks by ticket. A task
 * waits only for tasks with earlier tickets, which running blocks hold, so the pass cannot deadlock
 * however few blocks run at once.
 *
 * The plane waits in the destination, or if TW_RING_PITCH is not 0, in a ring of planes that are
 * that many complex numbers apart. The counters are zero before and after a run. */
#include "fft/kernels/comb.h"

enum { TICKETS, EXITS, PLANE_COUNTERS };

/* Counts a plane's finished tiles of one step. */
TW_FN unsigned *tiles_done(const tw_tile_args *args, unsigned plane, bool second)
{
    return &args->counters[PLANE_COUNTERS + 2 * plane + second];
}

TW_FN unsigned tiles_of(const tw_tiling *step)
{
    return (step->plane_lines + step->lines - 1) / step->lines;
}

typedef struct {
    bool second;
    unsigned number; /* among its step's tiles, of all planes */
} task;

/* After the lead, the two steps alternate in proportion to their tiles. */
TW_FN task task_of(unsigned ticket, unsigned lead, unsigned first_tiles, unsigned second_tiles)
{
    const unsigned both = first_tiles + second_tiles, rest = ticket - lead;
    const unsigned round = rest / both, place = rest % both, firsts = place * first_tiles / both;
    task next = {false, ticket};
    if (ticket < lead)
        return next;
    next.second = (place + 1) * first_tiles / both == firsts;
    next.number =
        next.second ? round * second_tiles + place - firsts : lead + round * first_tiles + firsts;
    return next;
}

TW_FN void run_tile(const tw_tiling *step, tw_io io, unsigned number, unsigned *release)
{
    const unsigned index = number % tiles_of(step);
    const tw_index first = (tw_index)(number / tiles_of(step)) * step->plane_lines;
    tw_tile tile = tw_tile_of(step, io, first, step->plane_lines, index);
    tile.release = release;
    if (!step->src.resident && !step->dst.resident) {
        tw_transform_tile(step, &tile);
        return;
    }
    tile.first = first + index;
    tile.apart = tiles_of(step);
    if (step->dst.resident)
        tw_comb_out(step, &tile, index);
    else
        tw_comb_in(step, &tile, index);
}

/* Waits for a counter. Returns `pending`, or NULL if it had to be released first. */
TW_FN unsigned *await(const unsigned *counter, unsigned value, unsigned *pending)
{
#ifndef X_NO_ACQ
    if (!tw_counter_reached(counter, value)) {
        if (tw_thread() == 0 && pending)
            tw_counter_release(pending);
        while (!tw_counter_reached(counter, value))
            ;
        return 0;
    }
#endif
    return pending;
}

/* Releases the counter of the block's last task, and returns this one's, if any. */
TW_FN unsigned *run_task(const tw_tiling *first, const tw_tiling *second, const tw_tile_args *args,
                         tw_io io, task job, unsigned *pending)
{
    const unsigned plane =
        job.second ? job.number / tiles_of(second) : job.number / tiles_of(first);
    tw_complex *mid =
        (tw_complex *)args->mid + (TW_RING_PITCH ? plane % args->ring_planes * TW_RING_PITCH : 0);
    if (plane >= args->planes)
        return pending;
    if (job.second) {
        io.src = mid;
        pending = await(tiles_done(args, plane, false), tiles_of(first), pending);
        run_tile(second, io, job.number, pending);
        return TW_RING_PITCH ? tiles_done(args, plane, true) : 0;
    }
    io.dst = mid;
    if (TW_RING_PITCH && plane >= args->ring_planes)
        pending =
            await(tiles_done(args, plane - args->ring_planes, true), tiles_of(second), pending);
    run_tile(first, io, job.number, pending);
    return tiles_done(args, plane, false);
}

/* The last block to leave clears the counters for the next run. */
TW_FN void leave(const tw_tile_args *args, unsigned *place_in_line)
{
    if (tw_thread() == 0) {
        tw_fence();
        *place_in_line = tw_counter_take(&args->counters[EXITS]);
        tw_fence();
    }
    tw_barrier();
    if (*place_in_line != tw_blocks() - 1)
        return;
    for (unsigned i = tw_thread(); i < PLANE_COUNTERS + 2 * args->planes; i += TW_THREADS)
        args->counters[i] = 0;
}

TW_KERNEL(tw_fft_relay, TW_THREADS, TW_OCCUPANCY, tw_tile_args)
{
    static const tw_tiling first = TW_STEP_0, second = TW_STEP_1;
    const unsigned tasks = args.lead + args.planes * (tiles_of(&first) + tiles_of(&second));
    tw_root *roots = (tw_root *)tw_shared_memory() + TW_SLOTS;
    /* Two places, so that a fast thread 0 cannot replace a ticket that others have yet to read. */
    unsigned *tickets = (unsigned *)(roots + TW_SHARED_ROOTS);
    tw_io io = tw_io_of(&args);
    for (int i = (int)tw_thread(); i < TW_SHARED_ROOTS; i += TW_THREADS)
        roots[i] = io.roots[i];
    if (TW_SHARED_ROOTS)
        io.roots = roots;
    tw_await_earlier_kernels();
    if (tw_thread() == 0)
        tickets[0] = tw_counter_take(&args.counters[TICKETS]);
    tw_barrier();
    unsigned *pending = 0;
    for (unsigned turn = 0; tickets[turn] < tasks; turn ^= 1) {
        const task job = task_of(tickets[turn], args.lead, tiles_of(&first), tiles_of(&second));
#ifdef X_STATIC
        const unsigned next = tickets[turn] + tw_blocks();
#elif defined X_EARLY
        const unsigned next = tw_thread() == 0 ? tw_counter_take(&args.counters[TICKETS]) : 0;
#endif
        pending = run_task(&first, &second, &args, io, job, pending);
#if !defined X_STATIC && !defined X_EARLY
        const unsigned next = tw_thread() == 0 ? tw_counter_take(&args.counters[TICKETS]) : 0;
#endif
        if (tw_thread() == 0)
            tickets[turn ^ 1] = next;
        tw_barrier();
#ifdef X_NO_REL
        pending = 0;
#endif
#ifndef X_DEFER
        if (tw_thread() == 0 && pending)
            tw_counter_release(pending);
        pending = 0;
#endif
    }
    if (tw_thread() == 0 && pending)
        tw_counter_release(pending);
    leave(&args, &tickets[2]);
}
