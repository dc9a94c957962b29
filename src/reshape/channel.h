/* The windows of a team, and the order in which its ranks may use them.
 *
 * A run is begin, the senders' stores, turn, the receivers' loads, end, with each rank's work on
 * its lane's stream. Runs must follow one another. */
#ifndef TW_RESHAPE_CHANNEL_H
#define TW_RESHAPE_CHANNEL_H

#include "comm/lanes.h"
#include "comm/window.h"
#include "reshape/handshake.h"

typedef struct {
    tw_team *team;
    uint64_t name; /* the same on every process */
    tw_window window;
    tw_handshake handshake;
    tw_lanes lanes;
} tw_channel;

/* Collective, with the size of every rank's window. Destroy it after a failure too, and only once
 * its runs are done; a zeroed struct is accepted. */
tw_status tw_channel_create(tw_team *team, const int64_t *bytes, tw_channel *channel);
void tw_channel_destroy(tw_channel *channel);

/* Every process passes the same `direction`, 0 or 1. */
tw_status tw_channel_begin(const tw_channel *channel, int direction, tw_stream caller);
tw_status tw_channel_turn(const tw_channel *channel, tw_stream caller);
tw_status tw_channel_end(const tw_channel *channel, tw_stream caller);

/* For the process's rank number `local`: */
char *tw_channel_window(const tw_channel *channel, int local);
tw_stream tw_channel_stream(const tw_channel *channel, int local, tw_stream caller);

/* Where in a window one sender stores, in bytes. */
typedef struct {
    int64_t offset, bytes, rows, pitch;
} tw_delivery;

/* After the turn: if the sender is staged, copies what it left in the mirror to the window. */
tw_status tw_channel_collect(const tw_channel *channel, int local, int sender, tw_delivery delivery,
                             tw_stream caller);

#endif
