/* The oracle is itself held to the definition of the transform. */
#include "support/oracle.h"

#include <math.h>
#include <stdlib.h>

#include "support/test.h"

static exact by_definition(const whole_array *signal, const int64_t k[3], int sign)
{
    const int64_t *n = signal->shape, points = oracle_points(signal);
    exact sum = {0, 0};
    for (int64_t i = 0; i < points; i++) {
        const int64_t j[] = {i / n[2] / n[1], i / n[2] % n[1], i % n[2]};
        int64_t phase = 0;
        for (int axis = 0; axis < 3; axis++)
            phase += j[axis] * k[axis] * (points / n[axis]);
        const exact x = signal->points[i], w = oracle_root(sign * phase, points);
        sum.re += x.re * w.re - x.im * w.im;
        sum.im += x.re * w.im + x.im * w.re;
    }
    return sum;
}

TEST(the_oracle_matches_the_definition, .on = ON_CPU, .parts = 2)
{
    const tw_fft_desc desc = {.norm = TW_FFT_NORM_NONE, .ndim = 3, .shape = {3, 8, 11}};
    const bool inverse = part;
    const whole_array signal = oracle_array(&desc, inverse);
    uint64_t state = 1;
    for (int64_t i = 0; i < oracle_points(&signal); i++)
        signal.points[i] = (exact){random_below(&state, 3) - 1, random_below(&state, 3) - 1};
    const whole_array result = oracle_transform(&desc, inverse, &signal);
    for (int64_t i = 0; i < oracle_points(&result); i++) {
        const int64_t k[] = {i / 11 / 8, i / 11 % 8, i % 11};
        const exact expected = by_definition(&signal, k, inverse ? 1 : -1), got = result.points[i];
        assert_true(hypotl(got.re - expected.re, got.im - expected.im) < 1e-16);
    }
    free(result.points);
    free(signal.points);
}
