/* One rank's passes in both directions, as routines of its device's engine. Making a program
 * touches no device, so it serves to explain a plan as well as to run it. */
#ifndef TW_FFT_PROGRAM_H
#define TW_FFT_PROGRAM_H

#include "fft/planner.h"

typedef struct {
    tw_routine *routine;
    /* A map's table is made once for all the passes that read it. */
    int64_t factor_bytes; /* 0 unless this pass holds its table */
    void *factors;
    void **factors_at; /* this pass's `factors` or an earlier one's; NULL without a table */
} tw_stage;

typedef struct {
    tw_target target;
    int rank;
    tw_stage stages[2 * TW_MAX_PASSES];
    /* Where the legs start and end: forward before and after the exchange, then the inverse's. */
    int legs[5];
    int64_t work_bytes, scratch_bytes, table_bytes;
    bool stateful; /* runs share more than constant tables */
} tw_program;

/* Destroy it after a failure too; a zeroed struct is accepted. It must not be moved. */
tw_status tw_program_create(const tw_problem *problem, tw_device *device, int threads, int rank,
                            tw_program *program);
void tw_program_destroy(tw_program *program);

/* Compiles the kernels and makes the tables. */
tw_status tw_program_load(tw_program *program);

/* The memory that a program runs in: `work_bytes`, and then `scratch_bytes`. */
static inline int64_t tw_program_memory(const tw_program *program)
{
    return program->work_bytes + program->scratch_bytes;
}

/* All that a rank holds for the problem: that memory, its tables and its window. */
int64_t tw_program_footprint(const tw_program *program, const tw_problem *problem);

/* Enqueues the first or the second leg. Without an exchange the first is empty. `*after_peer` says
 * whether the stream's last work is another rank's part of this leg that needs no work memory, and
 * is updated for the next rank. */
tw_status tw_program_run(const tw_program *program, bool inverse, int leg,
                         char *const buffers[TW_BUFFERS], tw_stream stream, bool *after_peer);

/* `team` may be NULL. The text is allocated with malloc. */
tw_status tw_program_describe(const tw_program *program, const tw_problem *problem,
                              const tw_team *team, char **text);

#endif
