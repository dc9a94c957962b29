/* Runs a sweep, one panel at a time. A panel is read whole before any of it is written, so its
 * tiles may overlap even in place. */
#include "core/size.h"
#include "fft/cpu/sweep.h"
#include "fft/roots.h"

static tw_cpu_address line_offset(const tw_cpu_sweep *sweep, const tw_view *view, int64_t line)
{
    int64_t offset = 0;
    for (int loop = 0; line > 0; loop++) {
        offset += line % sweep->step.count[loop] * view->stride[loop];
        line /= sweep->step.count[loop];
    }
    return offset * tw_cpu_element_bytes(sweep->type, view->form);
}

static void run_panel(const tw_cpu_sweep *sweep, const tw_cpu_buffers *buffers, int64_t first,
                      int64_t lines)
{
    const tw_cpu_kernels *kernels = sweep->kernels;
    const tw_step *step = &sweep->step;
    const tw_view *src = &step->src.view, *dst = &step->dst.view;
    const tw_cpu_stage *head = sweep->stage, *tail = head + sweep->stages - 1;
    const tw_cpu_address *dst_points = buffers->peers ? buffers->peers : sweep->dst_points;
    const int lanes = kernels->lanes;
    if (sweep->reads_panels) {
        const tw_cpu_panel panel = {buffers->src + line_offset(sweep, src, first),
                                    sweep->src_points, lines, buffers->work, sweep->tile_bytes};
        kernels->radix[head->radix].read(head, &panel);
    }
    int64_t line[TW_CPU_MAX_LANES];
    for (int64_t at = 0; at < lines && !sweep->reads_panels; at += lanes) {
        char *tile = buffers->work + at / lanes * sweep->tile_bytes;
        tw_cpu_lines from = {{0},     sweep->src_points, src->step == 1,      src->form,
                             step->n, sweep->slot,       sweep->packing_roots};
        for (int i = 0; i < lanes; i++)
            from.line[i] =
                buffers->src +
                line_offset(sweep, src,
                            first + tw_min(tw_max(0, tw_min(at, lines - lanes)) + i, lines - 1));
        kernels->load(&from, tile);
        kernels->radix[head->radix].first(head, tile);
    }
    for (int64_t at = 0; at < lines; at += lanes) {
        char *tile = buffers->work + at / lanes * sweep->tile_bytes;
        for (const tw_cpu_stage *stage = head + 1; stage <= tail - sweep->writes_panels; stage++)
            kernels->radix[stage->radix].later(stage, tile);
        if (sweep->writes_panels)
            continue;
        for (int i = 0; i < lanes; i++)
            line[i] = first + tw_min(tw_max(0, tw_min(at, lines - lanes)) + i, lines - 1);
        if (step->twist) {
            tw_cpu_twist twist = {
                step->n, {0}, sweep->twist_roots, tw_split_roots_bits(step->twist)};
            int64_t inner = 1;
            for (int loop = 0; loop < step->twist_loop; loop++)
                inner *= step->count[loop];
            for (int i = 0; i < lanes; i++)
                twist.index[i] = line[i] / inner % step->count[step->twist_loop];
            kernels->twist(&twist, tile);
        }
        tw_cpu_lines to = {
            {0},         dst_points,          dst->step == 1 && !buffers->peers, dst->form, step->n,
            sweep->slot, sweep->packing_roots};
        for (int i = 0; i < lanes; i++)
            to.line[i] = buffers->dst + line_offset(sweep, dst, line[i]);
        kernels->store(&to, tile);
    }
    if (sweep->writes_panels) {
        const tw_cpu_panel panel = {buffers->dst + line_offset(sweep, dst, first), dst_points,
                                    lines, buffers->work, sweep->tile_bytes};
        kernels->radix[tail->radix].write(tail, &panel);
    }
}

void tw_cpu_sweep_run(const tw_cpu_sweep *sweep, const tw_cpu_buffers *buffers, int64_t begin,
                      int64_t end)
{
    for (int64_t panel = begin; panel < end; panel++) {
        const int64_t index = panel % sweep->panels_per_run, start = index * sweep->width;
        const int64_t lines = index + 1 < sweep->panels_per_run ? sweep->width : sweep->run - start;
        run_panel(sweep, buffers, panel / sweep->panels_per_run * sweep->run + start, lines);
    }
}
