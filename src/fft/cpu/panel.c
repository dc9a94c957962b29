/* Runs a sweep, one panel at a time.
 *
 * Lanes that have no line of their own repeat another lane's, and store the same results again. So
 * no kernel needs a mask. That is safe in place because a line is repeated only within one tile, or
 * within a panel that is read whole before any of it is written. */
#include "fft/cpu/sweep.h"

/* Where a line lies on each side, in bytes, and its index in the twist. */
typedef struct {
    int64_t src, dst, twist;
} position;

typedef struct {
    tw_cpu_lines src, dst;
    tw_cpu_twist twist;
} tile_lines;

static position move(const tw_cpu_sweep *sweep, position at, int loop, int64_t by)
{
    at.src += by * sweep->step.src.view.stride[loop] * sweep->src.element_bytes;
    at.dst += by * sweep->step.dst.view.stride[loop] * sweep->dst.element_bytes;
    at.twist += loop == sweep->step.twist_loop ? by : 0;
    return at;
}

static inline position locate(const tw_cpu_sweep *sweep, int64_t line)
{
    const int64_t *count = sweep->step.count;
    position at = {.twist = sweep->step.twist_first};
    int loop = 0;
    for (; line >= count[loop]; line /= count[loop++])
        at = move(sweep, at, loop, line % count[loop]);
    return move(sweep, at, loop, line);
}

static void assign_lane(const tw_cpu_buffers *buffers, position at, int lane, tile_lines *lines)
{
    lines->src.line[lane] = buffers->src + at.src;
    lines->dst.line[lane] = buffers->dst + at.dst;
    lines->twist.index[lane] = at.twist;
}

/* Gives each lane a line, from `first` on and short of `end`. */
static void assign_lanes(const tw_cpu_sweep *sweep, tw_cpu_buffers buffers, int64_t first,
                         int64_t end, tile_lines *lines)
{
    const int lanes = sweep->kernels->lanes;
    const int64_t count = sweep->step.count[0];
    const position next = move(sweep, (position){0}, 0, 1);
    int lane = 0;
    do { /* once, unless loop 0 starts again within the tile */
        const int64_t line = first + lane, left = count - (line < count ? line : line % count);
        const int64_t stop = tw_min(tw_min(lanes, end - first), lane + left);
        lines->twist.spread = lane == 0 && stop == lanes ? sweep->twist.spread : NULL;
        for (position at = locate(sweep, line); lane < stop; lane++) {
            assign_lane(&buffers, at, lane, lines);
            at = (position){at.src + next.src, at.dst + next.dst, at.twist + next.twist};
        }
    } while (lane < lanes && first + lane < end);
    if (lane == lanes)
        return;
    for (const position last = locate(sweep, end - 1); lane < lanes; lane++)
        assign_lane(&buffers, last, lane, lines);
}

/* Where the next tile's lines are, `skip` bytes in. */
static tw_cpu_ahead look_ahead(const tw_cpu_sweep *sweep, const tile_lines *lines, int64_t skip)
{
    const position next = move(sweep, (position){skip, skip, 0}, 0, sweep->kernels->lanes);
    return (tw_cpu_ahead){sweep->src.prefetched ? lines->src.line[0] + next.src : 0,
                          sweep->dst.prefetched ? lines->dst.line[0] + next.dst : 0};
}

/* All the stages that work on one tile. The first and the last prefetch half of the next each. */
static void run_tile(const tw_cpu_sweep *sweep, const tile_lines *lines, char *tile)
{
    const tw_cpu_kernels *kernels = sweep->kernels;
    const tw_cpu_stage *stage = sweep->stage, *last = stage + sweep->stages - 1;
    const int64_t bytes = sweep->step.n * kernels->lanes * tw_complex_size(sweep->type);
    tw_cpu_ahead ahead = look_ahead(sweep, lines, 0);
    if (sweep->src.access == TW_CPU_ALONG) {
        kernels->radix[stage->radix].first_along(stage, &lines->src, tile, ahead);
    } else if (sweep->src.access == TW_CPU_TILE) {
        kernels->load(&sweep->src.format, &lines->src, tile);
        kernels->radix[stage->radix].first(stage, tile, ahead);
    }
    while (++stage < last)
        kernels->radix[stage->radix].later(stage, tile, (tw_cpu_ahead){0});
    ahead = look_ahead(sweep, lines, bytes / TW_CPU_PREFETCH_STAGES);
    if (sweep->step.twist)
        kernels->twist(&lines->twist, tile);
    if (sweep->dst.access == TW_CPU_ALONG) {
        kernels->radix[last->radix].last_along(last, &lines->dst, tile, ahead);
    } else if (sweep->dst.access == TW_CPU_TILE) {
        kernels->radix[last->radix].later(last, tile, ahead);
        kernels->store(&sweep->dst.format, &lines->dst, tile);
    }
}

static void run_tiles(const tw_cpu_sweep *sweep, const tw_cpu_buffers *buffers, int64_t first,
                      int64_t end, tile_lines *lines)
{
    const int lanes = sweep->kernels->lanes;
    const bool reads = sweep->src.access == TW_CPU_ACROSS;
    const bool writes = sweep->dst.access == TW_CPU_ACROSS;
    const bool only_middle = reads && writes && !sweep->step.twist;
    if (only_middle && sweep->stages == 2)
        return;
    char *tile = buffers->work;
    for (int64_t line = first; line < end; line += lanes, tile += sweep->tile_bytes) {
        if (!only_middle)
            assign_lanes(sweep, *buffers, reads || writes ? tw_min(line, end - lanes) : line, end,
                         lines);
        run_tile(sweep, lines, tile);
    }
}

static void run_panel(const tw_cpu_sweep *sweep, const tw_cpu_buffers *buffers, int64_t first,
                      int64_t end, tile_lines *lines)
{
    const tw_cpu_radix *kernels = sweep->kernels->radix;
    const tw_cpu_stage *head = sweep->stage, *last = head + sweep->stages - 1;
    const position start = locate(sweep, first);
    tw_cpu_panel panel = {.lines = end - first,
                          .tiles = buffers->work,
                          .tile_bytes = sweep->tile_bytes,
                          .ahead = sweep->ahead};
    if (sweep->src.access == TW_CPU_ACROSS) {
        panel.base = buffers->src + start.src;
        panel.points = sweep->src.points;
        panel.step = sweep->src.step_bytes;
        kernels[head->radix].first_across(head, &panel);
    }
    run_tiles(sweep, buffers, first, end, lines);
    if (sweep->dst.access == TW_CPU_ACROSS) {
        panel.base = buffers->dst + start.dst;
        panel.points = buffers->dst_points;
        panel.step = sweep->dst.step_bytes;
        kernels[last->radix].last_across(last, &panel);
    }
}

/* How many lines early the later panels of a run start, to start on a cache line. Memory from
 * malloc does not, and then every other vector would straddle two. */
static int64_t skew(const tw_cpu_sweep *sweep, const tw_cpu_buffers *buffers, int64_t run)
{
    if (!sweep->aligns)
        return 0;
    const tw_cpu_address start = buffers->src + locate(sweep, run).src;
    return start % TW_CPU_CACHE_LINE / sweep->src.element_bytes % sweep->kernels->lanes;
}

void tw_cpu_sweep_run(const tw_cpu_sweep *sweep, const tw_cpu_buffers *buffers, int64_t begin,
                      int64_t end)
{
    tile_lines lines = {
        .src.points = sweep->src.points, .dst.points = buffers->dst_points, .twist = sweep->twist};
    for (int64_t panel = begin; panel < end; panel++) {
        const int64_t run = panel / sweep->panels_per_run * sweep->run;
        const int64_t index = panel % sweep->panels_per_run;
        const int64_t first = run + index * sweep->width - skew(sweep, buffers, run);
        const bool ends_run = index + 1 == sweep->panels_per_run;
        run_panel(sweep, buffers, tw_max(first, run),
                  ends_run ? run + sweep->run : first + sweep->width, &lines);
    }
}
