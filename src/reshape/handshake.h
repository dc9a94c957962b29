/* The synchronisation of an exchange between processes, on their streams.
 *
 * Each ordered pair of processes has two flags on a board. The sender *claims* the receiver's
 * window by waiting for `busy` to be clear and setting it; stores; and sets `ready`. The receiver
 * waits for `ready`, clears it, reads, and *drains* by clearing `busy`. So a fast rank's next run
 * cannot overwrite what its peer is still reading, and as no step depends on how many runs came
 * before, a captured graph replays correctly.
 *
 * A lost process matters exactly when its window is claimed and not drained. The team's monitor
 * then poisons the team, and holds every flag open so that the streams run to their end. */
#ifndef TW_RESHAPE_HANDSHAKE_H
#define TW_RESHAPE_HANDSHAKE_H

#include "comm/team.h"

typedef enum {
    TW_HANDSHAKE_CLAIM,
    TW_HANDSHAKE_READY, /* tell every peer, and wait for every peer */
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
