#include "fft/gpu/threads.h"

#include <math.h>

#include "fft/gpu/tuning.h"

enum { MAX_THREADS = 1024, MAX_OCCUPANCY = 8 };
enum { REGISTERS_PER_SCHEDULER = 16384, SCHEDULERS = 4, MOST_REGISTERS = 255, REGISTER_STEP = 8 };

/* Beyond this radix a butterfly and its twiddles crowd the registers. */
enum { CROWDED_RADIX = 24 };

/* A relay slows down with more registers of loads in flight. */
enum { RELAY_LOAD_REGISTERS = 104 };

/* A thread's registers besides its operands, as NVRTC 13 allocates them. */
static const struct {
    int with_twiddles, without; /* for one butterfly */
    int in_batches;             /* with the loads of several in flight */
    int for_real;               /* more in a kernel with half spectra */
    int slack;                  /* more that let a pass over lines overlap its butterflies */
} overheads[] = {[TW_F32] = {32, 24, 32, 0, 16}, [TW_F64] = {40, 28, 64, 8, 16}};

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
    tw_tile_choice tile = {.stages = least};
    if (n <= TW_MAX_RADIX && !factor(n, least, TW_MAX_RADIX, tile.radix))
        tile.stages = 1;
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

/* A row of one stage would be one thread's, and no load of a warp would be contiguous. */
tw_tile_choice tw_radices_of(const tw_step *step)
{
    const bool rows = !tw_lies_across(step, &step->src) || !tw_lies_across(step, &step->dst);
    tw_tile_choice tile = tw_choose_radices(step->n, rows && step->n > 4 ? 2 : 1);
    /* Real rows start anywhere, and their stores are aligned as far as the first radix allows. */
    const bool packed =
        step->src.view.form == TW_FORM_PACKED || step->dst.view.form == TW_FORM_PACKED;
    if (packed && tile.stages == 2 && tile.radix[1] == 16) {
        tile.radix[1] = tile.radix[0];
        tile.radix[0] = 16;
    }
    return tile;
}

/* The fraction of its threads that a tile keeps busy, averaged over its stages. */
static double efficiency(int64_t n, const tw_tile_choice *tile, int threads)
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

static int registers_needed(tw_type type, const tw_tile_choice *tile)
{
    int64_t most = 0;
    for (int s = 0; s < tile->stages; s++) {
        const int overhead =
            s < tile->stages - 1 ? overheads[type].with_twiddles : overheads[type].without;
        most = tw_max(most, tile->radix[s] * registers_per_point(type) + overhead);
    }
    return (int)most;
}

static int block_size(const tw_gpu_choice *choice)
{
    return choice->threads + (choice->kernel == TW_GPU_RELAY ? TW_WARP : 0);
}

static int registers_allowed(const tw_gpu_choice *choice)
{
    const int64_t warps =
        tw_ceil_div((int64_t)choice->occupancy * block_size(choice) / TW_WARP, SCHEDULERS);
    return (int)tw_min(REGISTERS_PER_SCHEDULER / (warps * TW_WARP) / REGISTER_STEP * REGISTER_STEP,
                       MOST_REGISTERS);
}

int tw_points_in_flight(tw_type type, const tw_gpu_choice *choice)
{
    int64_t spare = tw_max(registers_allowed(choice) - overheads[type].in_batches, 0);
    if (choice->kernel == TW_GPU_RELAY)
        spare = tw_min(spare, RELAY_LOAD_REGISTERS);
    return (int)tw_min(spare / registers_per_point(type), TW_MAX_RADIX);
}

static bool expands_half_spectra(const tw_pass *pass)
{
    const tw_form form = tw_last_step(pass)->src.view.form;
    return form == TW_FORM_PACKED || form == TW_FORM_HALF;
}

static bool is_real(const tw_pass *pass)
{
    return pass->step[0].dst.view.form != TW_FORM_COMPLEX || expands_half_spectra(pass);
}

/* How well some threads suit a choice's tiles; 0 if they would spill registers. The exponents rank
 * measured configurations in about the order of their speeds. */
static double merit(const tw_target *target, const tw_pass *pass, const tw_gpu_choice *choice)
{
    /* Once there are enough threads, registers mostly serve better as loads in flight. */
    static const double surplus[] = {
        [TW_GPU_LINES] = -0.03, [TW_GPU_RESIDENT] = -0.1, [TW_GPU_RELAY] = 0.02};
    const tw_type type = target->type;
    if (block_size(choice) > MAX_THREADS ||
        block_size(choice) * choice->occupancy > tw_gpu_of(target)->max_threads)
        return 0;
    const double busy =
        (double)(choice->occupancy * choice->threads) / tw_tuning.busy_threads[type];
    const double shortage =
        choice->kernel == TW_GPU_RELAY && expands_half_spectra(pass) ? 0.65 : 0.45;
    double score =
        pow(busy, busy < 1 ? shortage : surplus[choice->kernel]) * pow(choice->occupancy, 0.1);
    for (int i = 0; i < tw_pass_steps(pass); i++) {
        const int spare = registers_allowed(choice) - registers_needed(type, &choice->tile[i]);
        if (spare < (is_real(pass) ? overheads[type].for_real : 0))
            return 0;
        score *= sqrt(efficiency(pass->step[i].n, &choice->tile[i], choice->threads));
        if (choice->kernel == TW_GPU_LINES && spare < overheads[type].slack)
            score *= 0.9;
    }
    return score;
}

void tw_try_threads(const tw_target *target, const tw_pass *pass, tw_gpu_choice choice,
                    double weight, tw_best_choice *best)
{
    for (choice.threads = TW_WARP; choice.threads <= MAX_THREADS; choice.threads += TW_WARP) {
        const double score = weight * merit(target, pass, &choice);
        if (score > best->merit)
            *best = (tw_best_choice){choice, score};
    }
}

tw_gpu_choice tw_with_threads(const tw_target *target, const tw_pass *pass, tw_gpu_choice choice)
{
    tw_best_choice best = {choice, 0};
    const tw_grid grid = tw_gpu_sketch(target, pass, &choice).grid;
    const int64_t most =
        tw_min(tw_ceil_div(grid.blocks, tw_gpu_of(target)->multiprocessors), MAX_OCCUPANCY);
    for (choice.occupancy = (int)most; choice.occupancy > 0; choice.occupancy--) {
        if (choice.occupancy == 1 ||
            grid.shared_bytes <= tw_comfortable_room(target, choice.occupancy))
            tw_try_threads(target, pass, choice, 1, &best);
    }
    return best.choice;
}
