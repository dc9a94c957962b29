/* Which axes go in which pass, and between which buffers.
 *
 * One rank transforms every axis in one *leg*. A team has a leg on each side of its exchange: the
 * first ends by storing into the peers' windows, and the second starts from this rank's own. Within
 * a leg the axes go from last to first, except that a real result needs its own axis last. The two
 * innermost share a pass where the engine gains by it. */
#include "fft/planner.h"

#include <stdio.h>

enum { BATCH = 3, DIMS }; /* the batch is a fourth dimension here */

typedef struct {
    tw_buffer buffer;
    int64_t offset;
    bool real;
    int64_t stride[DIMS];
} array;

typedef struct {
    const tw_problem *problem;
    tw_pass_list *list;
    int64_t count[DIMS]; /* of the complex points that this rank holds */
    array src, dst;
    int64_t to_bytes; /* the size of the caller's destination */
    int axes[3], axis_count;
} leg;

/* A step along `axis`, with loop 0 over `across`, if that is a dimension, and then the others. */
static tw_step step_along(const leg *part, int axis, int across, const array *src, const array *dst)
{
    tw_step step = {.n = part->count[axis],
                    .src = {src->buffer, src->offset, {TW_FORM_COMPLEX, src->stride[axis], {0}}},
                    .dst = {dst->buffer, dst->offset, {TW_FORM_COMPLEX, dst->stride[axis], {0}}}};
    const int order[] = {across, 2, 1, 0, BATCH};
    int loop = 0;
    for (int i = 0; i < TW_LENGTH(order); i++) {
        const int d = order[i];
        if (d < 0 || d == axis || (i > 0 && (d == across || part->count[d] == 1)))
            continue;
        step.count[loop] = part->count[d];
        step.src.view.stride[loop] = src->stride[d];
        step.dst.view.stride[loop++] = dst->stride[d];
    }
    while (loop < TW_LOOPS)
        step.count[loop++] = 1;
    if (!src->real && !dst->real)
        return step;

    tw_view *reals = src->real ? &step.src.view : &step.dst.view;
    tw_view *half = src->real ? &step.dst.view : &step.src.view;
    const int64_t n = part->problem->shape[axis];
    const bool even = n % 2 == 0;
    step.n = even ? n / 2 : n;
    half->form = even ? TW_FORM_PACKED : TW_FORM_HALF;
    reals->form = even ? TW_FORM_COMPLEX : TW_FORM_REAL;
    for (loop = 0; even && loop < TW_LOOPS; loop++)
        reals->stride[loop] /= 2;
    return step;
}

static int64_t points(const leg *part)
{
    return part->count[0] * part->count[1] * part->count[2] * part->count[BATCH];
}

/* Where the data stays between the steps of a leg. Its buffer is TW_BUFFER_NONE if that would take
 * work memory, which a leg of one pass never needs. */
static array resting_place(const leg *part)
{
    const int64_t *count = part->count;
    const int64_t bytes = points(part) * tw_complex_size(part->problem->type);
    array dense = {.stride = {count[1] * count[2], count[2], 1, count[0] * count[1] * count[2]}};
    if (part->dst.real ? part->problem->in_place : bytes <= part->to_bytes)
        dense.buffer = TW_BUFFER_TO;
    else if (part->src.buffer == TW_BUFFER_WINDOW)
        return part->src;
    return dense;
}

static void claim(leg *part, array *rest)
{
    if (rest->buffer != TW_BUFFER_NONE)
        return;
    rest->buffer = TW_BUFFER_WORK;
    rest->offset = tw_reserve_work(part->list, points(part));
}

/* Plans the leg's axes i and i + 1 as one pass, if they are its planes and that pays. */
static bool plan_planes(leg *part, int i, const array *src, array *rest)
{
    const tw_target *target = part->list->target;
    const int rows = part->dst.real ? part->axis_count - 1 : 0;
    if (part->axis_count < 2 || i != (part->dst.real ? rows - 1 : 0))
        return false;
    const int first = part->axes[i], second = part->axes[i + 1];
    const bool ends_leg = i + 2 == part->axis_count;
    if (!ends_leg)
        claim(part, rest);
    const tw_pass pass = {
        .kind = TW_PASS_PLANES,
        .step = {step_along(part, first, second, src, rest),
                 step_along(part, second, first, rest, ends_leg ? &part->dst : rest)},
    };
    if (part->count[first] == 1 || part->count[second] == 1 ||
        !tw_step_is_direct(target, pass.step[0]) || !tw_step_is_direct(target, pass.step[1]) ||
        !target->engine->fuses(target, &pass))
        return false;
    snprintf(part->list->label, sizeof part->list->label, "axes %d and %d", first, second);
    tw_append_pass(part->list, pass);
    return true;
}

/* Lists the axes from `lowest` to `highest` that need a step. One of length 1 needs it only to make
 * the data complex or real, or to move it. */
static void order_axes(leg *part, int lowest, int highest)
{
    const bool real = part->src.real || part->dst.real;
    for (int i = 0; i <= highest - lowest; i++) {
        const int axis = part->dst.real ? lowest + i : highest - i;
        const bool must_move = i == highest - lowest &&
                               (part->dst.buffer == TW_BUFFER_PEERS ||
                                (part->axis_count == 0 && part->src.buffer != part->dst.buffer));
        if (part->count[axis] > 1 || (real && axis == highest) || must_move)
            part->axes[part->axis_count++] = axis;
    }
}

static void plan_leg(leg part, int lowest, int highest)
{
    if (points(&part) == 0)
        return;
    order_axes(&part, lowest, highest);
    part.list->work_in_use = 0;
    array rest = resting_place(&part);
    for (int i = 0; i < part.axis_count; i++) {
        const array *src = i == 0 ? &part.src : &rest;
        if (plan_planes(&part, i, src, &rest)) {
            i++;
            continue;
        }
        const bool ends_leg = i + 1 == part.axis_count;
        if (!ends_leg)
            claim(&part, &rest);
        snprintf(part.list->label, sizeof part.list->label, "axis %d", part.axes[i]);
        tw_plan_lines(part.list,
                      step_along(&part, part.axes[i], -1, src, ends_leg ? &part.dst : &rest));
    }
}

static array user_array(tw_buffer buffer, bool real, tw_box box, int64_t distance)
{
    return (array){buffer, 0, real, {box.stride[0], box.stride[1], box.stride[2], distance}};
}

static array window_array(const tw_problem *problem, tw_buffer buffer, int split)
{
    const tw_exchange_shape shape = tw_problem_exchange(problem);
    const tw_window_strides strides = tw_exchange_strides(&shape, split);
    return (array){buffer, 0, false, {strides.axis[0], strides.axis[1], 1, strides.batch}};
}

void tw_plan_passes(const tw_problem *problem, const tw_target *target, int rank, bool inverse,
                    tw_pass_list *list)
{
    *list = (tw_pass_list){.target = target, .inverse = inverse};
    const tw_fft_part mine = tw_problem_part(problem, rank);
    const tw_buffer from = problem->in_place ? TW_BUFFER_TO : TW_BUFFER_FROM;
    const array input =
        user_array(inverse ? TW_BUFFER_TO : from, problem->real, mine.input, mine.input_distance);
    const array output =
        user_array(inverse ? from : TW_BUFFER_TO, false, mine.output, mine.output_distance);
    const leg whole = {
        .problem = problem,
        .list = list,
        .count = {problem->spectrum[0], problem->spectrum[1], problem->spectrum[2], problem->batch},
        .src = inverse ? output : input,
        .dst = inverse ? input : output,
        .to_bytes = inverse ? mine.input_bytes : mine.output_bytes,
    };

    if (tw_problem_exchanges(problem)) {
        /* Leg d holds a slab of axis d, and the other of the first two axes whole. */
        leg legs[2] = {whole, whole};
        legs[0].count[0] = mine.input.upper[0] - mine.input.lower[0];
        legs[1].count[1] = mine.output.upper[1] - mine.output.lower[1];
        const int first = inverse, second = !inverse, highest[2] = {problem->ndim - 1, 0};
        legs[first].dst = window_array(problem, TW_BUFFER_PEERS, second);
        legs[second].src = window_array(problem, TW_BUFFER_WINDOW, second);
        plan_leg(legs[first], 1 - first, highest[first]);
        list->before_exchange = list->count;
        plan_leg(legs[second], 1 - second, highest[second]);
    } else if (rank == 0) {
        plan_leg(whole, 0, problem->ndim - 1);
    }
    if (list->count > list->before_exchange)
        list->passes[list->count - 1].scale = tw_problem_scale(problem, inverse);
}
