/* The free choices for a pass, from its shape and the GPU's limits. */
#include "fft/gpu/config.h"
#include <string.h>

enum { MAX_RADIX = 32, WARP = 32, REGISTERS = 65536, RESERVED_SHARED = 1024 };

static bool factor(int64_t n, int stages, int largest, int *radix)
{
    if (stages == 1) {
        radix[0] = (int)n;
        return n <= largest;
    }
    for (int r = 2; r <= largest; r++) {
        radix[0] = r;
        if (n % r == 0 && factor(n / r, stages - 1, r, radix + 1))
            return true;
    }
    return false;
}

static tw_tile_choice radices(int64_t n, bool rows)
{
    tw_tile_choice tile = {.stages = rows && n >= 16 ? 2 : 1};
    while (tile.stages <= TW_MAX_STAGES && !factor(n, tile.stages, MAX_RADIX, tile.radix))
        tile.stages++;
    return tile;
}

static tw_tile_choice tile_for(const tw_target *target, const tw_step *step)
{
    const bool across = tw_lies_across(step, &step->src) || tw_lies_across(step, &step->dst);
    const int64_t size = tw_complex_size(target->type), line = (step->n + 1) * size;
    const int64_t room = target->device->gpu.shared_per_block / 2;
    tw_tile_choice tile = radices(step->n, !across);
    tile.lines = across ? 128 / (int)size : 1;
    while (tile.lines * line * 2 <= tw_min(room, 49152) && tile.lines < tw_step_lines(step))
        tile.lines *= 2;
    while (tile.lines * line > room)
        tile.lines /= 2;
    if (across && tile.lines * size < 32 && step->n > MAX_RADIX)
        tile.lines = 0;
    return tile;
}

bool tw_gpu_fits(const tw_target *target, const tw_step *step)
{
    if (step->n > 65536)
        return false;
    const tw_tile_choice tile = tile_for(target, step);
    return tile.stages <= TW_MAX_STAGES && tile.lines > 0;
}

bool tw_gpu_fuses(const tw_target *target, const tw_pass *pass)
{
    return pass->step[0].n * pass->step[0].count[0] * tw_complex_size(target->type) <=
           target->device->gpu.l2_bytes / 3;
}

tw_gpu_choice tw_gpu_choose(const tw_target *target, const tw_pass *pass)
{
    tw_gpu_choice choice = {.threads = 256, .occupancy = 1, .points = 16};
    if (pass->kind == TW_PASS_MAP)
        return choice;
    choice.kernel = TW_GPU_LINES;
    choice.sections = 3;
    choice.run = 2;
    for (int i = 0; i < tw_pass_steps(pass); i++)
        choice.tile[i] = tile_for(target, &pass->step[i]);
    choice.threads = 64;
    if (pass->kind == TW_PASS_LINES)
        return choice;
    choice.kernel = TW_GPU_RELAY;
    choice.margin = 2;

    choice.ring = pass->step[0].dst.buffer != pass->step[1].dst.buffer;
    choice.group = !choice.ring && pass->step[0].count[1] % 2 == 0 ? 2 : 1;
    const int c = tw_lies_across(&pass->step[0], &pass->step[0].src) ? 0 : 1;
    const int64_t n = pass->step[c].n;
    tw_tile_choice columns = {.stages = 2};
    if (!factor(n, 2, MAX_RADIX, columns.radix))
        return choice;
    if (n % 3 == 0)
        return choice;
    if (n * (pass->step[c].count[0] + 20) * 2 * tw_complex_size(target->type) >
        target->device->gpu.shared_per_block)
        return choice;
    choice.kernel = TW_GPU_RESIDENT;
    choice.ring = false;
    choice.tile[c] = columns;
    choice.tile[1 - c].lines = (int)n;
    return choice;
}
