/* The inside of a reshape, which reshape.c makes, schedule.c fills with moves and run.c runs. */
#ifndef TW_RESHAPE_RESHAPE_H
#define TW_RESHAPE_RESHAPE_H

#include "reshape/channel.h"
#include "reshape/layout.h"
#include "reshape/mover.h"
#include "runtime/turn.h"

typedef struct {
    tw_mover sends, receives;
    int64_t deliveries[TW_MAX_RANKS +
                       1]; /* where each sender's bytes start in the window, and the end */
} tw_reshape_rank;

struct tw_reshape {
    tw_team *team;
    bool owns_team;
    tw_array array;
    bool sum;
    bool allows_in_place; /* a sum does only if no point can be both read and added to */
    tw_layout from, to;
    tw_channel channel;
    tw_reshape_rank *locals;
    tw_turns turns;
};

/* Fills in the deliveries of the process's rank number `local`. */
void tw_reshape_lay_out_window(tw_reshape *reshape, int local);

/* Adds that rank's moves. `starts` says where its bytes start in each rank's window. */
tw_status tw_reshape_schedule(tw_reshape *reshape, int local, const int64_t *starts);

#endif
