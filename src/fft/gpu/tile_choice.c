#include "fft/gpu/tile_choice.h"

enum { REGISTERS_PER_SCHEDULER = 16384, SCHEDULERS = 4, MOST_REGISTERS = 255, REGISTER_STEP = 8 };

/* Beyond this radix a butterfly and its twiddles crowd the registers. */
enum { CROWDED_RADIX = 24 };

/* A thread's registers besides its operands, as NVRTC 13 allocates them. */
static const struct {
    int with_twiddles, without, in_batches;
} overheads[] = {[TW_F32] = {32, 24, 32}, [TW_F64] = {40, 28, 64}};

/* Descending radices up to `largest`, with the first as small as it can be. */
static bool factor(int64_t n, int stages, int largest, int *radix)
{
    if (stages == 1) {
        radix[0] = (int)n;
        return n <= largest;
    }
    for (radix[0] = 2; radix[0] <= largest; radix[0]++) {
        if (n % radix[0] == 0 && n > radix[0] &&
            factor(n / radix[0], stages - 1, radix[0], radix + 1))
            return true;
    }
    return false;
}

tw_tile_choice tw_choose_radices(int64_t n, int least)
{
    tw_tile_choice tile = {
        .stages = n <= TW_MAX_RADIX && !factor(n, least, TW_MAX_RADIX, (int[TW_MAX_STAGES]){0})
                      ? 1
                      : least};
    while (!factor(n, tile.stages, TW_MAX_RADIX, tile.radix)) {
        if (++tile.stages > TW_MAX_STAGES)
            return (tw_tile_choice){0};
    }
    /* The last stage has no twiddles, so it takes a crowded radix. The first radix is the length of
     * the runs in which a row is stored, so it should be whole sectors. */
    int *first = &tile.radix[0], *last = &tile.radix[tile.stages - 1];
    if (*first > CROWDED_RADIX || (*first % 2 == 1 && *last % 4 == 0)) {
        const int largest = *first;
        *first = *last;
        *last = largest;
    }
    return tile;
}

double tw_tile_efficiency(int64_t n, const tw_tile_choice *tile, int threads)
{
    double cost = 0;
    for (int s = 0; s < tile->stages; s++) {
        const int64_t butterflies = tile->lines * n / tile->radix[s];
        cost += (double)tw_round_up(butterflies, threads) / (double)butterflies;
    }
    return tile->stages / cost;
}

static int registers_per_point(tw_type type)
{
    return (int)tw_complex_size(type) / 4;
}

int tw_registers_needed(tw_type type, const tw_tile_choice *tile)
{
    int64_t most = 0;
    for (int s = 0; s < tile->stages; s++) {
        const int overhead =
            s < tile->stages - 1 ? overheads[type].with_twiddles : overheads[type].without;
        most = tw_max(most, tile->radix[s] * registers_per_point(type) + overhead);
    }
    return (int)most;
}

int tw_registers_allowed(int threads, int occupancy)
{
    const int64_t warps = tw_ceil_div((int64_t)occupancy * threads / TW_WARP, SCHEDULERS);
    return (int)tw_min(REGISTERS_PER_SCHEDULER / (warps * TW_WARP) / REGISTER_STEP * REGISTER_STEP,
                       MOST_REGISTERS);
}

int tw_points_in_flight(tw_type type, int registers)
{
    return (int)tw_min(
        (tw_max(registers, overheads[type].in_batches) - overheads[type].in_batches) /
            registers_per_point(type),
        TW_MAX_RADIX);
}
