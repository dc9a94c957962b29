/* Random problems. Each depends only on the seed and its own number, and a failure prints it. */
#include <stdio.h>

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

static void check_random_problem(int number, int budget)
{
    uint64_t state = test_seed << 32 | (uint64_t)number;
    const bool real = random_below(&state, 2), single = random_below(&state, 2);
    const bool in_place = random_below(&state, 2);
    const int batch = random_below(&state, 3) ? 1 : 2 + random_below(&state, 6);
    const int ranks = random_below(&state, 2) ? 1 : 2 + random_below(&state, 7);
    const int threads = 1 + random_below(&state, 3);
    char shape[48], problem[128], devices[4] = "";
    random_shape(&state, budget / batch, shape, sizeof shape);
    snprintf(problem, sizeof problem, "%s %s %s batch=%d ranks=%d threads=%d place=%s",
             real ? "r2c" : "c2c", single ? "f32" : "f64", shape, batch, ranks, threads,
             in_place ? "in" : "out");
    for (int i = random_below(&state, 3); i >= 0; i--)
        devices[i] = (char)('0' + random_below(&state, 4));

    setup s = {.problem = problem, .devices = devices};
    s.route = random_below(&state, 4) ? TW_ROUTE_MAPPED : TW_ROUTE_STAGED;
    s.norm = (tw_fft_norm)random_below(&state, 4);
    s.skewed = random_below(&state, 2);
    print_message("%s\n", problem);
    check_fft(s);
}

TEST(on_the_cpu, .on = ON_CPU, .parts = 200, .random = true)
{
    check_random_problem(part, 40000);
}

TEST(on_the_emulator, .on = ON_EMU, .parts = 16, .random = true)
{
    check_random_problem(part, 20000);
}

TEST(on_the_gpu, .on = ON_CUDA, .parts = 64, .random = true)
{
    check_random_problem(part, 400000);
}
