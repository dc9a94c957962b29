/* Streams for the lanes of a team, ordered on the caller's stream by events, which the scheduler
 * and a graph capture can both see. Lane 0 runs on the caller's stream itself. */
#ifndef TW_COMM_LANES_H
#define TW_COMM_LANES_H

#include "comm/team.h"

typedef struct {
    const tw_team *team;
    struct tw_lane {
        tw_stream stream;
        tw_event event;
    } * each;
} tw_lanes;

/* Destroy after a failure too; a zeroed struct is accepted. */
tw_status tw_lanes_create(const tw_team *team, tw_lanes *lanes);
void tw_lanes_destroy(tw_lanes *lanes);

/* After a fork every lane follows the caller's stream; after a join it follows every lane. */
tw_status tw_lanes_fork(const tw_lanes *lanes, tw_stream caller);
tw_status tw_lanes_join(const tw_lanes *lanes, tw_stream caller);

static inline tw_stream tw_lane_stream(const tw_lanes *lanes, int lane, tw_stream caller)
{
    return lane == 0 ? caller : lanes->each[lane].stream;
}

#endif
