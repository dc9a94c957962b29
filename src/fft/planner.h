/* The planner: from a problem to the passes of one rank, for any device. */
#ifndef TW_FFT_PLANNER_H
#define TW_FFT_PLANNER_H

#include "fft/engine.h"
#include "fft/problem.h"

/* Three axes of Bluestein's transform, split as finely as 2^48 points can be, stay below this. */
enum { TW_MAX_PASSES = 64 };

typedef struct {
    const tw_target *target;
    tw_pass passes[TW_MAX_PASSES];
    int count;
    int before_exchange; /* how many of them come before the exchange, if there is one */
    int64_t work_bytes;

    /* While planning: */
    int64_t work_in_use;
    bool inverse;
    char label[sizeof((tw_pass *)NULL)->label];
} tw_pass_list;

void tw_plan_passes(const tw_problem *problem, const tw_target *target, int rank, bool inverse,
                    tw_pass_list *list);

/* For planner.c, from line.c: */

/* Appends a pass with the list's direction and label. */
void tw_append_pass(tw_pass_list *list, tw_pass pass);

/* Reserves work memory until `work_in_use` is set back, and returns its offset. */
int64_t tw_reserve_work(tw_pass_list *list, int64_t complex_numbers);

/* Whether an engine runs the step as it is. */
bool tw_step_is_direct(const tw_target *target, tw_step step);

/* Appends passes that transform some lines of any length. Their loops may be in any order. */
void tw_plan_lines(tw_pass_list *list, tw_step step);

#endif
