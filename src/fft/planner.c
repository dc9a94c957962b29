/* Between which buffers each leg of a rank runs.
 *
 * The first reads the caller's source, and the others what the peers have stored in this rank's
 * scratch. The last writes the caller's destination, and the others the peers' scratch. Between its
 * passes a leg's data rests in memory that it may write anyway, if there is any. */
#include "fft/planner.h"

#include <string.h>

typedef struct {
    const tw_problem *problem;
    const tw_journey *journey;
    const tw_target *target;
    int rank;
    bool inverse, folded;
} traveller;

static bool is_real(const traveller *self, const tw_layout *layout)
{
    return layout->array.element_size == tw_real_size(self->problem->type);
}

static tw_holding in_buffer(const traveller *self, tw_buffer buffer, const tw_layout *layout)
{
    const bool real = is_real(self, layout);
    const bool loose =
        real && tw_problem_is_loose(self->problem) && tw_device_is_gpu(self->target->device);
    return (tw_holding){buffer, 0, layout->boxes[self->rank], real, loose};
}

static tw_holding source_at(const traveller *self, int stop)
{
    const tw_layout *layout = self->journey->stops[stop].from;
    if (stop == 0)
        return in_buffer(self, self->problem->in_place ? TW_BUFFER_TO : TW_BUFFER_FROM, layout);
    const tw_exchange *exchange = &self->journey->exchanges[stop - 1];
    return (tw_holding){TW_BUFFER_WINDOW, tw_exchange_start(exchange, self->rank),
                        tw_exchange_box(exchange, self->rank), is_real(self, layout), false};
}

static tw_holding destination_at(const traveller *self, int stop, int real_axis)
{
    const tw_layout *layout = self->journey->stops[stop].to;
    if (stop == self->journey->count - 1)
        return in_buffer(self, TW_BUFFER_TO, layout);
    const tw_exchange *exchange = &self->journey->exchanges[stop];
    tw_holding peers = {TW_BUFFER_PEERS, 0, layout->boxes[self->rank], is_real(self, layout),
                        false};
    /* Each cell will have strides of its own, in this order. */
    const tw_box any = tw_exchange_box(exchange, exchange->to->pieces->rank);
    memcpy(peers.box.stride, any.stride, sizeof any.stride);
    peers.loose = peers.real && tw_exchange_grain(exchange, real_axis) % 2 == 1;
    return peers;
}

/* The leg's complex points in the memory of a holding, each line where it is there. */
static bool overlay(const traveller *self, const tw_leg_task *task, tw_holding holding,
                    tw_holding *result)
{
    *result = (tw_holding){holding.buffer, holding.offset, holding.box, false, false};
    if (!holding.real)
        return true;
    return task->halves && tw_half_spectra_in_place(&holding.box, task->real_axis, &result->box) &&
           (holding.buffer == TW_BUFFER_WINDOW ||
            tw_box_span(&result->box) * tw_complex_size(self->problem->type) <=
                self->problem->parts[self->rank].input_bytes);
}

static bool lie_alike(const traveller *self, const tw_leg_task *task)
{
    tw_holding src, dst;
    bool alike = overlay(self, task, task->src, &src) && overlay(self, task, task->dst, &dst);
    for (int d = 0; alike && d < TW_MAX_NDIM; d++)
        alike = tw_box_extent(&src.box, d) == 1 || src.box.stride[d] == dst.box.stride[d];
    return alike;
}

/* Whether the caller's destination has room for some bytes that are all its own points'. */
static bool has_room(const traveller *self, int64_t bytes)
{
    const tw_layout *side = &self->problem->sides[self->inverse ? TW_INPUT : TW_OUTPUT];
    const tw_holding to = in_buffer(self, TW_BUFFER_TO, side);
    return !to.loose && bytes <= side->bytes[self->rank] &&
           tw_box_span(&to.box) == tw_box_points(to.box);
}

static bool share_innermost(const tw_box *a, const tw_box *b)
{
    bool share = false;
    for (int d = 0; d < TW_MAX_NDIM; d++)
        share |= a->stride[d] == 1 && b->stride[d] == 1;
    return share;
}

static tw_holding resting_place(const traveller *self, const tw_leg_task *task, int stop)
{
    const bool in_place = self->problem->in_place, ends = !task->exchange;
    tw_holding rest;
    if (ends && !task->clashes && (stop == 0 || share_innermost(&task->src.box, &task->dst.box)) &&
        (in_place || !task->dst.real) && overlay(self, task, task->dst, &rest))
        return rest;
    if ((stop > 0 || (in_place && !ends)) && overlay(self, task, task->src, &rest))
        return rest;
    rest = (tw_holding){.box = task->src.real ? task->dst.box : task->src.box};
    for (int d = 0; d < TW_MAX_NDIM; d++)
        rest.box.stride[d] = task->src.box.stride[d];
    rest.box = tw_box_packed(rest.box);
    const int64_t bytes = tw_box_points(rest.box) * tw_complex_size(self->problem->type);
    if (!ends && (stop > 0 || !in_place) && has_room(self, bytes))
        rest.buffer = TW_BUFFER_TO;
    return rest;
}

static tw_leg_task task_at(const traveller *self, int stop)
{
    const tw_problem *problem = self->problem;
    const tw_journey *journey = self->journey;
    const unsigned axes = journey->stops[stop].axes;
    const int real_axis = self->folded ? self->inverse : problem->ndim - 1;
    tw_leg_task task = {.src = source_at(self, stop),
                        .dst = destination_at(self, stop, real_axis),
                        .exchange = stop < journey->count - 1 ? &journey->exchanges[stop] : NULL,
                        .axes = axes,
                        .real_axis = real_axis,
                        .halves = !self->folded,
                        .scale = tw_problem_scale(problem, self->inverse)};
    for (int later = stop + 1; later < journey->count; later++)
        task.scale = journey->stops[later].axes ? 1 : task.scale;
    if (self->folded && axes == 1) {
        task.twist = problem->shape[0];
        task.weighs = problem->real && self->inverse;
    }
    task.clashes = journey->count == 1 && problem->in_place && !lie_alike(self, &task);
    task.rest = resting_place(self, &task, stop);
    return task;
}

void tw_plan_passes(const tw_itinerary *itinerary, const tw_target *target, int rank, bool inverse,
                    tw_pass_list *list)
{
    const traveller self = {
        itinerary->problem, &itinerary->journeys[inverse], target, rank, inverse,
        itinerary->folded};
    list->target = target;
    list->inverse = inverse;
    list->count = 0;
    list->work_bytes = 0;
    for (int stop = 0; stop < self.journey->count; stop++) {
        tw_leg *leg = &list->legs[stop];
        *leg = (tw_leg){.first = list->count};
        if (tw_box_points(self.journey->stops[stop].from->boxes[rank]) > 0) {
            const tw_leg_task task = task_at(&self, stop);
            list->work_in_use = 0;
            leg->left = tw_plan_leg(list, &task);
        }
        leg->end = list->count;
    }
}
