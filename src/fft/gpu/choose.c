/* The free choices for a pass, from its shape and the GPU's limits.
 *
 * Memory decides the tile: how wide it must be for whole bursts, and how large it may be while L1
 * still has room. The threads then follow from the tile's radices. */
#include "fft/gpu/threads.h"
#include "fft/gpu/tuning.h"

enum { MAP_THREADS = 256, MAP_OCCUPANCY = 4 };

/* The lines of a tile in a pass of its own. */
static int lines_for(const tw_target *target, const tw_step *step)
{
    const int64_t size = tw_complex_size(target->type), line = tw_line_bytes(target, step);
    int64_t lines = 1, least = 1;
    if (tw_has_columns(step)) {
        const bool aligned = step->src.view.step * size % tw_tuning.burst_bytes == 0;
        lines = (tw_stays_in_l2(target, step) ? tw_tuning.cache_line
                 : aligned                    ? tw_tuning.burst_bytes
                                              : tw_tuning.unaligned_bytes) /
                size;
        least = tw_tuning.narrowest / size;
    }
    const int64_t enough_tiles = 2 * (int64_t)tw_gpu_of(target)->multiprocessors;
    while (lines * line <
               (tw_stays_in_l2(target, step) ? tw_tuning.cached_tile : tw_tuning.lines_tile) &&
           tw_step_lines(step) >= 2 * lines * enough_tiles)
        lines *= 2;
    while (lines > least &&
           (lines * line > tw_comfortable_room(target, 1) || lines >= 2 * tw_step_lines(step)))
        lines /= 2;
    return (int)lines;
}

/* It may not fit. */
static tw_gpu_choice tile_lines(const tw_target *target, const tw_pass *pass)
{
    tw_gpu_choice choice = {.kernel = TW_GPU_LINES, .tile = {tw_radices_of(&pass->step[0])}};
    choice.tile[0].lines = lines_for(target, &pass->step[0]);
    while (choice.tile[0].lines > 1 &&
           tw_shared_bytes(target, pass, &choice) > tw_gpu_of(target)->shared_per_block)
        choice.tile[0].lines /= 2;
    return choice;
}

bool tw_gpu_fits(const tw_target *target, const tw_step *step)
{
    if (tw_line_bytes(target, step) > tw_gpu_of(target)->shared_per_block ||
        tw_radices_of(step).stages == 0)
        return false;
    const tw_pass pass = {.kind = TW_PASS_LINES, .step = {*step}};
    const tw_gpu_choice choice = tile_lines(target, &pass);
    const bool wide_enough =
        !tw_has_columns(step) ||
        choice.tile[0].lines >=
            tw_min(tw_tuning.narrowest / tw_complex_size(target->type), tw_step_lines(step));
    return wide_enough &&
           tw_shared_bytes(target, &pass, &choice) <= tw_gpu_of(target)->shared_per_block;
}

static tw_gpu_choice choose_lines(const tw_target *target, const tw_pass *pass)
{
    const tw_step *step = &pass->step[0];
    const int64_t size = tw_complex_size(target->type);
    tw_gpu_choice choice = tw_with_threads(target, pass, tile_lines(target, pass));
    if (!tw_has_columns(step) || tw_stays_in_l2(target, step))
        return choice;
    if (!step->twist)
        choice.kept = (int)(tw_bytes_to_keep(target, step) / (tw_step_lines(step) * size));
    const int64_t stride = step->src.view.step * size;
    if (stride % tw_tuning.section_stride == 0 && stride < tw_tuning.sectioned_bytes) {
        choice.sections = tw_tuning.sections;
        choice.run = (int)tw_ceil_div(tw_tuning.section_run, choice.tile[0].lines * size);
    }
    return choice;
}

/* Rows of a half spectrum start anywhere. Passes over them measure faster if what they load is not
 * the first to leave L2. */
static bool has_odd_rows(const tw_step *step)
{
    const tw_view *src = &step->src.view, *dst = &step->dst.view;
    if (src->form == TW_FORM_PACKED || dst->form == TW_FORM_PACKED)
        return true;
    return tw_lies_across(step, &step->src) && (src->stride[1] | dst->stride[1]) % 2 == 1;
}

tw_gpu_choice tw_gpu_choose(const tw_target *target, const tw_pass *pass)
{
    tw_gpu_choice choice = {
        .kernel = TW_GPU_MAP, .threads = MAP_THREADS, .occupancy = MAP_OCCUPANCY};
    if (pass->kind == TW_PASS_LINES)
        choice = choose_lines(target, pass);
    else if (pass->kind == TW_PASS_PLANES)
        tw_gpu_choose_planes(target, pass, &choice);
    choice.points = tw_points_in_flight(target->type, &choice);
    const tw_step *first = &pass->step[0];
    choice.early = tw_array_bytes(target, first) <= tw_share_of_l2(target, tw_tuning.early_share);
    if (!tw_stays_in_l2(target, first)) {
        choice.load = choice.kernel == TW_GPU_LINES && has_odd_rows(first) ? TW_HINT_L2
                      : tw_lies_across(first, &first->src)                 ? TW_HINT_WIDE
                                                                           : TW_HINT_ONCE;
        choice.store = TW_HINT_ONCE;
    }
    return choice;
}
