/* The inside of a reshape, which reshape.c makes, schedule.c fills with moves and run.c runs. */
#ifndef TW_RESHAPE_RESHAPE_H
#define TW_RESHAPE_RESHAPE_H

#include "reshape/layout.h"
#include "reshape/mover.h"
#include "reshape/plan.h"

typedef struct {
    tw_mover sends, receives;
    /* Where each sender's bytes start in this rank's scratch, and then where they end. */
    int64_t deliveries[TW_MAX_RANKS + 1];
    int64_t starts[TW_MAX_RANKS]; /* where this rank's bytes start in each receiver's */
} tw_reshape_rank;

struct tw_reshape {
    tw_plan plan;
    tw_array array;
    bool sum;
    bool allows_in_place; /* a sum does only if no point can be both read and added to */
    tw_layout from, to;
    const tw_window *window;       /* that holds the destinations, or NULL */
    int64_t offsets[TW_MAX_RANKS]; /* theirs in it */
    tw_reshape_rank *locals;
};

/* Whether senders store into the destinations themselves, where they can map them. */
static inline bool tw_reshape_is_direct(const tw_reshape *reshape)
{
    return reshape->window && !reshape->sum;
}

/* Fills in the deliveries of the process's rank number `local`. */
void tw_reshape_lay_out_scratch(tw_reshape *reshape, int local);

/* Adds that rank's moves, once it knows its `starts`. */
tw_status tw_reshape_schedule(tw_reshape *reshape, int local);

#endif
