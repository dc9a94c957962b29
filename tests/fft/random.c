/* Random problems. Each depends only on the seed and its own number, and a failure prints it. */
#include <stdio.h>
#include <string.h>

#include "support/boxes.h"
#include "support/trial.h"

/* Mostly smooth, as users' lengths are, but also tiny or arbitrary. */
static int random_length(uint64_t *state, int limit)
{
    static const int factors[] = {2, 2, 2, 2, 3, 3, 4, 5, 5, 7, 11, 13};
    const int style = random_below(state, 8);
    limit = style == 0 ? (int)tw_min(limit, 4) : limit;
    const int bound = 1 + random_below(state, limit);
    if (style < 3)
        return bound;
    int length = 1;
    for (int attempt = 0; attempt < 24; attempt++) {
        const int factor = factors[random_below(state, TW_LENGTH(factors))];
        length *= length * factor <= bound ? factor : 1;
    }
    return length;
}

/* At most `budget` points, shared unevenly among the axes. */
static void random_shape(uint64_t *state, int budget, char *text, size_t size)
{
    static const int limits[] = {48, 48, 300, 5000};
    const int ndim = 1 + (int)tw_min(random_below(state, 4), 2), first = random_below(state, ndim);
    int shape[3], used = 0;
    for (int i = 0; i < ndim; i++) {
        const int limit = ndim == 1 ? budget : limits[random_below(state, TW_LENGTH(limits))];
        budget /= shape[(first + i) % ndim] = random_length(state, (int)tw_min(limit, budget));
    }
    for (int axis = 0; axis < ndim; axis++)
        used += snprintf(text + used, size - (size_t)used, "%s%d", axis ? "x" : "", shape[axis]);
}

enum { MOST_RANKS = 9 };

/* One side's boxes: an even split in any order of the ranks, or any partition; with a distance. */
static int64_t random_side(uint64_t *state, const tw_fft_desc *desc, bool output, int ranks,
                           tw_box *boxes)
{
    const int ndim = desc->ndim, whole = random_below(state, 1 << ndim);
    int64_t shape[3] = {desc->shape[0], desc->shape[1], desc->shape[2]};
    if (output && desc->kind == TW_FFT_REAL)
        shape[ndim - 1] = shape[ndim - 1] / 2 + 1;
    random_partition(state, ndim, shape, (unsigned)whole, boxes, ranks);
    const int parts[] = {whole & 1, whole >> 1 & 1, whole >> 2}, turn = random_below(state, ranks);
    const bool even = random_below(state, 2) && whole != (1 << ndim) - 1;
    const int style = random_below(state, 4);
    const uint64_t same = random_bits(state);
    for (int rank = 0; rank < ranks; rank++) {
        if (even)
            assert_ok(tw_box_split(ndim, shape, parts, ranks, (rank + turn) % ranks, &boxes[rank]));
        memset(boxes[rank].stride, 0, sizeof boxes->stride);
        if (style > 0)
            random_strides(style == 1 ? state : &(uint64_t){same}, ndim, &boxes[rank]);
        for (int d = 0; style == 3 && d < ndim; d++)
            boxes[rank].stride[d] *= desc->batch;
    }
    return style == 3;
}

/* With `boxed`, most sides have boxes of their own. */
static void check_random_problem(int number, int budget, bool boxed)
{
    static const char *const layouts[] = {"auto", "slab", "pencil", "brick"};
    uint64_t state = (test_seed << 32 | (uint64_t)number) + ((uint64_t)boxed << 31);
    const bool real = random_below(&state, 2), single = random_below(&state, 2);
    const bool in_place = random_below(&state, 2);
    const int batch = random_below(&state, 3) ? 1 : 2 + random_below(&state, 6);
    const int processes = (int)tw_max(test_bootstrap().processes, 1);
    const int ranks = boxed                     ? 1 + random_below(&state, MOST_RANKS / processes)
                      : random_below(&state, 2) ? 1
                                                : 2 + random_below(&state, 7);
    const int threads = 1 + random_below(&state, 3);
    char shape[48], problem[160], devices[4] = "";
    random_shape(&state, budget / batch, shape, sizeof shape);
    snprintf(problem, sizeof problem, "%s %s %s batch=%d ranks=%d threads=%d place=%s layout=%s",
             real ? "r2c" : "c2c", single ? "f32" : "f64", shape, batch, ranks, threads,
             in_place ? "in" : "out", layouts[random_below(&state, TW_LENGTH(layouts))]);
    for (int i = random_below(&state, 3); i >= 0; i--)
        devices[i] = (char)('0' + random_below(&state, 4));

    setup s = {.problem = problem, .devices = devices};
    s.route = random_below(&state, 4) ? TW_ROUTE_MAPPED : TW_ROUTE_STAGED;
    s.norm = (tw_fft_norm)random_below(&state, 4);
    s.skewed = random_below(&state, 2);
    s.least_scratch = random_below(&state, 3) == 0;
    const tw_fft_desc desc = describe_problem(problem, NULL);
    tw_box input[MOST_RANKS], output[MOST_RANKS];
    if (boxed && random_below(&state, 5)) {
        s.input = input;
        s.input_distance = random_side(&state, &desc, false, ranks * processes, input);
    }
    if (boxed && random_below(&state, 5)) {
        s.output = output;
        s.output_distance = random_side(&state, &desc, true, ranks * processes, output);
    }
    print_message("%s\n", problem);
    check_fft(s);
}

TEST(on_the_cpu, .on = ON_CPU, .parts = 200, .random = true)
{
    check_random_problem(part, 40000, false);
}

TEST(on_the_emulator, .on = ON_EMU, .parts = 10, .random = true)
{
    check_random_problem(part, 20000, false);
}

TEST(on_the_gpu, .on = ON_CUDA, .parts = 48, .random = true)
{
    check_random_problem(part, 400000, false);
}

TEST(boxes_on_the_cpu, .on = ON_CPU, .parts = 400, .random = true)
{
    check_random_problem(part, 20000, true);
}

TEST(boxes_between_processes, .on = ON_CPU, .parts = 24, .random = true, .processes = 3)
{
    check_random_problem(part, 20000, true);
}

TEST(boxes_on_the_emulator, .on = ON_EMU, .parts = 4, .random = true)
{
    check_random_problem(part, 10000, true);
}

TEST(boxes_on_the_gpu, .on = ON_CUDA, .parts = 36, .random = true)
{
    check_random_problem(part, 200000, true);
}
