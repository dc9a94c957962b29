/* Scratch is a window, and all that puts its uses in order: across streams, lanes and processes. */
#ifndef TW_RESHAPE_SCRATCH_H
#define TW_RESHAPE_SCRATCH_H

#include <tilewave/reshape.h>

#include "comm/lanes.h"
#include "comm/window.h"
#include "reshape/handshake.h"
#include "runtime/turn.h"

struct tw_scratch {
    atomic_int holders; /* its maker, and the plans that were given it */
    tw_team *team;
    tw_window *window;
    tw_handshake handshake;
    tw_lanes lanes;
    tw_turns turns;
};

/* Collective, with a size for each rank of this process. `memory` is as in tw_scratch_desc. */
tw_status tw_scratch_make(tw_team *team, const int64_t *bytes, void *const *memory,
                          tw_scratch **scratch);

#endif
