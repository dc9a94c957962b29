/* An engine turns passes into code for one kind of device. There are two: cpu/ and gpu/. */
#ifndef TW_FFT_ENGINE_H
#define TW_FFT_ENGINE_H

#include "fft/pass.h"
#include "runtime/device.h"

typedef struct tw_engine tw_engine;

typedef struct {
    const tw_engine *engine;
    tw_device *device;
    tw_type type;
    int threads; /* on the CPU */
} tw_target;

/* A pass made ready for a target. Each engine extends this with its own fields. */
typedef struct {
    tw_target target;
    tw_pass pass;
    int64_t scratch_bytes; /* what a run needs in tw_operands.scratch */
    int64_t table_bytes;   /* what `load` allocates */
    bool stateful;         /* it keeps state of its own, so two runs must not overlap */
    char method[256];      /* for people: the kernel, its radices and its tile */
} tw_routine;

/* The addresses for one run, with the places' offsets already added. */
typedef struct {
    const void *src;
    void *mid; /* step[0].dst of a pass over planes, or NULL */
    void *dst;
    void *scratch;       /* aligned to 256 bytes; other passes use it between runs */
    const void *factors; /* of a map: see tw_map_factors */
    bool independent;    /* it shares no memory with the pass before it in the stream */
} tw_operands;

struct tw_engine {
    /* Whether a step should run whole; if not, the planner splits its length. Lengths up to 32
     * always fit. */
    bool (*fits)(const tw_target *target, const tw_step *step);
    /* Whether a pass over planes, both of whose steps fit, beats a pass for each step. */
    bool (*fuses)(const tw_target *target, const tw_pass *pass);
    /* Decides how to run a pass, quickly and without touching the device. */
    tw_status (*create)(const tw_target *target, const tw_pass *pass, tw_routine **routine);
    /* Compiles and makes tables. Several routines may load at once, on different threads. */
    tw_status (*load)(tw_routine *routine);
    tw_status (*run)(const tw_routine *routine, const tw_operands *operands, tw_stream stream);
    /* Also for a routine whose `load` failed or was never called. */
    void (*destroy)(tw_routine *routine);
};

extern const tw_engine tw_cpu_engine, tw_gpu_engine;

#endif
