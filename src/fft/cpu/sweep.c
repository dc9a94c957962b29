/* Plans a sweep: its stages, how each end reaches memory, and the shape of its panels. */
#include "fft/cpu/sweep.h"

/* How much of each row a panel takes. Memory delivers long runs best, but if the array is in this
 * core's cache anyway, it matters more that the tiles stay close. */
#define ROW_BYTES (4 * TW_KIB)
#define CACHED_ROW_BYTES (TW_KIB / 2)
#define CACHED_ARRAY_BYTES (8 * TW_MIB)
#define MAX_PANEL_BYTES (9 * TW_MIB / 2)
#define MAX_TILES_BYTES (12 * TW_MIB) /* of all threads together */
#define MAX_AHEAD_BYTES (TW_KIB / 4)

/* The last panel of a run also takes a ragged tile, and one more if panels are aligned. That extra
 * tile pays only in a long run. */
enum { SPARE_TILES = 2, MIN_PANELS_TO_ALIGN = 4 };

/* Enough for their shares to be even. */
enum { PANELS_PER_THREAD = 4 };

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

/* Radix 1 only scales and stores. It follows a twist, or a first stage that does everything. */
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
    };
}

static int64_t choose_tiles(const tw_cpu_sweep *sweep, int64_t point_bytes, int64_t tile_bytes)
{
    const tw_step *step = &sweep->step;
    const int64_t array_bytes = tw_step_lines(step) * step->n * tw_complex_size(sweep->type);
    const bool cached = array_bytes <= CACHED_ARRAY_BYTES && sweep->threads == 1 &&
                        (tw_cpu_is_in_place(step) || sweep->role != TW_CPU_ALONE);
    const int64_t row_bytes = cached ? CACHED_ROW_BYTES : ROW_BYTES;
    const int64_t affordable = tw_min(MAX_PANEL_BYTES / tile_bytes,
                                      MAX_TILES_BYTES / sweep->threads / tile_bytes - SPARE_TILES);
    const int64_t panels = sweep->threads == 1 ? 1 : sweep->threads * PANELS_PER_THREAD;
    const int64_t lines =
        sweep->role != TW_CPU_ALONE ? sweep->run : tw_min(sweep->run, tw_step_lines(step) / panels);
    const int64_t useful = tw_ceil_div(lines, sweep->kernels->lanes);
    return tw_max(1, tw_min(row_bytes / point_bytes, tw_min(affordable, useful)));
}

void tw_cpu_sweep_plan(tw_cpu_sweep *sweep)
{
    const tw_step *step = &sweep->step;
    const int64_t lanes = sweep->kernels->lanes, lines = tw_step_lines(step);
    choose_stages(sweep);
    sweep->src = choose_side(sweep, &step->src, sweep->stage[0].radix, CACHE_WAYS);
    /* Stores suffer sooner from a crowded set than loads do. */
    sweep->dst =
        choose_side(sweep, &step->dst, sweep->stage[sweep->stages - 1].radix, CACHE_WAYS - 1);
    sweep->src.prefetched = step->src.view.step == 1 && sweep->role != TW_CPU_ENDS_PLANE;
    sweep->dst.prefetched =
        is_dense(&step->dst) && sweep->role != TW_CPU_STARTS_PLANE && !tw_cpu_is_in_place(step);
    const bool across = sweep->src.access == TW_CPU_ACROSS || sweep->dst.access == TW_CPU_ACROSS;
    sweep->run = across || sweep->role != TW_CPU_ALONE ? step->count[0] : lines;

    const int64_t point_bytes = lanes * tw_complex_size(sweep->type);
    const int64_t tile_bytes = (step->n + 1) * point_bytes; /* with the spare point */
    const int64_t tiles = choose_tiles(sweep, point_bytes, tile_bytes);
    sweep->width = tiles * lanes;
    sweep->panels_per_run = tw_max(1, tw_ceil_div(sweep->run - lanes + 1, sweep->width));
    sweep->panels = lines / sweep->run * sweep->panels_per_run;
    sweep->tile_bytes = across ? tile_bytes : 0;
    sweep->work_bytes = across ? (tiles + SPARE_TILES) * tile_bytes : tile_bytes;
    sweep->ahead = tw_min(MAX_AHEAD_BYTES, tw_ceil_div(tiles, 4) * point_bytes);
    sweep->aligns = sweep->src.access == TW_CPU_ACROSS && tiles > 1 &&
                    sweep->src.step_bytes % TW_CPU_CACHE_LINE == 0 &&
                    sweep->panels_per_run >= MIN_PANELS_TO_ALIGN;
}
