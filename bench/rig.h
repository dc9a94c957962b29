/* The rig is what every kind of case is measured on: a device and a stream, random data, a clock,
 * a comparison, and the device's ceilings. A backend supplies the few parts that depend on the
 * device. */
#ifndef BENCH_RIG_H
#define BENCH_RIG_H

#include <tilewave/tilewave.h>

typedef struct rig rig;

/* `rows` runs of `width` reals, each starting `pitch` reals after the one before. */
typedef struct {
    tw_type type;
    int64_t rows, width, pitch;
} rig_rows;

typedef struct {
    double difference, reference; /* sums of squares */
} rig_sums;

typedef struct {
    const char *name;
    tw_device_kind kind;
    int64_t probe_bytes; /* far more than the caches hold */
    bool (*open)(rig *r);
    void (*close)(rig *r);
    /* `stop` waits for the stream, and gives the time of the work enqueued since `start`. */
    bool (*start)(rig *r);
    bool (*stop)(rig *r, double *ms);
    /* Adds to `sums`, and may overwrite both arrays. */
    bool (*compare)(rig *r, rig_rows rows, void *values, void *reference, rig_sums *sums);
    /* Work that runs at the ceilings. `multiply` may use `memory`, which holds `probe_bytes` of
     * random reals, and says how many operations it did. */
    bool (*copy)(rig *r, char *to, const char *from, int64_t bytes, int threads);
    bool (*multiply)(rig *r, tw_type type, char *memory, int threads, double *flops);
} rig_backend;

extern const rig_backend rig_cpu, rig_cuda;

typedef struct {
    int threads; /* that they were measured with; 0 until then */
    double bytes_per_ms, flops_per_ms;
} rig_ceilings;

struct rig {
    const rig_backend *backend;
    void *state; /* the backend's */
    tw_device *device;
    tw_stream stream;
    tw_team *world; /* the processes that measure together; NULL for one */
    void *noise[2]; /* a block of random reals for each tw_type */
    rig_ceilings ceilings[2];
};

/* Opens the backend of that name, or for NULL the GPU if there is one. */
bool rig_open(rig *r, const char *name);
void rig_close(rig *r);

static inline int64_t real_bytes(tw_type type)
{
    return type == TW_F32 ? 4 : 8;
}

/* Fills device memory with reals in (-1, 1). Equal seeds give equal data. */
bool rig_fill(rig *r, tw_type type, int seed, void *memory, int64_t bytes);

/* Processes that share a GPU take turns on it, so only the first measures what the GPU can do. */
static inline bool rig_sits_out(const rig *r)
{
    return r->backend->kind == TW_DEVICE_CUDA && tw_team_rank(r->world) > 0;
}

/* The sum and the largest of a value over the world. Collective. */
bool rig_sum(rig *r, double *value);
bool rig_max(rig *r, double *value);

/* The least time in which this process could move so many bytes and do so many operations. */
bool rig_floor(rig *r, tw_type type, int threads, double bytes, double flops, double *ms);

#endif
