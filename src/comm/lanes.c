#include "comm/lanes.h"

#include <stdlib.h>

tw_status tw_lanes_create(const tw_team *team, tw_lanes *lanes)
{
    *lanes = (tw_lanes){team, calloc((size_t)team->lane_count, sizeof *lanes->each)};
    if (!lanes->each)
        return tw_fail_memory();
    for (int lane = 0; lane < team->lane_count && team->lane_count > 1; lane++) {
        tw_device *device = team->lanes[lane];
        TW_TRY(device->ops->event_create(device, &lanes->each[lane].event));
        if (lane > 0)
            TW_TRY(tw_stream_create(device, &lanes->each[lane].stream));
    }
    return TW_OK;
}

void tw_lanes_destroy(tw_lanes *lanes)
{
    for (int lane = 0; lanes->each && lane < lanes->team->lane_count; lane++) {
        tw_device *device = lanes->team->lanes[lane];
        tw_stream_destroy(device, lanes->each[lane].stream);
        if (lanes->each[lane].event)
            device->ops->event_destroy(device, lanes->each[lane].event);
    }
    free(lanes->each);
}

static tw_status mark(const tw_lanes *lanes, int lane, tw_stream caller)
{
    tw_device *device = lanes->team->lanes[lane];
    return device->ops->event_record(device, lanes->each[lane].event,
                                     tw_lane_stream(lanes, lane, caller));
}

static tw_status follow(const tw_lanes *lanes, int lane, int leader, tw_stream caller)
{
    tw_device *device = lanes->team->lanes[lane];
    return device->ops->event_wait(device, lanes->each[leader].event,
                                   tw_lane_stream(lanes, lane, caller));
}

tw_status tw_lanes_fork(const tw_lanes *lanes, tw_stream caller)
{
    if (lanes->team->lane_count > 1)
        TW_TRY(mark(lanes, 0, caller));
    for (int lane = 1; lane < lanes->team->lane_count; lane++)
        TW_TRY(follow(lanes, lane, 0, caller));
    return TW_OK;
}

tw_status tw_lanes_join(const tw_lanes *lanes, tw_stream caller)
{
    for (int lane = 1; lane < lanes->team->lane_count; lane++) {
        TW_TRY(mark(lanes, lane, caller));
        TW_TRY(follow(lanes, 0, lane, caller));
    }
    return TW_OK;
}
