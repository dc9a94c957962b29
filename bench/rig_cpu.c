/* The rig on the CPU. Its stream is NULL, so work is done when a call returns and the host's clock
 * times it. */
#include <stdlib.h>
#include <string.h>

#include "failure.h"
#include "rig.h"
#include "timing.h"

static bool cpu_open(rig *r)
{
    r->state = malloc(sizeof(double));
    return r->state || fail("out of memory");
}

static void cpu_close(rig *r)
{
    free(r->state);
}

static bool cpu_start(rig *r)
{
    *(double *)r->state = now_ms();
    return true;
}

static bool cpu_stop(rig *r, double *ms)
{
    *ms = now_ms() - *(double *)r->state;
    return succeeded(tw_stream_sync(r->device, r->stream));
}

static double element(tw_type type, const void *array, int64_t i)
{
    return type == TW_F32 ? ((const float *)array)[i] : ((const double *)array)[i];
}

static bool cpu_compare(rig *r, rig_rows rows, void *values, void *reference, rig_sums *sums)
{
    (void)r;
    for (int64_t row = 0; row < rows.rows; row++) {
        for (int64_t i = row * rows.pitch; i < row * rows.pitch + rows.width; i++) {
            const double expected = element(rows.type, reference, i);
            const double difference = element(rows.type, values, i) - expected;
            sums->difference += difference * difference;
            sums->reference += expected * expected;
        }
    }
    return true;
}

static bool cpu_copy(rig *r, char *to, const char *from, int64_t bytes, int threads)
{
    (void)r;
    const int64_t share = bytes / threads;
#pragma omp parallel for num_threads(threads)
    for (int t = 0; t < threads; t++)
        memcpy(to + t * share, from + t * share, (size_t)share);
    return true;
}

/* As many independent sums as AVX2 can keep in registers, to hide the latency of a multiply-add. */
enum { CHAINS = 56, STEPS = 1 << 20 };

#ifdef __x86_64__
__attribute__((target_clones("avx512f", "fma", "default")))
#endif
static void
multiply_add(double *values)
{
    double chains[CHAINS];
    memcpy(chains, values, sizeof chains);
    for (int step = 0; step < STEPS; step++)
        for (int i = 0; i < CHAINS; i++)
            chains[i] = chains[i] * 0.75 + 0.5;
    memcpy(values, chains, sizeof chains);
}

static bool cpu_multiply(rig *r, tw_type type, char *memory, int threads, double *flops)
{
    (void)r;
#pragma omp parallel for num_threads(threads)
    for (int64_t t = 0; t < threads; t++)
        multiply_add((double *)memory + t * CHAINS);
    /* A vector holds twice as many floats, and takes as long. */
    *flops = 2.0 * CHAINS * STEPS * threads * (type == TW_F32 ? 2 : 1);
    return true;
}

const rig_backend rig_cpu = {
    .name = "cpu",
    .kind = TW_DEVICE_CPU,
    .probe_bytes = (int64_t)256 << 20,
    .open = cpu_open,
    .close = cpu_close,
    .start = cpu_start,
    .stop = cpu_stop,
    .compare = cpu_compare,
    .copy = cpu_copy,
    .multiply = cpu_multiply,
};
