/* Plans a sweep: its stages, how each end reaches memory, and the shape of its panels. */
#include "fft/cpu/sweep.h"

/* How much of each row a panel takes. Less is lost to the latency of memory and to rows that share
 * a cache set, and more drives the tiles out of the second cache. */
enum { PANEL_ROW_BYTES = 512 };

/* The last panel of a run also takes a ragged tile, and one more if panels are aligned. That extra
 * tile pays only in a long run. */
enum { SPARE_TILES = 2, MIN_PANELS_TO_ALIGN = 4 };

/* The first-level cache of most processors. */
enum { CACHE_SETS = 64, CACHE_WAYS = 8 };

static void add_stage(tw_cpu_sweep *sweep, int radix)
{
    int64_t span = 1;
    for (int s = 0; s < sweep->stages; s++)
        span *= sweep->stage[s].radix;
    sweep->stage[sweep->stages++] =
        (tw_cpu_stage){.radix = radix, .span = span, .blocks = sweep->step.n / span / radix};
}

/* A stage of radix 1 only scales and moves. It comes last where there would be no stage for that.
 */
static void choose_stages(tw_cpu_sweep *sweep)
{
    tw_cpu_radices radices = tw_cpu_choose_radices(sweep->step.n);
    for (int s = 0; s < radices.count; s++)
        add_stage(sweep, radices.radix[s]);
    if (sweep->step.twist)
        add_stage(sweep, 1);
    while (sweep->stages < 2)
        add_stage(sweep, 1);
}

/* A line in the peers' windows has seams. */
static bool is_dense(const tw_place *place)
{
    return place->view.step == 1 && place->buffer != TW_BUFFER_PEERS;
}

/* The most cache lines in one set that a butterfly along lines touches. It uses only a part of
 * each, so they have to stay in the cache for the next butterflies. */
static int crowding(const tw_cpu_sweep *sweep, const tw_view *view, int radix)
{
    int in_set[CACHE_SETS] = {0}, most = 0;
    const int64_t spacing = sweep->step.n / radix * view->step;
    for (int lane = 0; lane < sweep->kernels->lanes; lane++) {
        for (int64_t j = 0, previous = -1; j < radix; j++) {
            const int64_t element = lane * view->stride[0] + j * spacing;
            const int64_t line = element * tw_complex_size(sweep->type) / TW_CPU_CACHE_LINE;
            in_set[line % CACHE_SETS] += line != previous;
            most = (int)tw_max(most, in_set[line % CACHE_SETS]);
            previous = line;
        }
    }
    return most;
}

static tw_cpu_access choose_access(const tw_cpu_sweep *sweep, const tw_place *place, int radix,
                                   int max_crowding)
{
    const tw_view *view = &place->view;
    const int block = sweep->kernels->block_points;
    if (view->form != TW_FORM_COMPLEX)
        return TW_CPU_TILE;
    if (view->stride[0] == 1 && sweep->step.count[0] >= sweep->kernels->lanes)
        return TW_CPU_ACROSS;
    const bool in_blocks = block == 1 || (is_dense(place) && sweep->step.n / radix % block == 0);
    return in_blocks && crowding(sweep, view, radix) <= max_crowding ? TW_CPU_ALONG : TW_CPU_TILE;
}

static tw_cpu_side choose_side(const tw_cpu_sweep *sweep, const tw_place *place, int radix,
                               int max_crowding)
{
    const int64_t element_bytes = tw_form_element_size(place->view.form, sweep->type);
    return (tw_cpu_side){
        .access = choose_access(sweep, place, radix, max_crowding),
        .format = {.form = place->view.form, .n = sweep->step.n, .dense = is_dense(place)},
        .element_bytes = element_bytes,
        .step_bytes = place->view.step * element_bytes,
        .ahead = 128,
    };
}

void tw_cpu_sweep_plan(tw_cpu_sweep *sweep)
{
    const tw_step *step = &sweep->step;
    const int64_t lanes = sweep->kernels->lanes, lines = tw_step_lines(step);
    choose_stages(sweep);
    sweep->src = choose_side(sweep, &step->src, sweep->stage[0].radix, CACHE_WAYS);
    sweep->dst =
        choose_side(sweep, &step->dst, sweep->stage[sweep->stages - 1].radix, CACHE_WAYS - 1);

    const bool across = sweep->src.access == TW_CPU_ACROSS || sweep->dst.access == TW_CPU_ACROSS;
    const int64_t point_bytes = lanes * tw_complex_size(sweep->type);
    const int64_t tile_bytes = (step->n + 1) * point_bytes; /* with the spare point */
    const int64_t affordable = tw_max(1, sweep->max_bytes / tile_bytes - SPARE_TILES);
    const int64_t tiles = tw_min(PANEL_ROW_BYTES / point_bytes, affordable);
    sweep->run = across || sweep->in_plane ? step->count[0] : lines;
    sweep->width = tiles * lanes;
    sweep->panels_per_run = tw_max(1, tw_ceil_div(sweep->run - lanes + 1, sweep->width));
    sweep->panels = lines / sweep->run * sweep->panels_per_run;
    sweep->tile_bytes = across ? tile_bytes : 0;
    sweep->work_bytes = across ? (tiles + SPARE_TILES) * tile_bytes : tile_bytes;
    sweep->aligns = sweep->src.access == TW_CPU_ACROSS && tiles > 1 &&
                    sweep->src.step_bytes % TW_CPU_CACHE_LINE == 0 &&
                    sweep->panels_per_run >= MIN_PANELS_TO_ALIGN;
}
