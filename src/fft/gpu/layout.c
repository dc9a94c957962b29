/* From a choice to a configuration: shared memory, tables and the grid. */
#include "fft/gpu/config.h"
#include "fft/roots.h"

enum { LINE_BYTES = 128, SECTORS = 4, RELAY_TASK_BYTES = 48, MAP_BLOCKS_PER_SLOT = 8 };

/* Lines side by side: a row of banks holds one point of each. Returns the tile's slots. */
static int pitch_across(tw_tiling *tiling, int banks)
{
    const int odd = tiling->lines % banks != 0;
    int size = 1;
    for (int s = tiling->stages - 1; s >= 0; s--) {
        tiling->pitch[s] = (size | odd) * tiling->lines;
        size = (size | odd) * tiling->radix[s];
    }
    tiling->line_pitch = 1;
    return size * tiling->lines;
}

/* How many times over the busiest bank is hit, summed over the stages and some of the threads. */
static int conflicts(const tw_tiling *tiling, int banks)
{
    enum { SAMPLE = 256, MAX_BANKS = 16 };
    int total = 0;
    for (int s = 0; s < tiling->stages; s++) {
        const int sample =
            (int)tw_min((int64_t)tiling->lines * (tiling->n / tiling->radix[s]), SAMPLE);
        int stage_total = 0;
        for (int first = 0; first < sample; first += banks) {
            int hits[MAX_BANKS] = {0}, worst = 0;
            for (int work = first; work < first + banks && work < sample; work++) {
                const unsigned slot =
                    tw_butterfly_slot(tiling, s, tw_butterfly_of(tiling, s, work));
                hits[slot % banks]++;
                worst = (int)tw_max(worst, hits[slot % banks]);
            }
            stage_total += worst;
        }
        total += stage_total * SAMPLE / sample;
    }
    return total;
}

/* Lines one after another, each digit with an odd pitch, and with the widest gap between lines that
 * could help. Returns the tile's slots. */
static int pitch_along(tw_tiling *tiling, int banks, bool packed)
{
    int size = 1;
    for (int s = tiling->stages - 1; s >= 0; s--) {
        tiling->pitch[s] = size | 1;
        size = (size | 1) * (tiling->radix[s] - 1) + size;
    }
    tiling->spare_slot = size;
    tiling->line_pitch = size + packed + (int)tw_min(banks - 1, size / 8 + 1);
    return tiling->line_pitch * tiling->lines;
}

/* Narrows the gap to the smallest that does best where a warp spans several lines. */
static int narrow_gap(tw_tiling *tiling, int banks, bool packed)
{
    int best = tiling->line_pitch, fewest = INT32_MAX;
    for (; tiling->line_pitch >= tiling->spare_slot + packed; tiling->line_pitch--) {
        const int found = conflicts(tiling, banks);
        if (found <= fewest) {
            fewest = found;
            best = tiling->line_pitch;
        }
    }
    tiling->line_pitch = best;
    return best * tiling->lines;
}

static tw_side side_of(const tw_step *step, const tw_place *place)
{
    return (tw_side){.view = place->view,
                     .across = tw_lies_across(step, place),
                     .scatter = place->buffer == TW_BUFFER_PEERS,
                     .hint = TW_HINT_L2};
}

static bool is_packed(const tw_tiling *tiling)
{
    return tiling->src.view.form == TW_FORM_PACKED || tiling->dst.view.form == TW_FORM_PACKED;
}

/* The widest alignment that the last stage's stores can be given, if their lines lack it. */
static int realignment(const tw_tiling *tiling, int banks)
{
    const tw_side *dst = &tiling->dst;
    const int run = tiling->n / tiling->radix[tiling->stages - 1];
    const int unit = (int)tw_min(run & -run, banks);
    const bool rows = dst->view.form == TW_FORM_COMPLEX && dst->view.step == 1 && !dst->scatter;
    return rows && unit >= banks / SECTORS && dst->view.stride[0] % unit != 0 ? unit : 0;
}

/* Fills in all but the pitches, and places the step's roots after `*roots` others. */
static tw_tiling tiling_of(const tw_step *step, const tw_tile_choice *tile, int banks,
                           int64_t *roots)
{
    tw_tiling tiling = {.n = (int)step->n,
                        .stages = tile->stages,
                        .lines = tile->lines,
                        .twist_loop = step->twist_loop,
                        .src = side_of(step, &step->src),
                        .dst = side_of(step, &step->dst)};
    for (int loop = 0; loop < TW_LOOPS; loop++)
        tiling.count[loop] = step->count[loop];
    for (int s = 0; s < TW_MAX_STAGES; s++)
        tiling.radix[s] = s < tile->stages ? tile->radix[s] : 1;
    tiling.dst.realign = realignment(&tiling, banks);
    for (int s = 0; s < tile->stages - 1; s++) {
        tiling.stage_roots[s] = (int)*roots;
        *roots += (int64_t)(tiling.radix[s] - 1) * tw_span(&tiling, s);
    }
    if (is_packed(&tiling)) {
        tiling.packing_roots = (int)*roots;
        *roots += tw_packing_roots_count(step->n);
    }
    if (step->twist) {
        tiling.twist_roots = (int)*roots;
        tiling.twist_bits = tw_split_roots_bits(step->twist);
        *roots += tw_split_roots_count(step->twist);
    }
    return tiling;
}

/* Returns the tile's slots. A lone stage goes from memory to memory, and needs none. */
static int64_t set_pitches(tw_tiling *tiling, int banks, bool exact)
{
    if (tiling->stages == 1 && !is_packed(tiling) && tiling->src.view.form != TW_FORM_HALF &&
        !tiling->src.resident && !tiling->dst.resident)
        return 0;
    if (tiling->src.across && tiling->dst.across && !is_packed(tiling))
        return pitch_across(tiling, banks);
    const int most = pitch_along(tiling, banks, is_packed(tiling));
    return exact ? narrow_gap(tiling, banks, is_packed(tiling)) : most;
}

/* The side of a step that faces the other step. */
static tw_side *inner_side(tw_gpu_config *config, int step)
{
    return step == 0 ? &config->tiling[0].dst : &config->tiling[1].src;
}

/* Points both steps at one plane of the ring, whose rows are aligned. */
static void point_at_ring(tw_gpu_config *config, int rows, int banks)
{
    const int64_t pitch = tw_round_up(config->tiling[!rows].count[0], banks);
    tw_view *along = &inner_side(config, rows)->view, *across = &inner_side(config, !rows)->view;
    *along = (tw_view){along->form, 1, {pitch}};
    *across = (tw_view){across->form, pitch, {1}};
    config->ring_pitch = pitch * config->tiling[rows].count[0];
}

static void lay_out_relay(const tw_target *target, const tw_pass *pass, int banks, bool exact,
                          tw_gpu_config *config)
{
    const tw_gpu_choice *choice = &config->choice;
    const int rows = tw_rows_step(pass);
    const int64_t tiles = tw_ceil_div(config->tiling[0].count[0], config->tiling[0].lines);
    config->slots = tw_max(set_pitches(&config->tiling[0], banks, exact),
                           set_pitches(&config->tiling[1], banks, exact));
    config->grid.threads += TW_WARP;

    /* A plane that nothing will overwrite should leave L2 as soon as it has been read. */
    if (!choice->ring && pass->step[1].src.buffer != pass->step[1].dst.buffer)
        config->tiling[1].src.hint = TW_HINT_ONCE;
    config->lead = tiles + choice->margin;
    config->counters = 2 + 2 * config->planes;
    config->grid.shared_bytes =
        RELAY_TASK_BYTES +
        (choice->shared_roots ? config->roots * tw_complex_size(target->type) : 0);
    config->grid.blocks = tw_min((int64_t)target->device->gpu.multiprocessors * choice->occupancy,
                                 config->planes * tiles);
    if (choice->ring) {
        point_at_ring(config, rows, banks);
        /* A plane's place is taken again only a margin after its last reader's ticket. */
        config->ring_planes =
            tw_min(tw_ceil_div(config->lead + choice->margin, tiles) + 1, config->planes);
    }
}

static tw_gpu_config lay_out(const tw_target *target, const tw_pass *pass,
                             const tw_gpu_choice *choice, bool exact)
{
    tw_gpu_config config = {.choice = *choice,
                            .grid = {.threads = choice->threads, .early = choice->early}};
    const int64_t size = tw_complex_size(target->type), lines = tw_step_lines(&pass->step[0]);
    const int steps = tw_pass_steps(pass), rows = tw_rows_step(pass);
    const int banks = LINE_BYTES / (int)size;
    if (choice->kernel == TW_GPU_MAP) {
        config.grid.blocks = tw_min(tw_ceil_div(lines * (pass->step[0].n + 1), choice->threads),
                                    (int64_t)target->device->gpu.multiprocessors *
                                        choice->occupancy * MAP_BLOCKS_PER_SLOT);
        return config;
    }
    for (int i = 0; i < steps; i++)
        config.tiling[i] = tiling_of(&pass->step[i], &choice->tile[i], banks, &config.roots);
    tw_tiling *first = &config.tiling[0], *last = &config.tiling[steps - 1];
    first->src.conjugated = last->dst.conjugated = pass->inverse;
    last->dst.scaled = pass->scale != 1;
    first->src.hint = choice->load;
    last->dst.hint = choice->store;
    config.planes = lines / first->count[0];

    if (choice->kernel == TW_GPU_LINES) {
        config.slots = set_pitches(first, banks, exact);
        config.grid.blocks = tw_ceil_div(lines, first->lines);
        const int run = first->n / first->radix[first->stages - 1];
        first->dst.kept = choice->kept / run * run;
    } else if (choice->kernel == TW_GPU_RESIDENT) {
        first->dst.resident = last->src.resident = true;
        config.slots = set_pitches(&config.tiling[rows], banks, exact);
        config.grid.blocks = config.planes;

    } else {
        lay_out_relay(target, pass, banks, exact, &config);
    }
    config.grid.shared_bytes += config.slots * size;
    return config;
}

tw_gpu_config tw_gpu_lay_out(const tw_target *target, const tw_pass *pass,
                             const tw_gpu_choice *choice)
{
    return lay_out(target, pass, choice, true);
}

tw_gpu_config tw_gpu_sketch(const tw_target *target, const tw_pass *pass,
                            const tw_gpu_choice *choice)
{
    return lay_out(target, pass, choice, false);
}
