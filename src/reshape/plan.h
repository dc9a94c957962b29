/* What transforms and reshapes have in common: a team, scratch, and the frame of a run.
 *
 * In a run each rank's work goes on its lane's stream. A *meeting* divides that work: whatever any
 * rank stored before it, every rank may load after it. Peers may store into a rank's scratch from
 * the start of a run, but into its other memory only after a meeting. */
#ifndef TW_RESHAPE_PLAN_H
#define TW_RESHAPE_PLAN_H

#include "reshape/scratch.h"

typedef struct {
    tw_team *team;
    uint64_t name; /* the same on every process */
    tw_scratch *scratch;
    bool shares;      /* the scratch was given */
    bool meets;       /* its runs have meetings */
    bool takes_turns; /* two of its runs must not overlap, or it must wait for them */
} tw_plan;

/* Collective. Close it after a failure too; a zeroed struct is accepted. */
tw_status tw_plan_open(tw_team *team, tw_device *device, tw_scratch *given, tw_plan *plan);

/* Waits for the plan's runs. It comes before all else when a plan is destroyed. */
void tw_plan_wait(tw_plan *plan);
void tw_plan_close(tw_plan *plan);

/* Makes scratch with a size for each rank of this process, or checks what was given. Collective. */
tw_status tw_plan_reserve(tw_plan *plan, const int64_t *bytes);

/* Checks that every process names the same window, or none, and that it is the team's. Collective.
 */
tw_status tw_plan_check_window(const tw_plan *plan, const char *role, const tw_window *window);

/* The CPU threads for each rank, when `asked` may be 0. */
int tw_plan_threads(const tw_plan *plan, int asked);

typedef struct {
    void *const *from, *const *to; /* by local rank */
    const char *single; /* if there is only one of each, the name of the call that takes lists */
    bool inverse;
    tw_stream stream;
} tw_run;

typedef struct {
    tw_status (*check)(const tw_plan *plan, const tw_run *run, int local);
    tw_status (*enqueue)(const tw_plan *plan, const tw_run *run);
} tw_plan_ops;

/* Checks each rank's buffers and enqueues the work. A failure poisons the team. */
tw_status tw_plan_run(tw_plan *plan, const tw_plan_ops *ops, const tw_run *run);

/* For `enqueue`: a run's meetings are numbered from 0. */
tw_status tw_plan_meet(const tw_plan *plan, const tw_run *run, int number);
tw_stream tw_plan_stream(const tw_plan *plan, const tw_run *run, int local);

#endif
