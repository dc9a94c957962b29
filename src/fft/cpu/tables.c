/* Makes a sweep's tables.
 *
 * The kernels only transform forwards, and never scale; the tables do both at no cost. An inverse
 * butterfly is the forward one with conjugate twiddles and with its inputs in reverse order. The
 * scale is folded into the twiddles of the last stage. */
#include "fft/cpu/sweep.h"
#include "fft/roots.h"

/* Hands out the parts of one allocation or, without memory, only measures them. */
typedef struct {
    char *memory;
    int64_t bytes;
} arena;

static void *take(arena *tables, int64_t count, int64_t size)
{
    void *table = tables->memory ? tables->memory + tables->bytes : NULL;
    tables->bytes += tw_round_up(count * size, TW_CPU_CACHE_LINE);
    return table;
}

/* The place of a butterfly's input j, and equally the input at place j. */
static int64_t place_of(const tw_cpu_sweep *sweep, const tw_cpu_stage *stage, int64_t j)
{
    return (sweep->inverse ? stage->radix - j % stage->radix : j) % stage->radix;
}

/* Scales an entry of a table of roots, and conjugates it for an inverse transform. */
static void adjust_root(const tw_cpu_sweep *sweep, void *table, int64_t index, double scale)
{
    const double factor[2] = {scale, sweep->inverse ? -scale : scale};
    for (int64_t i = 2 * index; i < 2 * index + 2; i++) {
        if (sweep->type == TW_F32)
            ((float *)table)[i] = (float)(((float *)table)[i] * factor[i % 2]);
        else
            ((double *)table)[i] *= factor[i % 2];
    }
}

static void make_slots(tw_cpu_sweep *sweep, arena *tables)
{
    const int64_t n = sweep->step.n;
    int32_t *slot = take(tables, n + 1, sizeof *slot);
    if (!slot)
        return;
    for (int64_t k = 0; k < n; k++) {
        int64_t at = 0, digits = k;
        for (int s = sweep->stages - 1; s >= 0; s--) {
            at += place_of(sweep, &sweep->stage[s], digits) * sweep->stage[s].span;
            digits /= sweep->stage[s].radix;
        }
        slot[k] = (int32_t)at;
    }
    slot[n] = (int32_t)n;
    sweep->src.format.slot = sweep->stage[0].slot = slot;
}

int64_t tw_cpu_sweep_output(const tw_cpu_sweep *sweep, int64_t i)
{
    const tw_cpu_stage *last = &sweep->stage[sweep->stages - 1];
    return sweep->dst.access == TW_CPU_TILE ? i : i / last->radix + i % last->radix * last->span;
}

static void make_points(tw_cpu_sweep *sweep, arena *tables)
{
    const int64_t reads = tw_form_elements(sweep->src.format.form, sweep->step.n);
    const int64_t writes = tw_form_elements(sweep->dst.format.form, sweep->step.n);
    tw_cpu_address *from = take(tables, reads, sizeof *from);
    tw_cpu_address *to = take(tables, writes, sizeof *to);
    for (int64_t k = 0; from && k < reads; k++)
        from[k] = k * sweep->src.step_bytes;
    for (int64_t i = 0; to && i < writes; i++)
        to[i] = tw_cpu_sweep_output(sweep, i) * sweep->dst.step_bytes;
    sweep->src.points = from;
    sweep->dst.points = to;

    tw_cpu_stage *first = sweep->stage;
    for (int j = 0; j < first->radix; j++)
        first->input[j] = place_of(sweep, first, j) * first->blocks * sweep->src.step_bytes;
}

static void make_later_stage(tw_cpu_sweep *sweep, tw_cpu_stage *stage, double scale, arena *tables)
{
    const int64_t root_bytes = tw_complex_size(sweep->type), length = stage->radix * stage->span;
    for (int j = 0; j < stage->radix; j++)
        stage->input[j] = j * stage->span * sweep->kernels->lanes * root_bytes;
    void *roots = take(tables, length, root_bytes);
    for (int64_t i = 0; roots && i < length; i++) {
        tw_root_set(sweep->type, roots, i, i / stage->radix * place_of(sweep, stage, i), length);
        adjust_root(sweep, roots, i, scale);
    }
    stage->roots = roots;
}

static void make_packing(tw_cpu_sweep *sweep, arena *tables)
{
    const int64_t n = sweep->step.n, count = tw_packing_roots_count(n) + 1;
    void *roots = take(tables, count, tw_complex_size(sweep->type));
    for (int64_t k = 0; roots && k < count; k++)
        tw_root_set(sweep->type, roots, k, k, 2 * n);
    sweep->src.format.packing_roots = sweep->dst.format.packing_roots = roots;
}

static void make_twist(tw_cpu_sweep *sweep, arena *tables)
{
    const tw_step *step = &sweep->step;
    const int64_t lanes = sweep->kernels->lanes, count = tw_split_roots_count(step->twist);
    void *roots = take(tables, count, tw_complex_size(sweep->type));
    void *spread = take(tables, step->n * lanes, tw_complex_size(sweep->type));
    if (!tables->memory)
        return;
    tw_split_roots(sweep->type, step->twist, roots);
    for (int64_t i = 0; i < count; i++)
        adjust_root(sweep, roots, i, 1);
    for (int64_t i = 0; i < step->n * lanes; i++) {
        const int64_t distance = step->twist_loop == 0 ? i % lanes : 0;
        tw_root_set(sweep->type, spread, i, i / lanes * distance, step->twist);
        adjust_root(sweep, spread, i, 1);
    }
    sweep->twist = (tw_cpu_twist){.n = step->n,
                                  .roots = roots,
                                  .root_bits = tw_split_roots_bits(step->twist),
                                  .spread = spread};
}

int64_t tw_cpu_sweep_tables(tw_cpu_sweep *sweep, char *memory)
{
    arena tables = {memory, 0};
    const bool unpacks = sweep->dst.format.form == TW_FORM_PACKED;
    const double scale = unpacks ? sweep->scale / 2 : sweep->scale;
    make_slots(sweep, &tables);
    make_points(sweep, &tables);
    for (int s = 1; s < sweep->stages; s++)
        make_later_stage(sweep, &sweep->stage[s], s == sweep->stages - 1 ? scale : 1, &tables);
    if (unpacks || sweep->src.format.form == TW_FORM_PACKED)
        make_packing(sweep, &tables);
    if (sweep->step.twist)
        make_twist(sweep, &tables);
    return tables.bytes;
}
