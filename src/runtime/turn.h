/* Work that shares scratch takes turns, whichever streams it is enqueued on.
 *
 * A graph capture cannot wait for an event from outside it, so each capture has its own sequence of
 * turns, apart from the work that runs at once. */
#ifndef TW_RUNTIME_TURN_H
#define TW_RUNTIME_TURN_H

#include "runtime/device.h"

typedef struct {
    tw_device *device;
    tw_event live, captured;
    uint64_t capture; /* that `captured` was recorded in */
} tw_turns;

/* Destroy also after a failure. It waits for the last live turn, and accepts a zeroed struct. */
tw_status tw_turns_create(tw_device *device, tw_turns *turns);
void tw_turns_destroy(tw_turns *turns);

/* Only waits. */
void tw_turns_wait(const tw_turns *turns);

tw_status tw_turn_begin(tw_turns *turns, tw_stream stream);
tw_status tw_turn_end(tw_turns *turns, tw_stream stream);

#endif
