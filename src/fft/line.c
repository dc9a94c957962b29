/* From lines of any length to passes that an engine can run.
 *
 * A length with small prime factors that fits a tile is one pass. A longer one is split into two
 * factors, the first with twiddles (the four-step method). Any other length becomes a convolution
 * of a friendly one (Bluestein). Maps do the conversions that only single passes have built in. */
#include <assert.h>
#include <math.h>
#include <string.h>

#include "fft/planner.h"

enum { WORK_ALIGNMENT = 256, SHORTEST_FACTOR = 4 };

void tw_append_pass(tw_pass_list *list, tw_pass pass)
{
    assert(list->count < TW_MAX_PASSES);
    pass.inverse = list->inverse;
    pass.scale = 1;
    memcpy(pass.label, list->label, sizeof pass.label);
    list->passes[list->count++] = pass;
}

int64_t tw_reserve_work(tw_pass_list *list, int64_t complex_numbers)
{
    const int64_t offset = list->work_in_use;
    list->work_in_use +=
        tw_round_up(complex_numbers * tw_complex_size(list->target->type), WORK_ALIGNMENT);
    list->work_bytes = tw_max(list->work_bytes, list->work_in_use);
    return offset;
}

static void set_loop(tw_step *step, int loop, int64_t count, int64_t src_stride, int64_t dst_stride)
{
    step->count[loop] = count;
    step->src.view.stride[loop] = src_stride;
    step->dst.view.stride[loop] = dst_stride;
}

/* The side whose lines lie side by side, if either's do. */
static const tw_view *leading_view(const tw_step *step)
{
    bool across = false;
    for (int loop = 0; loop < TW_LOOPS; loop++)
        across |= step->count[loop] > 1 && step->src.view.stride[loop] < step->src.view.step;
    return across ? &step->src.view : &step->dst.view;
}

/* The same lines with the loops sorted by that side's strides, and merged where they run on. */
static tw_step tidy(tw_step step)
{
    const long long *stride = leading_view(&step)->stride;
    tw_step sorted = step;
    int used = 0;
    for (int loop = 0; loop < TW_LOOPS; loop++)
        set_loop(&sorted, loop, 1, 0, 0);
    sorted.twist_loop = step.twist ? TW_LOOPS - 1 : 0;
    for (bool may_merge = false;;) {
        int next = -1;
        for (int loop = 0; loop < TW_LOOPS; loop++) {
            if (step.count[loop] > 1 && (next < 0 || stride[loop] < stride[next]))
                next = loop;
        }
        if (next < 0)
            return sorted;
        const int64_t src = step.src.view.stride[next], dst = step.dst.view.stride[next];
        const bool twisted = step.twist && next == step.twist_loop;
        if (may_merge && !twisted &&
            src == sorted.count[used - 1] * sorted.src.view.stride[used - 1] &&
            dst == sorted.count[used - 1] * sorted.dst.view.stride[used - 1])
            sorted.count[used - 1] *= step.count[next];
        else
            set_loop(&sorted, used++, step.count[next], src, dst);
        if (twisted)
            sorted.twist_loop = used - 1;
        may_merge = !twisted;
        step.count[next] = 1;
    }
}

static bool is_smooth(int64_t n)
{
    for (int p = 2; p <= TW_MAX_PRIME; p++) {
        while (n % p == 0)
            n /= p;
    }
    return n == 1;
}

bool tw_step_is_direct(const tw_target *target, tw_step step)
{
    const tw_form src = step.src.view.form, dst = step.dst.view.form;
    const bool paired = (dst != TW_FORM_HALF || src == TW_FORM_REAL) &&
                        (src != TW_FORM_HALF || dst == TW_FORM_REAL);
    step = tidy(step);
    return paired && is_smooth(step.n) && target->engine->fits(target, &step);
}

/* Dense work memory for a tidy step's lines at length n, in the order of its source. */
static tw_place work_like(tw_pass_list *list, const tw_step *step, int64_t n)
{
    tw_place place = {.buffer = TW_BUFFER_WORK, .view.form = TW_FORM_COMPLEX};
    int64_t size = 1;
    for (int loop = 0; loop < TW_LOOPS; loop++) {
        const bool outer =
            step->count[loop] == 1 || step->src.view.stride[loop] >= step->src.view.step;
        if (outer && place.view.step == 0) {
            place.view.step = size;
            size *= n;
        }
        place.view.stride[loop] = size;
        size *= step->count[loop];
    }
    place.offset = tw_reserve_work(list, size);
    return place;
}

/* The same lines at length n, between other places. */
static tw_step between(tw_step step, int64_t n, tw_place src, tw_place dst)
{
    step.n = n;
    step.src = src;
    step.dst = dst;
    return step;
}

static void append_map(tw_pass_list *list, tw_step step, int64_t from, tw_factors factors,
                       int64_t length)
{
    tw_append_pass(list, (tw_pass){TW_PASS_MAP, {tidy(step)}, .map = {from, factors, length}});
}

void tw_append_product(tw_pass_list *list, tw_step step, tw_factors factors)
{
    append_map(list, between(step, step.n, step.dst, step.dst), step.n, factors, step.twist);
}

static void append_conversion(tw_pass_list *list, tw_step step)
{
    const bool packed =
        step.src.view.form == TW_FORM_PACKED || step.dst.view.form == TW_FORM_PACKED;
    append_map(list, step, step.n, packed ? TW_FACTORS_PACKING : TW_FACTORS_NONE, step.n);
}

/* The two steps of a tidy step whose length is cut into n1 and n / n1, through `mid`. One of them
 * transposes: the first, or else the second, which lets the first write where it reads. */
static void factor(const tw_step *step, int64_t n1, tw_place mid, bool first_transposes,
                   tw_step steps[2])
{
    const int spare = TW_LOOPS - 1;
    const int64_t n2 = step->n / n1;
    const int64_t first = mid.view.step * (first_transposes ? 1 : n2),
                  second = mid.view.step * (first_transposes ? n1 : 1);
    assert(step->count[spare] == 1);
    steps[0] = between(*step, n1, step->src, mid);
    set_loop(&steps[0], spare, n2, step->src.view.step, second);
    steps[0].src.view.step *= n2;
    steps[0].dst.view.step = first;
    steps[0].twist = step->n;
    steps[0].twist_first = 0;
    steps[0].twist_loop = spare;
    steps[1] = between(*step, n2, mid, step->dst);
    set_loop(&steps[1], spare, n1, first, step->dst.view.step);
    steps[1].src.view.step = second;
    steps[1].dst.view.step *= n1;
}

/* The largest divisor of n up to its k-th root, or else the smallest there is. */
static int64_t divisor_near_root(int64_t n, int k)
{
    int64_t divisor = (int64_t)(pow((double)n, 1.0 / k) + 1e-6);
    while (divisor > 1 && n % divisor != 0)
        divisor--;
    while (divisor < 2 || n % divisor != 0)
        divisor++;
    return divisor;
}

/* Splits off the first of as few equal factors as will fit. */
static void split(tw_pass_list *list, const tw_step *step)
{
    const bool in_place =
        step->src.buffer == step->dst.buffer && step->src.offset == step->dst.offset;
    const tw_place mid = in_place ? work_like(list, step, step->n) : step->dst;
    tw_step steps[2];
    for (int factors = 2;; factors++) {
        factor(step, divisor_near_root(step->n, factors), mid, true, steps);
        if (tw_step_is_direct(list->target, steps[0]) &&
            (factors > 2 || tw_step_is_direct(list->target, steps[1])))
            break;
    }
    tw_plan_lines(list, steps[0]);
    tw_plan_lines(list, steps[1]);
}

bool tw_factor_in_two(const tw_target *target, const tw_step *step, tw_place mid, int64_t grain,
                      tw_step steps[2])
{
    const tw_form dst = step->dst.view.form;
    if (step->twist || step->src.view.form != TW_FORM_COMPLEX ||
        (dst != TW_FORM_COMPLEX && dst != TW_FORM_REAL))
        return false;
    for (int64_t n1 = (int64_t)sqrt((double)step->n); n1 >= SHORTEST_FACTOR; n1--) {
        if (grain % n1 != 0)
            continue;
        factor(step, n1, mid, false, steps);
        return tw_step_is_direct(target, steps[0]) && tw_step_is_direct(target, steps[1]);
    }
    return false;
}

/* The least number from `least` on with no prime factor above 5. */
static int64_t friendly_length(int64_t least)
{
    int64_t best = INT64_MAX;
    for (int64_t fives = 1; fives < 2 * least; fives *= 5) {
        for (int64_t odd = fives; odd < 2 * least; odd *= 3) {
            int64_t length = odd;
            while (length < least)
                length *= 2;
            best = tw_min(best, length);
        }
    }
    return best;
}

static void bluestein(tw_pass_list *list, const tw_step *step)
{
    const int64_t n = step->n, m = friendly_length(2 * n - 1);
    const tw_place work = work_like(list, step, m);
    const tw_step padded = between(*step, m, work, work);
    append_map(list, between(*step, m, step->src, work), n, TW_FACTORS_CHIRP, n);
    tw_plan_lines(list, padded);
    append_map(list, padded, m, TW_FACTORS_FILTER, n);
    list->inverse = !list->inverse;
    tw_plan_lines(list, padded);
    list->inverse = !list->inverse;
    append_map(list, between(*step, n, work, step->dst), n, TW_FACTORS_CHIRP, n);
}

void tw_plan_lines(tw_pass_list *list, tw_step step)
{
    const int64_t work_in_use = list->work_in_use, n = step.n;
    const tw_form src = step.src.view.form, dst = step.dst.view.form;
    step = tidy(step);
    if (tw_step_is_direct(list->target, step)) {
        tw_append_pass(list, (tw_pass){.kind = TW_PASS_LINES, .step = {step}});
    } else if (step.twist) {
        tw_step plain = step;
        plain.twist = 0;
        tw_plan_lines(list, plain);
        tw_append_product(list, step, TW_FACTORS_TWIST);
    } else if (!is_smooth(n) && src != TW_FORM_PACKED && dst != TW_FORM_PACKED) {
        bluestein(list, &step);
    } else if (src != TW_FORM_COMPLEX) {
        const tw_place work = work_like(list, &step, n);
        append_conversion(list, between(step, n, step.src, work));
        tw_plan_lines(list, between(step, n, work, step.dst));
    } else if (dst != TW_FORM_COMPLEX) {
        const tw_place work = work_like(list, &step, n);
        tw_plan_lines(list, between(step, n, step.src, work));
        append_conversion(list, between(step, n, work, step.dst));
    } else {
        split(list, &step);
    }
    list->work_in_use = work_in_use;
}
