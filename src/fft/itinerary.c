#include "fft/itinerary.h"

#include <string.h>

#include "core/size.h"

/* A shorter line is quicker on one rank. Longer columns make a poor tile. */
enum { SHORTEST_FOLDED = 4096, LONGEST_COLUMN = 1024, ROWS_PER_RANK = 4 };

enum { INNER = TW_MAX_NDIM - 1 };

static tw_layout *new_layout(tw_itinerary *self)
{
    return &self->layouts[self->layout_count++];
}

static tw_status restate(tw_itinerary *self, const tw_layout *layout, const tw_array *array,
                         const tw_layout **result)
{
    tw_layout *made = new_layout(self);
    *result = made;
    return tw_layout_restate(layout, array, made);
}

static tw_status visit_stops(tw_itinerary *self, const tw_stop_list *list)
{
    const tw_problem *problem = self->problem;
    const tw_array reals = tw_problem_array(problem, true),
                   complexes = tw_problem_array(problem, false);
    tw_journey *forward = &self->journeys[0], *inverse = &self->journeys[1];
    forward->count = inverse->count = list->count;
    for (int i = 0; i < list->count; i++) {
        const tw_layout *layout = &problem->sides[i == 0 ? TW_INPUT : TW_OUTPUT];
        if (i > 0 && i < list->count - 1) {
            tw_layout *made = new_layout(self);
            TW_TRY(tw_lay_out_stop(&complexes, list->kinds[i], forward->stops[i - 1].to, made));
            layout = made;
        }
        tw_stop stop = {layout, list->count == 1 ? &problem->sides[TW_OUTPUT] : layout,
                        list->axes[i]};
        if (problem->real && list->count > 1 && stop.axes >> (problem->ndim - 1))
            TW_TRY(i == 0 ? restate(self, layout, &complexes, &stop.to)
                          : restate(self, layout, &reals, &stop.from));
        forward->stops[i] = stop;
        inverse->stops[list->count - 1 - i] = (tw_stop){stop.to, stop.from, stop.axes};
    }
    return TW_OK;
}

/* The length of a folded line's columns, or 1 if it is better left whole. */
static int64_t choose_fold(const tw_problem *problem, const tw_stop_list *list)
{
    const int64_t n = problem->shape[0];
    if (problem->ndim > 1 || list->count < 3 || list->kinds[1].slab || n < SHORTEST_FOLDED)
        return 1;
    const int64_t enough = (int64_t)ROWS_PER_RANK * problem->ranks;
    int64_t best = 1;
    for (int64_t rows = 2; rows * rows <= n && (rows <= LONGEST_COLUMN || best < enough); rows++)
        best = n % rows == 0 ? rows : best;
    return best;
}

static tw_status fold_side(tw_itinerary *self, int side, tw_array plane, int slow, tw_stop *stop)
{
    const tw_layout *line = &self->problem->sides[side];
    tw_layout *made = new_layout(self);
    plane.element_size = line->array.element_size;
    *stop = (tw_stop){made, made, 0};
    return tw_layout_fold(line, &plane, slow, made);
}

/* A real line is transformed as a complex one, of which half the spectrum has no owner. */
static tw_status visit_fold(tw_itinerary *self, int64_t rows)
{
    const tw_problem *problem = self->problem;
    tw_array plane = tw_problem_array(problem, false);
    plane.shape[0] = rows;
    plane.shape[1] = problem->shape[0] / rows;
    self->folded = true;
    for (int axis = 0; axis < 2; axis++) {
        tw_layout *made = new_layout(self);
        TW_TRY(tw_lay_out_stop(&plane, (tw_stop_kind){true, 1 - axis}, problem->sides, made));
        self->journeys[0].stops[1 + axis] = self->journeys[1].stops[1 + axis] =
            (tw_stop){made, made, 1u << axis};
    }
    for (int inverse = 0; inverse < 2; inverse++) {
        tw_journey *journey = &self->journeys[inverse];
        journey->count = 4;
        TW_TRY(fold_side(self, inverse, plane, 0, &journey->stops[0]));
        TW_TRY(fold_side(self, !inverse, plane, 1, &journey->stops[3]));
    }
    if (!problem->real)
        return TW_OK;
    tw_stop *columns = &self->journeys[0].stops[1], *last = &self->journeys[1].stops[2];
    plane.element_size /= 2;
    TW_TRY(restate(self, columns->to, &plane, &columns->from));
    return restate(self, last->from, &plane, &last->to);
}

/* The order of the axes in a layout's largest box. One of length 1 counts as outermost. */
static void order_of(const tw_layout *layout, int order[TW_MAX_NDIM])
{
    tw_box box = layout->boxes[0];
    for (int rank = 1; rank < layout->ranks; rank++)
        box = tw_box_points(layout->boxes[rank]) > tw_box_points(box) ? layout->boxes[rank] : box;
    for (int d = 0; d < TW_MAX_NDIM; d++)
        box.stride[d] = box.stride[d] ? box.stride[d] : INT64_MAX;
    tw_box_order(&box, order);
}

static void move_axis(int order[TW_MAX_NDIM], int axis, int place)
{
    int at = 0;
    while (order[at] != axis)
        at++;
    for (const int way = place > at ? 1 : -1; at != place; at += way)
        order[at] = order[at + way];
    order[place] = axis;
}

/* Changes the order of the axes for the scratch that a stop fills. A pass transposes at no cost
 * along the old or the new innermost axis. So the source's stays that until the destination's is
 * transformed, but half spectra are best stored in rows. A lone pass across rows that it stores
 * whole puts its own axis outermost, so that its stores run on from one row to the next. */
static void reorder(const tw_itinerary *self, const tw_stop *sender, const int last[TW_MAX_NDIM],
                    int order[TW_MAX_NDIM])
{
    const unsigned axes = sender->axes, gathered = sender->to->cut & ~sender[1].from->cut;
    if (axes >> last[INNER] & 1 && order[INNER] != last[INNER])
        memcpy(order, last, TW_MAX_NDIM * sizeof *order);
    else if (!self->folded && sender->from->array.element_size < sender->to->array.element_size)
        move_axis(order, self->problem->ndim - 1, INNER);
    if (__builtin_popcount(axes) == 1 && !((axes | gathered) >> order[INNER] & 1))
        move_axis(order, __builtin_ctz(axes), 0);
}

/* Exchanges take turns between two parts of scratch. */
static void lay_out_exchanges(const tw_itinerary *self, tw_journey *journey)
{
    const tw_problem *problem = self->problem;
    int order[TW_MAX_NDIM], last[TW_MAX_NDIM];
    order_of(journey->stops[0].from, order);
    order_of(journey->stops[journey->count - 1].to, last);
    for (int i = 0; i < journey->count - 1; i++) {
        const tw_stop *sender = &journey->stops[i], *receiver = sender + 1;
        reorder(self, sender, last, order);
        const bool real = receiver->from->array.element_size == tw_real_size(problem->type);
        const bool halves =
            real && receiver->axes && !self->folded && order[INNER] == problem->ndim - 1;
        tw_exchange *exchange = &journey->exchanges[i];
        *exchange = (tw_exchange){.from = sender->to,
                                  .to = receiver->from,
                                  .axes = sender->axes,
                                  .least_row = halves ? 2 * problem->spectrum[order[INNER]] : 0,
                                  .row_multiple = real ? 2 : 1};
        memcpy(exchange->order, order, sizeof order);
        for (int even = 0; i % 2 == 1 && even < journey->count - 1; even += 2)
            exchange->below[even / 2] = &journey->exchanges[even];
        tw_exchange_lay_out(exchange);
    }
}

tw_status tw_itinerary_create(const tw_problem *problem, tw_itinerary *itinerary)
{
    *itinerary = (tw_itinerary){.problem = problem};
    const tw_stop_list list = tw_choose_stops(problem);
    const int64_t rows = choose_fold(problem, &list);
    TW_TRY(rows > 1 ? visit_fold(itinerary, rows) : visit_stops(itinerary, &list));
    lay_out_exchanges(itinerary, &itinerary->journeys[0]);
    lay_out_exchanges(itinerary, &itinerary->journeys[1]);
    return TW_OK;
}

void tw_itinerary_destroy(tw_itinerary *itinerary)
{
    for (int i = 0; i < itinerary->layout_count; i++)
        tw_layout_destroy(&itinerary->layouts[i]);
}

int64_t tw_itinerary_bytes(const tw_itinerary *itinerary, int rank)
{
    int64_t bytes = 0;
    for (const tw_journey *journey = itinerary->journeys; journey < itinerary->journeys + 2;
         journey++) {
        for (int i = 0; i < journey->count - 1; i++)
            bytes = tw_max(bytes, tw_exchange_end(&journey->exchanges[i], rank));
    }
    return bytes;
}

bool tw_itinerary_are_alike(const tw_itinerary *itinerary, int a, int b)
{
    const tw_journey *journey = itinerary->journeys;
    for (const tw_stop *stop = journey->stops; stop < journey->stops + journey->count; stop++) {
        if (!tw_box_same_size(&stop->to->boxes[a], &stop->to->boxes[b]))
            return false;
    }
    for (const tw_layout *side = itinerary->problem->sides; side < itinerary->problem->sides + 2;
         side++) {
        if (memcmp(side->boxes[a].stride, side->boxes[b].stride, sizeof side->boxes->stride) != 0)
            return false;
    }
    return true;
}
