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

    const tw_exchange *exchange; /* if the pass stores to peers, */
    void *peers;                 /* and its table of their addresses */
} tw_stage;

/* A leg runs its fetcher, its stages and then its mover. */
typedef struct {
    tw_leg plan; /* with the numbers of stages in place of passes */
    tw_mover fetcher, mover;
} tw_program_leg;

typedef struct {
    const tw_itinerary *itinerary;
    tw_target target;
    int rank;
    tw_stage stages[2 * TW_MAX_PASSES];
    int stage_count;
    tw_program_leg legs[2][TW_MAX_STOPS]; /* forward and inverse */
    int64_t work_bytes, scratch_bytes, table_bytes;
    bool stateful; /* runs share more than constant tables */
} tw_program;

/* Destroy it after a failure too; a zeroed struct is accepted. It must not be moved. */
tw_status tw_program_create(const tw_itinerary *itinerary, tw_device *device, int threads, int rank,
                            tw_program *program);
void tw_program_destroy(tw_program *program);

/* From load.c. Compiles the kernels and makes the tables, for exchanges through `window`. */
tw_status tw_program_load(tw_program *program, const tw_window *window);

/* The memory that a program runs in: `work_bytes`, and then `scratch_bytes`. */
static inline int64_t tw_program_memory(const tw_program *program)
{
    return program->work_bytes + program->scratch_bytes;
}

/* All that a rank holds for the problem: that memory, its tables and its exchanges'. */
static inline int64_t tw_program_footprint(const tw_program *program)
{
    return tw_program_memory(program) + program->table_bytes +
           tw_itinerary_bytes(program->itinerary, program->rank);
}

/* The entries of a stage's table of peers. */
static inline int64_t tw_stage_peers(const tw_stage *stage)
{
    const tw_step *last = tw_last_step(&stage->routine->pass);
    return stage->exchange ? tw_form_elements(last->dst.view.form, last->n) : 0;
}

/* Enqueues the leg at a stop. `*after_peer` says whether the stream's last work is another rank's
 * pass at this stop that needs no work memory, and is updated for the next rank. */
tw_status tw_program_run(const tw_program *program, bool inverse, int stop,
                         void *const buffers[TW_BUFFERS], tw_stream stream, bool *after_peer);

/* From describe.c. `team` may be NULL. The text is allocated with malloc. */
tw_status tw_program_describe(const tw_program *program, const tw_team *team, char **text);

#endif
