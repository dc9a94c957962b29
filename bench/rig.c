/* The device-independent part of the rig. Arrays reach many gigabytes, so random data is made once,
 * as one block, and spread by copies on the device. */
#include "rig.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "boxes.h"
#include "failure.h"
#include "timing.h"

enum {
    NOISE_PERIOD = 1048573, /* a prime, so that rows and planes do not repeat */
    NOISE_SEEDS = 4096,     /* a seed is where in the block the period starts */
};

static bool make_noise(rig *r, tw_type type)
{
    const int64_t count = NOISE_PERIOD + NOISE_SEEDS, bytes = count * real_bytes(type);
    void *host = malloc((size_t)bytes);
    if (!host)
        return fail("out of memory");
    unsigned short state[3] = {1, 2, 3};
    for (int64_t i = 0; i < count; i++) {
        const double value = 2 * erand48(state) - 1;
        if (type == TW_F32)
            ((float *)host)[i] = (float)value;
        else
            ((double *)host)[i] = value;
    }
    const bool ok = succeeded(tw_alloc(r->device, bytes, &r->noise[type])) &&
                    succeeded(tw_copy(r->device, r->noise[type], host, bytes, r->stream)) &&
                    succeeded(tw_stream_sync(r->device, r->stream));
    free(host);
    return ok;
}

/* In order of preference. */
static const rig_backend *const backends[] = {
#ifdef BENCH_CUDA
    &rig_cuda,
#endif
    &rig_cpu,
};

static const rig_backend *find_backend(const char *name)
{
    for (size_t i = 0; i < sizeof backends / sizeof backends[0]; i++) {
        int count;
        if (name ? strcmp(name, backends[i]->name) == 0
                 : tw_device_count(backends[i]->kind, &count) == TW_OK)
            return backends[i];
    }
    return NULL;
}

bool rig_open(rig *r, const char *name)
{
    const rig_backend *backend = find_backend(name);
    if (!backend)
        return fail("--device is cpu or, if the CUDA toolkit was found when building, cuda");
    *r = (rig){.backend = backend};
    if (succeeded(tw_device_open(backend->kind, 0, &r->device)) && backend->open(r) &&
        make_noise(r, TW_F32) && make_noise(r, TW_F64))
        return true;
    rig_close(r);
    return false;
}

void rig_close(rig *r)
{
    tw_free(r->device, r->noise[TW_F32]);
    tw_free(r->device, r->noise[TW_F64]);
    if (r->state)
        r->backend->close(r);
    tw_team_destroy(r->world);
    tw_device_close(r->device);
}

bool rig_fill(rig *r, tw_type type, int seed, void *memory, int64_t bytes)
{
    if (bytes == 0)
        return true;
    const char *block = (char *)r->noise[type] + seed % NOISE_SEEDS * real_bytes(type);
    int64_t filled = least(bytes, NOISE_PERIOD * real_bytes(type));
    bool ok = succeeded(tw_copy(r->device, memory, block, filled, r->stream));
    for (; ok && filled < bytes; filled *= 2) {
        const int64_t more = least(filled, bytes - filled);
        ok = succeeded(tw_copy(r->device, (char *)memory + filled, memory, more, r->stream));
    }
    return ok;
}

static bool reduce(rig *r, double (*combine)(double, double), double *value)
{
    double all[TW_MAX_RANKS];
    if (!r->world)
        return true;
    if (!succeeded(tw_team_allgather(r->world, value, all, sizeof *value)))
        return false;
    *value = all[0];
    for (int i = 1; i < tw_team_size(r->world); i++)
        *value = combine(*value, all[i]);
    return true;
}

static double add(double a, double b)
{
    return a + b;
}

bool rig_sum(rig *r, double *value)
{
    return reduce(r, add, value);
}

bool rig_max(rig *r, double *value)
{
    return reduce(r, fmax, value);
}

typedef struct {
    rig *rig;
    tw_type type;
    int threads;
    char *memory;
    double flops;
} probe;

static bool probe_copy(void *context)
{
    const probe *p = context;
    const int64_t half = p->rig->backend->probe_bytes / 2;
    return p->rig->backend->copy(p->rig, p->memory + half, p->memory, half, p->threads);
}

static bool probe_multiply(void *context)
{
    probe *p = context;
    return p->rig->backend->multiply(p->rig, p->type, p->memory, p->threads, &p->flops);
}

static bool measure_ceilings(rig *r, tw_type type, int threads)
{
    const int64_t bytes = r->backend->probe_bytes;
    void *memory;
    if (!succeeded(tw_alloc(r->device, bytes, &memory)))
        return false;
    probe p = {r, type, threads, memory, 0};
    contender copy = {.run = rig_sits_out(r) ? NULL : probe_copy, .context = &p};
    contender multiply = {.run = rig_sits_out(r) ? NULL : probe_multiply, .context = &p};
    const bool ok = rig_fill(r, type, 0, memory, bytes) && time_in_turn(r, &copy, 1, 1) &&
                    time_in_turn(r, &multiply, 1, 1);
    if (ok)
        r->ceilings[type] = (rig_ceilings){threads, (double)bytes / copy.ms, p.flops / multiply.ms};
    tw_free(r->device, memory);
    return ok;
}

bool rig_floor(rig *r, tw_type type, int threads, double bytes, double flops, double *ms)
{
    const rig_ceilings *ceilings = &r->ceilings[type];
    if (ceilings->threads != threads && !measure_ceilings(r, type, threads))
        return false;
    *ms = fmax(bytes / ceilings->bytes_per_ms, flops / ceilings->flops_per_ms);
    return true;
}
