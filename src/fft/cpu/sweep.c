/* Plans a sweep and makes its tables.
 *
 * The kernels only transform forwards. An inverse transform is the forward one of the points in
 * reverse order, which costs nothing since a table places them anyway. The scale is folded into
 * the roots of the last stage. */
#include "fft/cpu/sweep.h"

#include "core/size.h"
#include "fft/roots.h"

enum { TABLE_ALIGNMENT = 64 };

static void choose_stages(tw_cpu_sweep *sweep)
{
    const int64_t n = sweep->step.n;
    sweep->stages = 0;
    for (int64_t span = 1; span < n || sweep->stages < 2;) {
        int radix = TW_CPU_MAX_RADIX;
        while (n / span % radix != 0)
            radix--;
        sweep->stage[sweep->stages++] = (tw_cpu_stage){radix, span, n / span / radix, NULL};
        span *= radix;
    }
}

static bool is_across(const tw_cpu_sweep *sweep, const tw_view *view)
{
    return view->form == TW_FORM_COMPLEX && view->stride[0] == 1 &&
           sweep->step.count[0] >= sweep->kernels->lanes;
}

void tw_cpu_sweep_plan(tw_cpu_sweep *sweep)
{
    const tw_step *step = &sweep->step;
    const int lanes = sweep->kernels->lanes;
    choose_stages(sweep);
    sweep->reads_panels = is_across(sweep, &step->src.view);
    sweep->writes_panels = is_across(sweep, &step->dst.view) && !step->twist;
    const bool across = sweep->reads_panels || sweep->writes_panels;
    sweep->run = across ? step->count[0] : tw_step_lines(step);
    sweep->width = across ? 4 * lanes : lanes;
    sweep->panels_per_run = tw_max(1, tw_ceil_div(sweep->run - lanes + 1, sweep->width));
    sweep->panels = sweep->run ? tw_step_lines(step) / sweep->run * sweep->panels_per_run : 0;
    sweep->tile_bytes = (step->n + 1) * 2 * sweep->kernels->vector_bytes;
    sweep->work_bytes = (sweep->width / lanes + 1) * sweep->tile_bytes;
}

static int32_t slot_of(const tw_cpu_sweep *sweep, int64_t k)
{
    const int64_t n = sweep->step.n;
    if (k == n)
        return (int32_t)n;
    int64_t slot = 0, rest = sweep->inverse ? (n - k) % n : k;
    for (int s = sweep->stages - 1; s >= 0; s--) {
        slot += rest % sweep->stage[s].radix * sweep->stage[s].span;
        rest /= sweep->stage[s].radix;
    }
    return (int32_t)slot;
}

static void multiply(tw_type type, void *table, int64_t index, double factor)
{
    if (type == TW_F32)
        ((float *)table)[index] = (float)(((float *)table)[index] * factor);
    else
        ((double *)table)[index] *= factor;
}

static void fill_stage_roots(tw_type type, const tw_cpu_stage *stage, double scale, void *roots)
{
    const int64_t length = stage->radix * stage->span;
    for (int64_t i = 0; i < length; i++) {
        tw_root_set(type, roots, i, i / stage->radix * (i % stage->radix), length);
        multiply(type, roots, 2 * i, scale);
        multiply(type, roots, 2 * i + 1, scale);
    }
}

typedef struct {
    char *memory;
    int64_t bytes;
} arena;

static void *take(arena *from, int64_t bytes)
{
    void *table = from->memory ? from->memory + from->bytes : NULL;
    from->bytes += tw_round_up(bytes, TABLE_ALIGNMENT);
    return table;
}

int64_t tw_cpu_sweep_tables(tw_cpu_sweep *sweep, char *memory)
{
    const tw_step *step = &sweep->step;
    const tw_view *src = &step->src.view, *dst = &step->dst.view;
    const tw_type type = sweep->type;
    const int64_t n = step->n, root = tw_complex_size(type);
    arena tables = {memory, 0};

    int32_t *slot = take(&tables, (n + 1) * (int64_t)sizeof *slot);
    tw_cpu_address *from = take(&tables, (n + 1) * (int64_t)sizeof *from);
    tw_cpu_address *to = take(&tables, (n + 1) * (int64_t)sizeof *to);
    for (int64_t k = 0; memory && k <= n; k++) {
        slot[k] = slot_of(sweep, k);
        from[sweep->reads_panels ? slot[k] : k] =
            k * src->step * tw_cpu_element_bytes(type, src->form);
        to[k] = k * dst->step * tw_cpu_element_bytes(type, dst->form);
    }
    sweep->slot = slot;
    sweep->src_points = from;
    sweep->dst_points = to;

    const double scale = dst->form == TW_FORM_PACKED ? sweep->scale / 2 : sweep->scale;
    for (int s = 1; s < sweep->stages; s++) {
        tw_cpu_stage *stage = &sweep->stage[s];
        void *roots = take(&tables, stage->radix * stage->span * root);
        if (memory)
            fill_stage_roots(type, stage, s == sweep->stages - 1 ? scale : 1, roots);
        stage->roots = roots;
    }
    if (src->form == TW_FORM_PACKED || dst->form == TW_FORM_PACKED) {
        void *roots = take(&tables, tw_packing_roots_count(n) * root);
        if (memory)
            tw_packing_roots(type, n, roots);
        sweep->packing_roots = roots;
    }
    if (step->twist) {
        const int64_t count = tw_split_roots_count(step->twist);
        void *roots = take(&tables, count * root);
        if (memory)
            tw_split_roots(type, step->twist, roots);
        for (int64_t i = 0; memory && sweep->inverse && i < count; i++)
            multiply(type, roots, 2 * i + 1, -1);
        sweep->twist_roots = roots;
    }
    return tables.bytes;
}
