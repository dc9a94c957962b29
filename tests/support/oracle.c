/* One axis at a time, one line at a time: radix 2 for powers of two, and for any other length
 * Bluestein's identity 2jk = j^2 + k^2 - (k - j)^2, which makes the sum a convolution. */
#include "support/oracle.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/test.h"

exact oracle_root(int64_t k, int64_t n)
{
    const long double angle = 2 * M_PIl * (long double)(k % n) / (long double)n;
    return (exact){cosl(angle), sinl(angle)};
}

static exact times(exact a, exact b)
{
    return (exact){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static exact conjugate(exact a)
{
    return (exact){a.re, -a.im};
}

static exact scaled(exact a, long double factor)
{
    return (exact){a.re * factor, a.im * factor};
}

/* What it takes to transform lines of one length forward. */
typedef struct {
    int64_t length, padded; /* equal for a power of two */
    exact *roots, *chirp, *filter, *line;
} line_plan;

/* Natural order in, bit-reversed order out. */
static void radix2_forward(const line_plan *p, exact *x)
{
    for (int64_t half = p->padded / 2, step = 1; half > 0; half /= 2, step *= 2) {
        for (exact *a = x; a < x + p->padded; a += half) {
            for (int64_t j = 0; j < half; j++, a++) {
                const exact u = a[0], v = a[half];
                a[0] = (exact){u.re + v.re, u.im + v.im};
                a[half] = times((exact){u.re - v.re, u.im - v.im}, p->roots[j * step]);
            }
        }
    }
}

static void radix2(const line_plan *p, exact *x)
{
    radix2_forward(p, x);
    for (int64_t i = 1, reversed = 0; i < p->padded; i++) {
        for (int64_t bit = p->padded / 2; !((reversed ^= bit) & bit);)
            bit /= 2;
        if (i < reversed) {
            const exact kept = x[i];
            x[i] = x[reversed];
            x[reversed] = kept;
        }
    }
}

static line_plan plan_lines(int64_t length)
{
    const bool power_of_two = (length & (length - 1)) == 0;
    line_plan p = {.length = length, .padded = 1};
    while (p.padded < (power_of_two ? length : 2 * length - 1))
        p.padded *= 2;
    p.line = host_array(p.padded, sizeof(exact));
    p.roots = host_array(p.padded / 2, sizeof(exact));
    for (int64_t k = 0; k < p.padded / 2; k++)
        p.roots[k] = oracle_root(-k, p.padded);
    if (power_of_two)
        return p;
    p.chirp = host_array(length, sizeof(exact));
    p.filter = host_array(p.padded, sizeof(exact));
    for (int64_t k = 0; k < length; k++) {
        p.chirp[k] = oracle_root(-k * k, 2 * length);
        p.filter[k] = scaled(conjugate(p.chirp[k]), 1.0L / (long double)p.padded);
        p.filter[k ? p.padded - k : 0] = p.filter[k];
    }
    radix2(&p, p.filter);
    return p;
}

static void transform_line(const line_plan *p)
{
    exact *x = p->line;
    if (!p->chirp) {
        radix2(p, x);
        return;
    }
    for (int64_t k = 0; k < p->padded; k++)
        x[k] = k < p->length ? times(x[k], p->chirp[k]) : (exact){0, 0};
    radix2(p, x);
    for (int64_t k = 0; k < p->padded; k++)
        x[k] = conjugate(times(x[k], p->filter[k]));
    radix2(p, x);
    for (int64_t k = 0; k < p->length; k++)
        x[k] = times(conjugate(x[k]), p->chirp[k]);
}

/* Replaces the lines along an axis with the first `kept` points of their transforms. Lines shorter
 * than `length` are halves of a Hermitian spectrum. The inverse is the forward transform read
 * backwards. */
static void transform_axis(whole_array *array, int axis, int64_t length, int64_t kept, bool inverse)
{
    const int64_t given = array->shape[axis], lines = oracle_points(array) / given;
    int64_t stride = 1;
    for (int d = axis + 1; d < 3; d++)
        stride *= array->shape[d];
    exact *result = given == kept ? array->points : host_array(lines * kept, sizeof(exact));
    line_plan p = plan_lines(length);
    for (int64_t i = 0; i < lines; i++) {
        const exact *from = array->points + i / stride * stride * given + i % stride;
        exact *to = result + i / stride * stride * kept + i % stride;
        for (int64_t k = 0; k < length; k++)
            p.line[k] = k < given ? from[k * stride] : conjugate(from[(length - k) * stride]);
        transform_line(&p);
        for (int64_t k = 0; k < kept; k++)
            to[k * stride] = p.line[inverse && k ? length - k : k];
    }
    if (result != array->points)
        free(array->points);
    array->points = result;
    array->shape[axis] = kept;
    free(p.filter);
    free(p.chirp);
    free(p.roots);
    free(p.line);
}

int64_t oracle_points(const whole_array *array)
{
    return array->batch * array->shape[0] * array->shape[1] * array->shape[2];
}

static int64_t side_length(const tw_fft_desc *desc, int axis, bool spectrum)
{
    const bool halved = spectrum && desc->kind == TW_FFT_REAL && axis == desc->ndim - 1;
    return halved ? desc->shape[axis] / 2 + 1 : desc->shape[axis];
}

whole_array oracle_array(const tw_fft_desc *desc, bool spectrum)
{
    whole_array array = {.batch = tw_max(desc->batch, 1), .shape = {1, 1, 1}};
    for (int axis = 0; axis < desc->ndim; axis++)
        array.shape[axis] = side_length(desc, axis, spectrum);
    array.points = host_array(oracle_points(&array), sizeof(exact));
    return array;
}

static long double signal_points(const tw_fft_desc *desc)
{
    long double points = 1;
    for (int axis = 0; axis < desc->ndim; axis++)
        points *= (long double)desc->shape[axis];
    return points;
}

static long double normalisation(const tw_fft_desc *desc, bool inverse)
{
    if (desc->norm == TW_FFT_NORM_ORTHO)
        return 1 / sqrtl(signal_points(desc));
    const bool divides = desc->norm == (inverse ? TW_FFT_NORM_INVERSE : TW_FFT_NORM_FORWARD);
    return divides ? 1 / signal_points(desc) : 1;
}

whole_array oracle_transform(const tw_fft_desc *desc, bool inverse, const whole_array *from)
{
    whole_array array = oracle_array(desc, inverse);
    memcpy(array.points, from->points, (size_t)oracle_points(from) * sizeof(exact));
    /* As in NumPy, the last axis is next to the real data. */
    for (int step = 0; step < desc->ndim; step++) {
        const int axis = inverse ? step : desc->ndim - 1 - step;
        transform_axis(&array, axis, desc->shape[axis], side_length(desc, axis, !inverse), inverse);
    }
    const long double factor = normalisation(desc, inverse);
    for (int64_t i = 0; i < oracle_points(&array); i++) {
        array.points[i] = scaled(array.points[i], factor);
        /* All that the imaginary parts of DC and Nyquist contribute. */
        if (inverse && desc->kind == TW_FFT_REAL)
            array.points[i].im = 0;
    }
    return array;
}

double oracle_tolerance(const tw_fft_desc *desc)
{
    const double bits = (double)log2l(signal_points(desc));
    return desc->type == TW_F32 ? 2e-7 + 4e-8 * bits : 4e-16 + 8e-17 * bits;
}
