/* Plans a sweep: its stages, how each end reaches memory, and the shape of its panels. */
#include "fft/cpu/sweep.h"

/* How much of each row a panel takes. Less is lost to the latency of memory and to rows that share
 * a cache set, and more drives the tiles out of the second cache. */
enum { PANEL_ROW_BYTES = 512 };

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

static tw_cpu_side choose_side(const tw_cpu_sweep *sweep, const tw_place *place, int radix)
{
    const tw_view *view = &place->view;
    const tw_cpu_kernels *kernels = sweep->kernels;
    const int64_t n = sweep->step.n;
    tw_cpu_side side = {.format = {.form = view->form, .n = n},
                        .element_bytes = tw_form_element_size(view->form, sweep->type)};
    side.step_bytes = view->step * side.element_bytes;
    side.ahead = 128;
    /* A block of several points could straddle two windows. */
    const bool in_blocks =
        kernels->block_points == 1 || (view->step == 1 && n / radix % kernels->block_points == 0 &&
                                       place->buffer != TW_BUFFER_PEERS);
    if (view->form != TW_FORM_COMPLEX)
        side.access = TW_CPU_TILE;
    else if (view->stride[0] == 1 && sweep->step.count[0] >= kernels->lanes)
        side.access = TW_CPU_ACROSS;
    else
        side.access = in_blocks ? TW_CPU_ALONG : TW_CPU_TILE;
    return side;
}

void tw_cpu_sweep_plan(tw_cpu_sweep *sweep)
{
    const tw_step *step = &sweep->step;
    const int64_t lanes = sweep->kernels->lanes, lines = tw_step_lines(step);
    choose_stages(sweep);
    sweep->src = choose_side(sweep, &step->src, sweep->stage[0].radix);
    sweep->dst = choose_side(sweep, &step->dst, sweep->stage[sweep->stages - 1].radix);

    const bool across = sweep->src.access == TW_CPU_ACROSS || sweep->dst.access == TW_CPU_ACROSS;
    const int64_t point_bytes = lanes * tw_complex_size(sweep->type);
    const int64_t tile_bytes = (step->n + 1) * point_bytes; /* with the spare point */
    const int64_t affordable = tw_max(1, sweep->max_bytes / tile_bytes - 1);
    const int64_t tiles = tw_min(PANEL_ROW_BYTES / point_bytes, affordable);
    sweep->run = across || sweep->in_plane ? step->count[0] : lines;
    sweep->width = tiles * lanes;
    sweep->panels_per_run = tw_max(1, tw_ceil_div(sweep->run - lanes + 1, sweep->width));
    sweep->panels = lines / sweep->run * sweep->panels_per_run;
    sweep->tile_bytes = across ? tile_bytes : 0;
    sweep->work_bytes = tile_bytes + tiles * sweep->tile_bytes;
}
