/* The choices for a pass over planes: in one block's shared memory if a plane fits, or else through
 * L2 if it fits there and the array does not. */
#include <math.h>

#include "fft/gpu/threads.h"
#include "fft/gpu/tuning.h"

static int64_t plane_bytes(const tw_target *target, const tw_pass *pass)
{
    const tw_step *columns = &pass->step[!tw_rows_step(pass)];
    return columns->count[0] * tw_line_bytes(target, columns);
}

static bool choose_resident(const tw_target *target, const tw_pass *pass, tw_gpu_choice *result)
{
    const int rows = tw_rows_step(pass);
    const tw_step *columns = &pass->step[!rows];
    const int64_t plane = plane_bytes(target, pass),
                  planes = tw_step_lines(columns) / columns->count[0];
    const bool mostly_idle = 4 * planes < tw_gpu_of(target)->multiprocessors;
    if (plane > (mostly_idle ? tw_tuning.tiny_plane : tw_gpu_of(target)->shared_per_block))
        return false;
    tw_gpu_choice choice = {.kernel = TW_GPU_RESIDENT};
    tw_tile_choice *across = &choice.tile[!rows];
    choice.tile[rows] = tw_radices_of(&pass->step[rows]);
    choice.tile[rows].lines = (int)columns->n;
    *across = tw_choose_radices(columns->n, columns->n > 8 ? 2 : 1);
    if (across->stages == 1) {
        /* The stage next to the rows is left out. */
        *across = (tw_tile_choice){.stages = 2, .radix = {1, 1}};
        across->radix[!rows] = (int)columns->n;
    }
    across->lines = (int)columns->count[0];
    if (across->stages > 2 ||
        tw_shared_bytes(target, pass, &choice) > tw_gpu_of(target)->shared_per_block)
        return false;
    *result = tw_with_threads(target, pass, choice);
    return true;
}

/* Tries the row tiles that are about as large as the choice's column tile, and fit beside it. */
static void try_rows(const tw_target *target, const tw_pass *pass, tw_gpu_choice choice,
                     tw_best_choice *best)
{
    const int rows = tw_rows_step(pass);
    const tw_step *step = &pass->step[rows];
    const int64_t tile = choice.tile[!rows].lines * tw_line_bytes(target, &pass->step[!rows]);
    const int64_t like = tw_min(tw_max(tile / tw_line_bytes(target, step), 1), step->count[0]);
    /* Half spectra are stored in groups of rows that start alike. */
    const int64_t group = step->dst.view.form == TW_FORM_PACKED && like >= 8
                              ? tw_tuning.narrowest / tw_complex_size(target->type)
                              : 1;
    const int64_t stride = tw_round_up(tw_ceil_div(like, 16), group);
    for (int64_t lines = (like + like / 12) / stride * stride;
         4 * lines >= 3 * like || (lines > 0 && best->merit == 0); lines -= stride) {
        choice.tile[rows].lines = (int)lines;
        const double even = (double)step->count[0] / (double)tw_round_up(step->count[0], lines);
        const double large = fmin((double)lines / (double)like, 1);
        if (tw_shared_bytes(target, pass, &choice) <= tw_comfortable_room(target, choice.occupancy))
            tw_try_threads(target, pass, choice, sqrt(even) * pow(large, 0.2), best);
    }
}

/* Sets how far the first step runs ahead: a tile for each block if L2 has the room. Fails if that
 * makes the ring too large. */
static bool choose_lead(const tw_target *target, const tw_pass *pass, tw_gpu_choice *choice)
{
    const int64_t blocks = (int64_t)choice->occupancy * tw_gpu_of(target)->multiprocessors;
    const int64_t plane = plane_bytes(target, pass);
    const int64_t tile = choice->tile[0].lines * tw_line_bytes(target, &pass->step[0]);
    /* A half spectrum's last strip of columns is nearly empty. */
    const int64_t mean_tile =
        tw_has_columns(&pass->step[0]) ? plane / tw_ceil_div(plane, tile) : tile;
    const int64_t room = (tw_share_of_l2(target, tw_tuning.relayed_share) - plane) / mean_tile;
    /* Real rows are slow beside their columns, so more of them are under way at a time. */
    const bool slow =
        pass->step[0].dst.view.form != TW_FORM_COMPLEX && tile < tw_tuning.lone_tile * 2 / 3;
    const int64_t enough = slow ? blocks + blocks / 4 : blocks;
    /* Stalls only end with nearly a tile for each block, which is worth some spilling from L2. */
    const int64_t margin = room + room / 40 >= blocks ? tw_min(enough, tw_max(room, blocks))
                           : 4 * room >= 3 * blocks   ? blocks * 9 / 10
                                                      : tw_max(room, blocks / 2);
    /* A ring holds the margin twice. */
    choice->margin = (int)(choice->ring ? margin * 2 / 3 : margin);
    if (tw_has_columns(&pass->step[1]))
        choice->kept = (int)(tw_bytes_to_keep(target, &pass->step[1]) / plane);
    const tw_gpu_config config = tw_gpu_sketch(target, pass, choice);
    return config.ring_planes * config.ring_pitch * tw_complex_size(target->type) <=
           tw_tuning.ring_bytes;
}

/* A cache line of columns, or more for short ones. Unaligned rows want two, if that costs no block.
 */
static int64_t relayed_columns(const tw_target *target, const tw_step *columns)
{
    const int64_t line = tw_line_bytes(target, columns), room = tw_comfortable_room(target, 1);
    int64_t lines = tw_tuning.cache_line / tw_complex_size(target->type);
    while (lines * line < tw_min(tw_tuning.relay_tile, tw_comfortable_room(target, 4)))
        lines *= 2;
    if (lines * line >= tw_tuning.lone_tile && columns->src.view.step % lines != 0 &&
        2 * lines * line <= room * 7 / 8)
        lines *= 2;
    return tw_min(lines * line > room ? lines / 2 : lines, columns->count[0]);
}

static bool choose_relay(const tw_target *target, const tw_pass *pass, tw_gpu_choice *result)
{
    const int rows = tw_rows_step(pass);
    const tw_step *columns = &pass->step[!rows];
    if (tw_stays_in_l2(target, columns) ||
        plane_bytes(target, pass) > tw_share_of_l2(target, tw_tuning.plane_share))
        return false;
    tw_gpu_choice choice = {.kernel = TW_GPU_RELAY,
                            .tile = {tw_radices_of(&pass->step[0]), tw_radices_of(&pass->step[1])},
                            .ring = pass->step[0].dst.buffer == TW_BUFFER_NONE};
    choice.tile[!rows].lines = (int)relayed_columns(target, columns);
    const bool alone =
        choice.tile[!rows].lines * tw_line_bytes(target, columns) >= tw_tuning.lone_tile;
    tw_best_choice best = {choice, 0};
    /* If shared memory is short, the second block goes first, and then the roots. */
    for (int roots = 1; roots >= 0 && best.merit == 0; roots--) {
        choice.shared_roots = roots;
        for (choice.occupancy = alone ? 1 : 2; choice.occupancy > 0 && best.merit == 0;
             choice.occupancy--)
            try_rows(target, pass, choice, &best);
    }
    *result = best.choice;
    return best.merit > 0 && choose_lead(target, pass, result);
}

bool tw_gpu_choose_planes(const tw_target *target, const tw_pass *pass, tw_gpu_choice *choice)
{
    return choose_resident(target, pass, choice) || choose_relay(target, pass, choice);
}

bool tw_gpu_fuses(const tw_target *target, const tw_pass *pass)
{
    tw_gpu_choice choice;
    return tw_gpu_choose_planes(target, pass, &choice);
}
