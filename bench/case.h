/* A case is one string. Its first word names its kind, and the kind reads the rest. */
#ifndef BENCH_CASE_H
#define BENCH_CASE_H

#include "rig.h"

/* Plain data, so that one process can hand it to another. NaN stands for "not measured". */
typedef struct {
    double ms, opposite_ms, floor_ms, plan_ms;
    int64_t scratch_bytes;
    char peer[96]; /* with its version; empty if there is none */
    double peer_ms;
    double error, tolerance; /* as the kind of case defines them */
} result;

typedef struct {
    const char *name;
    /* The MPI processes that the case wants on this rig; 1 if it runs in this process. */
    bool (*processes)(const rig *r, const char *arguments, int *count);
    bool (*measure)(rig *r, const char *arguments, result *out);
} case_kind;

extern const case_kind fft_kind, reshape_kind;

bool case_processes(const rig *r, const char *text, int *count);
bool case_measure(rig *r, const char *text, result *out);

#endif
