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
    position at = {0};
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

/* All the stages that work on one tile, which prefetch the next tile's lines from `ahead` on. */
static void run_tile(const tw_cpu_sweep *sweep, const tile_lines *lines, char *tile,
                     tw_cpu_address ahead)
{
    const tw_cpu_kernels *kernels = sweep->kernels;
    const tw_cpu_stage *stage = sweep->stage, *last = stage + sweep->stages - 1;
    const int64_t share =
        sweep->step.n * kernels->lanes * tw_complex_size(sweep->type) / TW_CPU_PREFETCH_STAGES;
    if (sweep->src.access == TW_CPU_ALONG) {
        kernels->radix[stage->radix].first_along(stage, &lines->src, tile, ahead);
    } else if (sweep->src.access == TW_CPU_TILE) {
        kernels->load(&sweep->src.format, &lines->src, tile);
        kernels->radix[stage->radix].first(stage, tile, ahead);
    }
    ahead += share;
    while (++stage < last)
        kernels->radix[stage->radix].later(stage, tile, ahead);
    if (sweep->step.twist)
        kernels->twist(&lines->twist, tile);
    if (sweep->dst.access == TW_CPU_ALONG) {
        kernels->radix[last->radix].last_along(last, &lines->dst, tile, ahead);
    } else if (sweep->dst.access == TW_CPU_TILE) {
        kernels->radix[last->radix].later(last, tile, ahead);
        kernels->store(&sweep->dst.format, &lines->dst, tile);
    }
}

static void run_panel(const tw_cpu_sweep *sweep, const tw_cpu_buffers *buffers, int64_t first,
                      int64_t end, tile_lines *lines)
{
    const tw_cpu_kernels *kernels = sweep->kernels;
    const tw_cpu_side *src = &sweep->src, *dst = &sweep->dst;
    const tw_cpu_stage *head = sweep->stage, *last = head + sweep->stages - 1;
    const bool reads = src->access == TW_CPU_ACROSS, writes = dst->access == TW_CPU_ACROSS;
    const int64_t tile_stride = move(sweep, (position){0}, 0, kernels->lanes).src;
    const position start = locate(sweep, first);
    if (reads) {
        const tw_cpu_panel panel = {
            buffers->src + start.src, src->points,  end - first,    buffers->work,
            sweep->tile_bytes,        sweep->ahead, src->step_bytes};
        kernels->radix[head->radix].first_across(head, &panel);
    }
    const bool uses_lanes = !reads || !writes || sweep->step.twist;
    char *tile = buffers->work;
    for (int64_t line = first; line < end && (uses_lanes || sweep->stages > 2);
         line += kernels->lanes, tile += sweep->tile_bytes) {
        if (uses_lanes)
            assign_lanes(sweep, *buffers,
                         reads || writes ? tw_min(line, end - kernels->lanes) : line, end, lines);
        run_tile(sweep, lines, tile,
                 reads ? (tw_cpu_address)tile : lines->src.line[0] + tile_stride);
    }
    if (writes) {
        const tw_cpu_panel panel = {
            buffers->dst + start.dst, buffers->dst_points, end - first,    buffers->work,
            sweep->tile_bytes,        sweep->ahead,        dst->step_bytes};
        kernels->radix[last->radix].last_across(last, &panel);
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
    tile_lines lines; /* small planes would notice the time to clear it */
    lines.src.points = sweep->src.points;
    lines.dst.points = buffers->dst_points;
    if (sweep->step.twist)
        lines.twist = sweep->twist;
    for (int64_t panel = begin; panel < end; panel++) {
        const int64_t run = panel / sweep->panels_per_run * sweep->run;
        const int64_t index = panel % sweep->panels_per_run;
        const int64_t first = run + index * sweep->width - skew(sweep, buffers, run);
        const bool ends_run = index + 1 == sweep->panels_per_run;
        run_panel(sweep, buffers, tw_max(first, run),
                  ends_run ? run + sweep->run : first + sweep->width, &lines);
    }
}
