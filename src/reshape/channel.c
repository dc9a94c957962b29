#include "reshape/channel.h"

tw_status tw_channel_create(tw_team *team, const int64_t *bytes, tw_channel *channel)
{
    *channel = (tw_channel){.team = team, .name = team->order.calls};
    TW_TRY(tw_window_make(team, bytes, &channel->window));
    TW_TRY(tw_handshake_create(team, &channel->handshake));
    return tw_team_agree(team, tw_lanes_create(team, &channel->lanes), NULL);
}

void tw_channel_destroy(tw_channel *channel)
{
    tw_lanes_destroy(&channel->lanes);
    tw_handshake_destroy(&channel->handshake);
    tw_window_release(&channel->window);
}

tw_status tw_channel_begin(const tw_channel *channel, int direction, tw_stream caller)
{
    tw_team *team = channel->team;
    /* Nobody can count a graph's replays. */
    if (team->order.ring && team->lanes[0]->ops->stream_capture(team->lanes[0], caller))
        team->order.ring = NULL;
    TW_TRY(tw_team_enter(team, channel->name << 2 | (uint64_t)(1 + direction)));
    TW_TRY(tw_handshake_enqueue(&channel->handshake, TW_HANDSHAKE_CLAIM, caller));
    return tw_lanes_fork(&channel->lanes, caller);
}

tw_status tw_channel_turn(const tw_channel *channel, tw_stream caller)
{
    TW_TRY(tw_lanes_join(&channel->lanes, caller));
    TW_TRY(tw_handshake_enqueue(&channel->handshake, TW_HANDSHAKE_READY, caller));
    return tw_lanes_fork(&channel->lanes, caller);
}

tw_status tw_channel_end(const tw_channel *channel, tw_stream caller)
{
    TW_TRY(tw_lanes_join(&channel->lanes, caller));
    return tw_handshake_enqueue(&channel->handshake, TW_HANDSHAKE_DRAIN, caller);
}

static char *own_memory(const tw_channel *channel, int local, tw_memory_kind kind)
{
    const tw_team *team = channel->team;
    return tw_window_address(&channel->window, kind, team->locals[local].lane, team->rank + local);
}

char *tw_channel_window(const tw_channel *channel, int local)
{
    return own_memory(channel, local, TW_MEMORY_DEVICE);
}

tw_stream tw_channel_stream(const tw_channel *channel, int local, tw_stream caller)
{
    return tw_lane_stream(&channel->lanes, channel->team->locals[local].lane, caller);
}

tw_status tw_channel_collect(const tw_channel *channel, int local, int sender, tw_delivery delivery,
                             tw_stream caller)
{
    const tw_team *team = channel->team;
    if (delivery.bytes == 0 ||
        tw_team_route(team, sender, team->rank + local, NULL) == TW_ROUTE_MAPPED)
        return TW_OK;
    const tw_copy_desc copy = {.to = own_memory(channel, local, TW_MEMORY_DEVICE) + delivery.offset,
                               .from = own_memory(channel, local, TW_MEMORY_HOST) + delivery.offset,
                               .bytes = delivery.bytes,
                               .rows = delivery.rows,
                               .pitch = delivery.pitch};
    tw_device *device = tw_team_device(team, local);
    return device->ops->copy(device, &copy, tw_channel_stream(channel, local, caller));
}
