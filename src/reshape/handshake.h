/* The synchronisation of an exchange between processes, on their streams.
 *
 * Each ordered pair of processes has some flags on a board. At the start of a run the sender
 * *claims* the receiver's scratch by waiting for `busy` to be clear and setting it. At a *meeting*
 * it sets `ready`, which the receiver waits for and clears. At the end the receiver *drains* by
 * clearing `busy`. So a fast rank's next run cannot overwrite what its peer is still reading, and
 * as no step depends on how many runs came before, a captured graph replays correctly. Meetings
 * alternate between two `ready` flags, since a peer may reach the next before this one is cleared.
 *
 * A lost process matters exactly when its scratch is claimed and not drained. The team's monitor
 * then poisons the team, and holds every flag open so that the streams run to their end. */
#ifndef TW_RESHAPE_HANDSHAKE_H
#define TW_RESHAPE_HANDSHAKE_H

#include "comm/team.h"

typedef enum {
    TW_HANDSHAKE_CLAIM,
    TW_HANDSHAKE_MEET_EVEN,
    TW_HANDSHAKE_MEET_ODD,
    TW_HANDSHAKE_DRAIN,
    TW_HANDSHAKE_STEPS
} tw_handshake_step;

typedef struct {
    tw_team *team;
    tw_mapping board;
    tw_flag_op *ops[TW_HANDSHAKE_STEPS];
    int counts[TW_HANDSHAKE_STEPS];
    tw_watcher watcher;
} tw_handshake;

/* Collective. Destroy it after a failure too, and only once its streams are done; a zeroed struct
 * is accepted. With one process there is nothing to do, and every call does nothing. */
tw_status tw_handshake_create(tw_team *team, tw_handshake *handshake);
void tw_handshake_destroy(tw_handshake *handshake);

/* `stream` belongs to lane 0. */
tw_status tw_handshake_enqueue(const tw_handshake *handshake, tw_handshake_step step,
                               tw_stream stream);

#endif
