/* The planner: from an itinerary to the passes of one rank, for any device. */
#ifndef TW_FFT_PLANNER_H
#define TW_FFT_PLANNER_H

#include "fft/engine.h"
#include "fft/itinerary.h"

/* Three axes of Bluestein's transform, split as finely as 2^48 points can be, stay below 64. */
enum { TW_MAX_PASSES = 64 + 3 * TW_MAX_CELLS };

/* A rank's points in one of its buffers. */
typedef struct {
    tw_buffer buffer;
    int64_t offset; /* in bytes */
    tw_box box;
    bool real;
    bool loose; /* real rows that may start in the middle of a complex number */
} tw_holding;

/* A rank's work at one stop. */
typedef struct {
    int first, end; /* its passes */
    /* Unless its buffer is TW_BUFFER_NONE, what they leave for a mover to take to the next stop or
     * to the caller's destination. */
    tw_holding left;
} tw_leg;

typedef struct {
    const tw_target *target;
    tw_pass passes[TW_MAX_PASSES];
    int count;
    tw_leg legs[TW_MAX_STOPS];
    int64_t work_bytes;

    /* While planning: */
    int64_t work_in_use;
    bool inverse;
    char label[sizeof((tw_pass *)NULL)->label];
} tw_pass_list;

void tw_plan_passes(const tw_itinerary *itinerary, const tw_target *target, int rank, bool inverse,
                    tw_pass_list *list);

/* From leg.c: */

typedef struct {
    tw_holding src, dst;
    /* Where the data may stay between passes. With TW_BUFFER_NONE that takes work memory, which a
     * leg of one pass never needs. */
    tw_holding rest;
    const tw_exchange *exchange; /* if `dst` is the peers' scratch */
    unsigned axes;
    int real_axis; /* which comes first from a real source, and last to a real destination */
    bool halves;   /* along it, the complex side is half a spectrum */
    bool clashes;  /* `src` and `dst` share memory, but not line by line */
    int64_t twist; /* if not 0, the leg transforms the columns of a folded line of this length */
    bool weighs;   /* which is half the spectrum of a real one */
    double scale;
} tw_leg_task;

/* Appends a leg's passes, and returns what they leave. */
tw_holding tw_plan_leg(tw_pass_list *list, const tw_leg_task *task);

/* From line.c: */

/* Appends a pass with the list's direction and label. */
void tw_append_pass(tw_pass_list *list, tw_pass pass);

/* Appends a map that multiplies each line where it is. */
void tw_append_product(tw_pass_list *list, tw_step step, tw_factors factors);

/* Reserves work memory until `work_in_use` is set back, and returns its offset. */
int64_t tw_reserve_work(tw_pass_list *list, int64_t complex_numbers);

/* Whether an engine runs the step as it is. */
bool tw_step_is_direct(const tw_target *target, tw_step step);

/* Cuts a step into two direct ones, if the first one's length can divide `grain`. The first stores
 * in `mid` as the whole step would, and may do so in place. */
bool tw_factor_in_two(const tw_target *target, const tw_step *step, tw_place mid, int64_t grain,
                      tw_step steps[2]);

/* Appends passes that transform some lines of any length. Their loops may be in any order. Only a
 * direct step may store to peers. */
void tw_plan_lines(tw_pass_list *list, tw_step step);

#endif
