/* The free choices for a pass, from its shape and the GPU's limits.
 *
 * Memory decides the tile: how wide it must be for whole bursts, and how large it may be while a
 * second block and L1 still have room. The threads then follow from the tile's radices. */
#include <math.h>

#include "fft/gpu/tile_choice.h"

/* Measured on an H100, and stated against the limits of whichever GPU runs. */
static const struct {
    int64_t narrowest, line_bytes, burst_bytes, unaligned_bytes; /* widths of a tile of columns */
    int64_t lines_tile, relay_tile; /* smaller tiles spend too long starting and stopping */
    int64_t cached_tile;            /* the same, for an array in L2 */
    int64_t lone_tile; /* a relay's tile this large does best alone on its multiprocessor */
    int64_t section_stride, section_run;
    int64_t sectioned_bytes; /* sections across more than this thrash the TLB */
    int sections;
    double l1_share;      /* of a multiprocessor's memory, which loads in flight need */
    double cached_share;  /* of L2: a smaller array stays there between passes */
    double relayed_share; /* of L2: what a relay may have in it */
    double plane_share;   /* of L2: the largest plane worth relaying */
    double kept_share;    /* of L2: the results that a relay leaves there for the next pass */
    double keeping_share; /* of L2: for a larger array that is not worth the registers */
    double early_share;   /* of L2: a larger array's pass is too long to gain by an early start */
    int64_t ring_bytes;
    int busy_threads[2]; /* that hide a multiprocessor's latencies, by tw_type */
} tuning = {
    .narrowest = 32,
    .line_bytes = 128,
    .burst_bytes = 256,
    .unaligned_bytes = 512,
    .lines_tile = 32 * TW_KIB,
    .cached_tile = 8 * TW_KIB,
    .lone_tile = 80 * TW_KIB,
    .sectioned_bytes = 7 * TW_MIB,
    .relay_tile = 44 * TW_KIB,
    .section_stride = 8 * TW_KIB,
    .section_run = TW_KIB,
    .sections = 32,
    .l1_share = 0.14,
    .cached_share = 0.7,
    .relayed_share = 0.40,
    .plane_share = 0.34,
    .kept_share = 0.32,
    .keeping_share = 12,
    .early_share = 6,
    .ring_bytes = 31 * TW_MIB,
    .busy_threads = {[TW_F32] = 512, [TW_F64] = 256},
};

enum { MAX_THREADS = 1024, MAX_OCCUPANCY = 8, SHARED_PER_BLOCK_OVERHEAD = 1024, MAP_THREADS = 256 };

static const tw_gpu_limits *gpu_of(const tw_target *target)
{
    return &target->device->gpu;
}

static int64_t share_of_l2(const tw_target *target, double share)
{
    return (int64_t)((double)gpu_of(target)->l2_bytes * share);
}

/* The shared memory of each of some blocks, if L1 is to keep its share. */
static int64_t comfortable_room(const tw_target *target, int occupancy)
{
    const double room = (double)gpu_of(target)->shared_per_multiprocessor * (1 - tuning.l1_share);
    return tw_min((int64_t)room / occupancy - SHARED_PER_BLOCK_OVERHEAD,
                  gpu_of(target)->shared_per_block);
}

static int64_t line_bytes(const tw_target *target, const tw_step *step)
{
    return step->n * tw_complex_size(target->type);
}

static int64_t array_bytes(const tw_target *target, const tw_step *step)
{
    return tw_step_lines(step) * line_bytes(target, step);
}

static int64_t plane_bytes(const tw_target *target, const tw_pass *pass)
{
    const tw_step *columns = &pass->step[!tw_rows_step(pass)];
    return columns->count[0] * line_bytes(target, columns);
}

static bool stays_in_l2(const tw_target *target, const tw_step *step)
{
    return array_bytes(target, step) <= share_of_l2(target, tuning.cached_share);
}

/* How much of a step's results to leave in L2 for the next pass. */
static int64_t bytes_to_keep(const tw_target *target, const tw_step *step)
{
    const bool worthwhile = array_bytes(target, step) <= share_of_l2(target, tuning.keeping_share);
    const bool alone = step->src.buffer != TW_BUFFER_WINDOW && step->dst.buffer != TW_BUFFER_PEERS;
    return worthwhile && alone ? share_of_l2(target, tuning.kept_share) : 0;
}

static bool has_columns(const tw_step *step)
{
    return tw_lies_across(step, &step->src) || tw_lies_across(step, &step->dst);
}

static bool is_real(const tw_pass *pass)
{
    return pass->step[0].dst.view.form != TW_FORM_COMPLEX ||
           pass->step[tw_pass_steps(pass) - 1].src.view.form != TW_FORM_COMPLEX;
}

/* A row of one stage would be one thread's, and no load of a warp would be contiguous. */
static tw_tile_choice radices_of(const tw_step *step)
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

static int64_t shared_bytes(const tw_target *target, const tw_pass *pass,
                            const tw_gpu_choice *choice)
{
    return tw_gpu_sketch(target, pass, choice).grid.shared_bytes;
}

static int occupancy_by_memory(const tw_target *target, int64_t bytes, int most)
{
    while (most > 1 && bytes > comfortable_room(target, most))
        most--;
    return most;
}

/* How well some threads suit a choice's tiles; 0 if they would spill registers. */
static double merit(const tw_target *target, const tw_pass *pass, const tw_gpu_choice *choice)
{
    const int threads = choice->threads + (choice->kernel == TW_GPU_RELAY ? TW_WARP : 0);
    if (threads > MAX_THREADS || threads * choice->occupancy > gpu_of(target)->max_threads)
        return 0;
    const int allowed = tw_registers_allowed(threads, choice->occupancy);
    const double busy =
        (double)(choice->occupancy * choice->threads) / tuning.busy_threads[target->type];
    /* Past that many threads, registers serve better as loads in flight. */
    const double surplus = choice->kernel == TW_GPU_RELAY   ? 0.02
                           : choice->kernel == TW_GPU_LINES ? -0.03
                                                            : -0.1;
    double score = pow(busy, busy < 1 ? 0.45 : surplus) * pow(choice->occupancy, 0.1);
    for (int i = 0; i < tw_pass_steps(pass); i++) {
        const int spare = allowed - tw_registers_needed(target->type, &choice->tile[i]);
        if (spare < (is_real(pass) && target->type == TW_F64 ? 8 : 0))
            return 0;
        score *= sqrt(tw_tile_efficiency(pass->step[i].n, &choice->tile[i], choice->threads));
        score *= choice->kernel == TW_GPU_LINES && spare < 16 ? 0.9 : 1;
    }
    return score;
}

typedef struct {
    tw_gpu_choice choice;
    double merit;
} best_choice;

static void try_threads(const tw_target *target, const tw_pass *pass, tw_gpu_choice choice,
                        double weight, best_choice *best)
{
    for (choice.threads = TW_WARP; choice.threads <= MAX_THREADS; choice.threads += TW_WARP) {
        const double score = weight * merit(target, pass, &choice);
        if (score > best->merit)
            *best = (best_choice){choice, score};
    }
}

static tw_gpu_choice with_threads(const tw_target *target, const tw_pass *pass,
                                  tw_gpu_choice choice)
{
    best_choice best = {choice, 0};
    const tw_grid grid = tw_gpu_sketch(target, pass, &choice).grid;
    const int64_t wanted = tw_ceil_div(grid.blocks, gpu_of(target)->multiprocessors);
    choice.occupancy =
        occupancy_by_memory(target, grid.shared_bytes, (int)tw_min(wanted, MAX_OCCUPANCY));
    for (; choice.occupancy > 0; choice.occupancy--)
        try_threads(target, pass, choice, 1, &best);
    return best.choice;
}

/* The lines of a tile in a pass of its own. */
static int lines_for(const tw_target *target, const tw_step *step)
{
    const int64_t size = tw_complex_size(target->type), line = line_bytes(target, step);
    int64_t lines = 1, least = 1;
    if (has_columns(step)) {
        const bool aligned = step->src.view.step * size % tuning.burst_bytes == 0;
        lines = (stays_in_l2(target, step) ? tuning.line_bytes
                 : aligned                 ? tuning.burst_bytes
                                           : tuning.unaligned_bytes) /
                size;
        least = tuning.narrowest / size;
    }
    const int64_t enough_tiles = 2 * (int64_t)gpu_of(target)->multiprocessors;
    while (lines * line < (stays_in_l2(target, step) ? tuning.cached_tile : tuning.lines_tile) &&
           tw_step_lines(step) >= 2 * lines * enough_tiles)
        lines *= 2;
    while (lines > least &&
           (lines * line > comfortable_room(target, 1) || lines >= 2 * tw_step_lines(step)))
        lines /= 2;
    return (int)lines;
}

/* It may not fit. */
static tw_gpu_choice tile_lines(const tw_target *target, const tw_pass *pass)
{
    tw_gpu_choice choice = {.kernel = TW_GPU_LINES, .tile = {radices_of(&pass->step[0])}};
    choice.tile[0].lines = lines_for(target, &pass->step[0]);
    while (choice.tile[0].lines > 1 &&
           shared_bytes(target, pass, &choice) > gpu_of(target)->shared_per_block)
        choice.tile[0].lines /= 2;
    return choice;
}

bool tw_gpu_fits(const tw_target *target, const tw_step *step)
{
    if (line_bytes(target, step) > gpu_of(target)->shared_per_block || radices_of(step).stages == 0)
        return false;
    const tw_pass pass = {.kind = TW_PASS_LINES, .step = {*step}};
    const tw_gpu_choice choice = tile_lines(target, &pass);
    const bool wide_enough =
        !has_columns(step) ||
        choice.tile[0].lines >=
            tw_min(tuning.narrowest / tw_complex_size(target->type), tw_step_lines(step));
    return wide_enough && shared_bytes(target, &pass, &choice) <= gpu_of(target)->shared_per_block;
}

static tw_gpu_choice choose_lines(const tw_target *target, const tw_pass *pass)
{
    const tw_step *step = &pass->step[0];
    const int64_t size = tw_complex_size(target->type);
    tw_gpu_choice choice = with_threads(target, pass, tile_lines(target, pass));
    if (!has_columns(step) || stays_in_l2(target, step))
        return choice;
    if (!step->twist)
        choice.kept = (int)(bytes_to_keep(target, step) / (tw_step_lines(step) * size));
    const int64_t stride = step->src.view.step * size;
    if (stride % tuning.section_stride == 0 && stride < tuning.sectioned_bytes) {
        choice.sections = tuning.sections;
        choice.run = (int)tw_ceil_div(tuning.section_run, choice.tile[0].lines * size);
    }
    return choice;
}

static bool choose_resident(const tw_target *target, const tw_pass *pass, tw_gpu_choice *result)
{
    const int rows = tw_rows_step(pass);
    const tw_step *columns = &pass->step[!rows];
    if (plane_bytes(target, pass) > gpu_of(target)->shared_per_block)
        return false;
    tw_gpu_choice choice = {.kernel = TW_GPU_RESIDENT};
    tw_tile_choice *across = &choice.tile[!rows];
    choice.tile[rows] = radices_of(&pass->step[rows]);
    choice.tile[rows].lines = (int)columns->n;
    *across = tw_choose_radices(columns->n, columns->n > 8 ? 2 : 1);
    if (across->stages == 1) {
        /* The stage next to the rows is left out. */
        *across = (tw_tile_choice){.stages = 2, .radix = {1, 1}};
        across->radix[!rows] = (int)columns->n;
    }
    across->lines = (int)columns->count[0];
    if (across->stages > 2 ||
        shared_bytes(target, pass, &choice) > gpu_of(target)->shared_per_block)
        return false;
    *result = with_threads(target, pass, choice);
    return true;
}

/* Tries the row tiles that are about as large as the choice's column tile, and fit beside it. */
static void try_rows(const tw_target *target, const tw_pass *pass, tw_gpu_choice choice,
                     best_choice *best)
{
    const int rows = tw_rows_step(pass);
    const tw_step *step = &pass->step[rows];
    const int64_t tile = choice.tile[!rows].lines * line_bytes(target, &pass->step[!rows]);
    const int64_t like = tw_min(tw_max(tile / line_bytes(target, step), 1), step->count[0]);
    /* Half spectra are stored in groups of rows that start alike. */
    const int64_t group = step->dst.view.form == TW_FORM_PACKED && like >= 8
                              ? tuning.narrowest / tw_complex_size(target->type)
                              : 1;
    const int64_t stride = tw_round_up(tw_ceil_div(like, 16), group);
    for (int64_t lines = (like + like / 12) / stride * stride;
         4 * lines >= 3 * like || (lines > 0 && best->merit == 0); lines -= stride) {
        choice.tile[rows].lines = (int)lines;
        const double even = (double)step->count[0] / (double)tw_round_up(step->count[0], lines);
        const double large = fmin((double)lines / (double)like, 1);
        if (shared_bytes(target, pass, &choice) <= comfortable_room(target, choice.occupancy))
            try_threads(target, pass, choice, sqrt(even) * pow(large, 0.2), best);
    }
}

/* Sets how far the first step runs ahead: a tile for each block if L2 has the room. */
static bool choose_lead(const tw_target *target, const tw_pass *pass, tw_gpu_choice *choice)
{
    const int64_t blocks = (int64_t)choice->occupancy * gpu_of(target)->multiprocessors;
    const int64_t tile = choice->tile[0].lines * line_bytes(target, &pass->step[0]),
                  plane = plane_bytes(target, pass);
    const int64_t room = (share_of_l2(target, tuning.relayed_share) - plane) / tile;
    /* Real rows are slow beside their columns, so more of them are under way at a time. */
    const bool slow =
        pass->step[0].dst.view.form != TW_FORM_COMPLEX && tile < tuning.lone_tile * 2 / 3;
    const int64_t enough = slow ? blocks + blocks / 4 : blocks;
    /* Stalls only end with nearly a tile for each block, which is worth some spilling from L2. */
    const int64_t margin = room >= blocks           ? tw_min(enough, room)
                           : 4 * room >= 3 * blocks ? blocks * 9 / 10
                                                    : tw_max(room, blocks / 2);
    choice->margin = (int)(choice->ring ? margin * 2 / 3 : margin);
    choice->slack = choice->margin;
    if (has_columns(&pass->step[1]))
        choice->kept = (int)(bytes_to_keep(target, &pass->step[1]) / plane);
    const tw_gpu_config config = tw_gpu_sketch(target, pass, choice);
    return config.ring_planes * config.ring_pitch * tw_complex_size(target->type) <=
           tuning.ring_bytes;
}

static bool choose_relay(const tw_target *target, const tw_pass *pass, tw_gpu_choice *result)
{
    const int rows = tw_rows_step(pass);
    const tw_step *columns = &pass->step[!rows];
    if (stays_in_l2(target, columns) ||
        plane_bytes(target, pass) > share_of_l2(target, tuning.plane_share))
        return false;
    tw_gpu_choice choice = {.kernel = TW_GPU_RELAY,
                            .tile = {radices_of(&pass->step[0]), radices_of(&pass->step[1])},
                            .ring = pass->step[0].dst.buffer == TW_BUFFER_NONE};
    int64_t lines = tuning.line_bytes / tw_complex_size(target->type);
    while (lines * line_bytes(target, columns) <
           tw_min(tuning.relay_tile, comfortable_room(target, 4)))
        lines *= 2;
    const bool alone = lines * line_bytes(target, columns) >= tuning.lone_tile;
    if (alone && columns->src.view.step % lines != 0 &&
        2 * lines * line_bytes(target, columns) <= comfortable_room(target, 1) * 7 / 8)
        lines *= 2;
    if (lines * line_bytes(target, columns) > comfortable_room(target, 1))
        lines /= 2;
    choice.tile[!rows].lines = (int)tw_min(lines, columns->count[0]);
    best_choice best = {choice, 0};
    for (int attempt = 0; attempt < 4 && best.merit == 0; attempt++) {
        choice.shared_roots = attempt < 2;
        choice.occupancy = alone ? 1 : 2 - attempt % 2;
        try_rows(target, pass, choice, &best);
    }
    *result = best.choice;
    return best.merit > 0 && choose_lead(target, pass, result);
}

bool tw_gpu_fuses(const tw_target *target, const tw_pass *pass)
{
    tw_gpu_choice choice;

    return choose_resident(target, pass, &choice) || choose_relay(target, pass, &choice);
}

tw_gpu_choice tw_gpu_choose(const tw_target *target, const tw_pass *pass)
{
    tw_gpu_choice choice = {
        .kernel = TW_GPU_MAP, .threads = MAP_THREADS, .occupancy = 4, .early = true};
    if (pass->kind == TW_PASS_MAP)
        return choice;
    if (pass->kind == TW_PASS_LINES)
        choice = choose_lines(target, pass);
    else if (!choose_resident(target, pass, &choice))
        choose_relay(target, pass, &choice);
    const int threads = choice.threads + (choice.kernel == TW_GPU_RELAY ? TW_WARP : 0);
    choice.points =
        tw_points_in_flight(target->type, tw_registers_allowed(threads, choice.occupancy));
    const tw_step *first = &pass->step[0];
    choice.early = array_bytes(target, first) <= share_of_l2(target, tuning.early_share);
    if (!stays_in_l2(target, first)) {
        choice.load = tw_lies_across(first, &first->src) ? TW_HINT_WIDE : TW_HINT_ONCE;
        choice.store = TW_HINT_ONCE;
    }
    return choice;
}
