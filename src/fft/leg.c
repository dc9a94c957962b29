/* Which of a leg's axes go in which pass.
 *
 * They go from the innermost outwards, except that a real result needs its own axis last. The two
 * innermost share a pass where the engine gains by it. The last pass before an exchange runs once
 * for each cell, and stores to the peers; where it cannot, it leaves that to a mover. */
#include <stdio.h>

#include "fft/planner.h"

typedef struct {
    tw_pass_list *list;
    tw_leg_task task;
    int axes[3], count;
    tw_box cells[TW_MAX_CELLS];
    int cell_count; /* 0 unless the last pass stores to peers */
    bool factored;  /* the last axis takes two passes for that */
} leg;

static int64_t element_size(const leg *self, const tw_holding *holding)
{
    return holding->real ? tw_real_size(self->list->target->type)
                         : tw_complex_size(self->list->target->type);
}

/* An even row of reals is transformed as a complex one of half the length. */
static void choose_real_forms(const leg *self, const tw_holding *reals, tw_step *step,
                              tw_view *real, tw_view *other)
{
    step->n = tw_box_extent(&reals->box, self->task.real_axis);
    if (!self->task.halves || step->n % 2 == 1) {
        real->form = TW_FORM_REAL;
        other->form = self->task.halves ? TW_FORM_HALF : TW_FORM_COMPLEX;
        return;
    }
    step->n /= 2;
    other->form = TW_FORM_PACKED;
    bool aligned = !reals->loose && real->step == 1;
    for (int loop = 0; loop < TW_LOOPS; loop++)
        aligned &= real->stride[loop] % 2 == 0;
    real->form = aligned ? TW_FORM_COMPLEX : TW_FORM_PAIRS;
    for (int loop = 0; aligned && loop < TW_LOOPS; loop++)
        real->stride[loop] /= 2;
}

static tw_place place_along(const tw_holding *holding, int axis)
{
    return (tw_place){holding->buffer,
                      holding->offset,
                      {TW_FORM_COMPLEX, tw_max(holding->box.stride[axis], 1), {0}}};
}

/* A step along `axis` over the lines of `src`, with loop 0 over `across`, if that is an axis, and
 * then the others from the innermost. */
static tw_step step_along(const leg *self, int axis, int across, const tw_holding *src,
                          const tw_holding *dst)
{
    tw_step step = {.n = tw_box_extent(&src->box, axis),
                    .src = place_along(src, axis),
                    .dst = place_along(dst, axis),
                    .twist = self->task.twist,
                    .twist_loop = self->task.twist ? TW_LOOPS - 1 : 0,
                    .twist_first = self->task.twist ? src->box.lower[1] : 0};
    int order[TW_MAX_NDIM + 1] = {[TW_MAX_NDIM] = across}, loop = 0;
    tw_box_order(&self->task.src.box, order);
    for (int i = TW_MAX_NDIM; i >= 0; i--) {
        const int d = order[i];
        if (d < 0 || d == axis ||
            (i < TW_MAX_NDIM && (d == across || tw_box_extent(&src->box, d) == 1)))
            continue;
        step.twist_loop = step.twist && d == 1 ? loop : step.twist_loop;
        step.count[loop] = tw_box_extent(&src->box, d);
        step.src.view.stride[loop] = src->box.stride[d];
        step.dst.view.stride[loop++] = dst->box.stride[d];
    }
    while (loop < TW_LOOPS)
        step.count[loop++] = 1;
    if (src->real)
        choose_real_forms(self, src, &step, &step.src.view, &step.dst.view);
    else if (dst->real)
        choose_real_forms(self, dst, &step, &step.dst.view, &step.src.view);
    return step;
}

/* The last step, over one cell. */
static tw_step step_of_cell(const leg *self, const tw_box *cell, tw_holding src)
{
    const int axis = self->axes[self->count - 1];
    src.offset += tw_box_offset(&src.box, cell->lower) * element_size(self, &src);
    for (int d = 0; d < TW_MAX_NDIM; d++) {
        src.box.lower[d] = cell->lower[d];
        src.box.upper[d] = d == axis ? src.box.upper[d] : cell->upper[d];
    }
    tw_holding dst = self->task.dst;
    dst.box = *cell;
    return step_along(self, axis, -1, &src, &dst);
}

/* The last step as two, through the resting place. */
static bool factor_last_step(const leg *self, const tw_holding *src, tw_step steps[2])
{
    const tw_leg_task *task = &self->task;
    const int axis = self->axes[self->count - 1];
    const tw_step step = step_along(self, axis, -1, src, &task->dst);
    return tw_factor_in_two(self->list->target, &step,
                            step_along(self, axis, -1, src, &task->rest).dst,
                            tw_exchange_grain(task->exchange, axis), steps);
}

static void make_last(leg *self, int i)
{
    const int axis = self->axes[i];
    for (; i < self->count - 1; i++)
        self->axes[i] = self->axes[i + 1];
    self->axes[i] = axis;
}

static void order_axes(leg *self)
{
    const tw_leg_task *task = &self->task;
    const bool real = task->src.real || task->dst.real;
    int order[TW_MAX_NDIM];
    tw_box_order(&task->src.box, order);
    if (task->src.real)
        self->axes[self->count++] = task->real_axis;
    for (int i = 0; i < TW_MAX_NDIM; i++) {
        const int axis = order[task->dst.real ? i : TW_MAX_NDIM - 1 - i];
        if (task->axes >> axis & 1 && !(real && axis == task->real_axis))
            self->axes[self->count++] = axis;
    }
    if (task->dst.real)
        self->axes[self->count++] = task->real_axis;
    /* The pass that changes the order of the axes should run along the new innermost. */
    for (int i = task->src.real; i < self->count && !task->dst.real; i++) {
        if (task->dst.box.stride[self->axes[i]] == 1 && task->rest.box.stride[self->axes[i]] != 1)
            make_last(self, i);
    }
}

/* Puts last the axis with the fewest cells, and keeps them if their stores can be a tile's. */
static void choose_cells(leg *self)
{
    const tw_leg_task *task = &self->task;
    const int last = self->count - 1,
              first = task->dst.real ? last : (int)tw_min(task->src.real, last);
    int best = last, fewest = 0;
    for (int i = last; i >= first; i--) {
        const int cells =
            tw_exchange_cells(task->exchange, &task->dst.box, self->axes[i], self->cells);
        if (cells > 0 && (fewest == 0 || cells < fewest)) {
            best = i;
            fewest = cells;
        }
    }
    make_last(self, best);
    self->cell_count =
        tw_exchange_cells(task->exchange, &task->dst.box, self->axes[last], self->cells);
    if (self->cell_count == 1)
        self->task.dst.box = self->cells[0];
    const tw_holding *src = last ? &task->rest : &task->src;
    bool direct = true;
    for (int i = 0; i < self->cell_count; i++)
        direct &= tw_step_is_direct(self->list->target, step_of_cell(self, &self->cells[i], *src));
    tw_step steps[2];
    self->factored = !direct && self->cell_count == 1 && factor_last_step(self, src, steps);
    self->cell_count = direct || self->factored ? self->cell_count : 0;
}

static void claim(leg *self, tw_holding *holding)
{
    if (holding->buffer != TW_BUFFER_NONE)
        return;
    holding->buffer = TW_BUFFER_WORK;
    holding->offset =
        tw_reserve_work(self->list, tw_ceil_div(tw_box_span(&holding->box), holding->real ? 2 : 1));
}

/* Makes the passes end in memory of their own: at rest, or as reals, in rows laid over that. */
static void end_at_rest(leg *self)
{
    tw_leg_task *task = &self->task;
    const int axis = task->real_axis;
    claim(self, &task->rest);
    tw_holding end = task->rest;
    if (task->dst.real) {
        end.real = true;
        end.box.upper[axis] = task->dst.box.upper[axis];
        for (int d = 0; d < TW_MAX_NDIM; d++)
            end.box.stride[d] *= d == axis ? 1 : 2;
        if (!task->halves || task->rest.box.stride[axis] != 1) {
            end = (tw_holding){.box = tw_box_packed(task->dst.box), .real = true};
            claim(self, &end);
        }
    }
    task->dst = end;
}

/* Completes the pass that was appended last, which ends the leg. */
static void finish_pass(leg *self, int cell)
{
    tw_pass *pass = &self->list->passes[self->list->count - 1];
    pass->scale = self->task.scale;
    pass->independent = cell > 0;
    pass->cell.axis = self->axes[self->count - 1];
    pass->cell.box = self->cells[cell];
}

/* Plans the axes i and i + 1 as one pass, if they are the leg's planes and that pays. */
static bool plan_planes(leg *self, int i, const tw_holding *src)
{
    const tw_target *target = self->list->target;
    tw_leg_task *task = &self->task;
    const bool ends_leg = i + 2 == self->count;
    if (self->count < 2 || i != (task->dst.real ? self->count - 2 : 0) ||
        (ends_leg && (self->cell_count > 1 || (task->clashes && i == 0))))
        return false;
    const int first = self->axes[i], second = self->axes[i + 1],
              rows = task->dst.real ? second : first;
    const tw_holding *dst = ends_leg ? &task->dst : &task->rest;
    if (src->box.stride[rows] != 1 || task->rest.box.stride[rows] != 1 ||
        dst->box.stride[rows] != 1 || tw_box_extent(&task->rest.box, rows) == 1)
        return false;
    if (!ends_leg)
        claim(self, &task->rest);
    const tw_pass pass = {.kind = TW_PASS_PLANES,
                          .step = {step_along(self, first, second, src, &task->rest),
                                   step_along(self, second, first, &task->rest, dst)}};
    if (!tw_step_is_direct(target, pass.step[0]) || !tw_step_is_direct(target, pass.step[1]) ||
        !target->engine->fuses(target, &pass))
        return false;
    snprintf(self->list->label, sizeof self->list->label, "axes %d and %d", first, second);
    tw_append_pass(self->list, pass);
    if (ends_leg)
        finish_pass(self, 0);
    return true;
}

static void plan_axis(leg *self, int i, const tw_holding *src)
{
    tw_leg_task *task = &self->task;
    const int axis = self->axes[i];
    snprintf(self->list->label, sizeof self->list->label,
             task->twist    ? "columns"
             : task->halves ? "axis %d"
                            : "rows",
             axis);
    if (task->weighs)
        tw_append_product(self->list, step_along(self, axis, -1, src, src), TW_FACTORS_WEIGHTS);
    if (i < self->count - 1) {
        claim(self, &task->rest);
        tw_plan_lines(self->list, step_along(self, axis, -1, src, &task->rest));
        return;
    }
    if (self->factored) {
        tw_step steps[2];
        claim(self, &task->rest);
        factor_last_step(self, src, steps);
        tw_plan_lines(self->list, steps[0]);
        tw_plan_lines(self->list, steps[1]);
        finish_pass(self, 0);
        return;
    }
    for (int cell = 0; cell < tw_max(self->cell_count, 1); cell++) {
        tw_plan_lines(self->list, self->cell_count ? step_of_cell(self, &self->cells[cell], *src)
                                                   : step_along(self, axis, -1, src, &task->dst));
        finish_pass(self, cell);
    }
}

tw_holding tw_plan_leg(tw_pass_list *list, const tw_leg_task *task)
{
    if (!task->axes)
        return task->src;
    leg self = {.list = list, .task = *task};
    order_axes(&self);
    if (task->exchange)
        choose_cells(&self);
    const bool leaves = task->exchange ? self.cell_count == 0 : task->clashes && self.count == 1;
    if (leaves)
        end_at_rest(&self);
    for (int i = 0; i < self.count; i++) {
        const tw_holding *src = i == 0 ? &self.task.src : &self.task.rest;
        if (plan_planes(&self, i, src))
            i++;
        else
            plan_axis(&self, i, src);
    }
    return leaves ? self.task.dst : (tw_holding){.buffer = TW_BUFFER_NONE};
}
