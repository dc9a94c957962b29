#include "field.h"

#include <complex.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { TERMS = 3, LONGEST = 256 };

typedef struct {
    double complex lines[TERMS][3][LONGEST];
} factors;

bool is_real(field f)
{
    return f.type == CUFFT_R2C || f.type == CUFFT_D2Z;
}

static bool is_single(field f)
{
    return f.type == CUFFT_R2C || f.type == CUFFT_C2C;
}

cufftType inverse_type(field f)
{
    return !is_real(f) ? f.type : is_single(f) ? CUFFT_C2R : CUFFT_Z2D;
}

static double points_of(field f)
{
    return (double)f.n[0] * f.n[1] * f.n[2];
}

/* The real numbers in one element. */
static int width(field f, form what)
{
    return is_real(f) && what != SPECTRUM ? 1 : 2;
}

box signal_box(field f, int px, int py, int pz)
{
    box b = split(f.n, px, py, pz);
    const int last = f.ndim - 1;
    long long stride = 2 * ((b.upper[last] - b.lower[last]) / 2 + 1);
    for (int d = last - 1; is_real(f) && d >= 0; d--) {
        b.strides[d] = stride;
        stride *= b.upper[d] - b.lower[d];
    }
    return b;
}

box spectrum_box(field f, int px, int py, int pz)
{
    if (is_real(f))
        f.n[f.ndim - 1] = f.n[f.ndim - 1] / 2 + 1;
    return split(f.n, px, py, pz);
}

box x_slab(field f)
{
    return signal_box(f, ranks, 1, 1);
}

box y_slab(field f)
{
    return spectrum_box(f, 1, ranks, 1);
}

size_t part_bytes(field f, form what, box b)
{
    return box_elements(b) * (size_t)width(f, what) *
           (is_single(f) ? sizeof(float) : sizeof(double));
}

static double next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(*state >> 11) * 0x1p-52 - 1;
}

static void transform_line(double complex *line, int n, int sign)
{
    double complex sums[LONGEST] = {0};
    for (int k = 0; k < n; k++) {
        for (int j = 0; j < n; j++)
            sums[k] += line[j] * cexp(sign * 2 * M_PI * I * (j * k % n) / n);
    }
    memcpy(line, sums, sizeof sums);
}

static void make_factors(field f, form what, factors *made)
{
    uint64_t state = 1;
    for (int t = 0; t < TERMS; t++) {
        for (int d = 0; d < 3; d++) {
            double complex *line = made->lines[t][d];
            EXPECT(f.n[d] <= LONGEST);
            for (int i = 0; i < f.n[d]; i++) {
                line[i] = next_random(&state);
                line[i] += is_real(f) ? 0 : I * next_random(&state);
                line[i] *= what == ROUND_TRIP ? f.n[d] : 1;
            }
            if (what == SPECTRUM || what == INVERSE_SPECTRUM)
                transform_line(line, f.n[d], what == SPECTRUM ? -1 : 1);
        }
    }
}

static double complex value_at(const factors *from, const long long index[3])
{
    double complex sum = 0;
    for (int t = 0; t < TERMS; t++)
        sum +=
            from->lines[t][0][index[0]] * from->lines[t][1][index[1]] * from->lines[t][2][index[2]];
    return sum;
}

static void *allocate(size_t bytes)
{
    void *memory = malloc(bytes + 1);
    EXPECT(memory);
    return memset(memory, 0xff, bytes);
}

void *make_part(field f, form what, box b)
{
    static factors lines;
    make_factors(f, what, &lines);
    void *host = allocate(part_bytes(f, what, b));
    const int numbers = width(f, what);
    for (point p = first_point(&b); p.valid; next_point(&b, &p)) {
        const double complex value = value_at(&lines, p.index);
        for (int i = 0; i < numbers; i++) {
            const double number = i ? cimag(value) : creal(value);
            if (is_single(f))
                ((float *)host)[p.offset * numbers + i] = (float)number;
            else
                ((double *)host)[p.offset * numbers + i] = number;
        }
    }
    return host;
}

void put_part(field f, form what, box b, void *device)
{
    void *host = make_part(f, what, b);
    CUDA(cudaMemcpy(device, host, part_bytes(f, what, b), cudaMemcpyHostToDevice));
    CUDA(cudaDeviceSynchronize());
    free(host);
}

static double number_at(field f, const void *host, long long i)
{
    return is_single(f) ? ((const float *)host)[i] : ((const double *)host)[i];
}

void expect_host_part(field f, form what, box b, const void *host)
{
    void *expected = make_part(f, what, b);
    const double typical = pow(points_of(f), what == SIGNAL ? 0 : what == ROUND_TRIP ? 1 : 0.5);
    const double tolerance = typical * (is_single(f) ? 2e-5 : 2e-13);
    const int numbers = width(f, what);
    for (point p = first_point(&b); p.valid; next_point(&b, &p)) {
        for (long long i = p.offset * numbers; i < (p.offset + 1) * numbers; i++) {
            const double got = number_at(f, host, i), wanted = number_at(f, expected, i);
            if (!(fabs(got - wanted) <= tolerance))
                FAIL("type %#x, %dx%dx%d, form %d: point (%lld, %lld, %lld) has %g, not %g",
                     (unsigned)f.type, f.n[0], f.n[1], f.n[2], (int)what, p.index[0], p.index[1],
                     p.index[2], got, wanted);
        }
    }
    free(expected);
}

void expect_part(field f, form what, box b, const void *device)
{
    void *host = allocate(part_bytes(f, what, b));
    CUDA(cudaDeviceSynchronize());
    CUDA(cudaMemcpy(host, device, part_bytes(f, what, b), cudaMemcpyDeviceToHost));
    expect_host_part(f, what, b, host);
    free(host);
}

static void expect_copied_out(field f, form what, box b, cufftHandle plan, cudaLibXtDesc *data)
{
    EXPECT(data->descriptor->size[0] >= part_bytes(f, what, b));
    void *host = allocate(part_bytes(f, what, b));
    OK(cufftXtMemcpy(plan, host, data, CUFFT_COPY_DEVICE_TO_HOST));
    expect_host_part(f, what, b, host);
    free(host);
}

void expect_round_trip(field f, cufftHandle forward, cufftHandle inverse, cufftXtSubFormat format,
                       box input, box output)
{
    cudaLibXtDesc *data;
    OK(cufftXtMalloc(forward, &data, format));
    void *host = make_part(f, SIGNAL, input);
    OK(cufftXtMemcpy(forward, data, host, CUFFT_COPY_HOST_TO_DEVICE));
    free(host);
    OK(cufftXtExecDescriptor(forward, data, data, CUFFT_FORWARD));
    EXPECT(data->subFormat != (int)format);
    expect_copied_out(f, SPECTRUM, output, forward, data);
    OK(cufftXtExecDescriptor(inverse, data, data, CUFFT_INVERSE));
    EXPECT(data->subFormat == (int)format);
    expect_copied_out(f, ROUND_TRIP, input, inverse, data);
    OK(cufftXtFree(data));
}

void expect_slabs_work(field f, cufftHandle plan)
{
    expect_round_trip(f, plan, plan, CUFFT_XT_FORMAT_INPLACE, x_slab(f), y_slab(f));
}
