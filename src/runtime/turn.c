#include "runtime/turn.h"

tw_status tw_turns_create(tw_device *device, tw_turns *turns)
{
    *turns = (tw_turns){.device = device};
    TW_TRY(device->ops->event_create(device, &turns->live));
    return device->ops->event_create(device, &turns->captured);
}

void tw_turns_destroy(tw_turns *turns)
{
    if (turns->live)
        turns->device->ops->event_destroy(turns->device, turns->live);
    if (turns->captured)
        turns->device->ops->event_destroy(turns->device, turns->captured);
}

void tw_turns_wait(const tw_turns *turns)
{
    turns->device->ops->event_sync(turns->device, turns->live);
}

tw_status tw_turn_begin(tw_turns *turns, tw_stream stream)
{
    tw_device *device = turns->device;
    const uint64_t capture = device->ops->stream_capture(device, stream);
    if (capture && capture != turns->capture)
        return TW_OK;
    return device->ops->event_wait(device, capture ? turns->captured : turns->live, stream);
}

tw_status tw_turn_end(tw_turns *turns, tw_stream stream)
{
    tw_device *device = turns->device;
    const uint64_t capture = device->ops->stream_capture(device, stream);
    if (capture)
        turns->capture = capture;
    return device->ops->event_record(device, capture ? turns->captured : turns->live, stream);
}
