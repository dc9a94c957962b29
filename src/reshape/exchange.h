/* The exchange between X slabs and Y slabs of an array [batch][X][Y][inner].
 *
 * It moves no data of its own. The senders' kernels store each point where it belongs in its
 * owner's window, through a table of addresses, and the owner's next kernel reads it there. A
 * window holds its rank's slab with the strides of the longest slab, so only the address of an
 * index on the split axis depends on the owner. One window serves both directions.
 *
 * A run takes the steps of a channel's; see channel.h. */
#ifndef TW_RESHAPE_EXCHANGE_H
#define TW_RESHAPE_EXCHANGE_H

#include "comm/team.h"

typedef struct {
    int ranks;
    int64_t batch, length[2], inner;
    int64_t element_size;
} tw_exchange_shape;

/* In elements, for a window that is split along axis 0 or 1. */
typedef struct {
    int64_t batch, axis[2];
} tw_window_strides;

tw_window_strides tw_exchange_strides(const tw_exchange_shape *shape, int split);
int64_t tw_exchange_window_bytes(const tw_exchange_shape *shape, int rank);

/* What a rank sends to the others in one run. */
typedef struct {
    int messages;
    int64_t bytes;
} tw_traffic;

tw_traffic tw_exchange_traffic(const tw_exchange_shape *shape, int split, int sender);

/* The device memory of a rank's two tables. */
int64_t tw_exchange_table_bytes(const tw_exchange_shape *shape);

typedef struct tw_exchange tw_exchange;

/* Collective. */
tw_status tw_exchange_create(tw_team *team, const tw_exchange_shape *shape, tw_exchange **exchange);

/* Only once its runs are done. Accepts NULL. */
void tw_exchange_destroy(tw_exchange *exchange);

/* For the process's rank number `local`: its window, and its table on the device. Entry k is the
 * address of the first point that it sends with index k on the axis that will be split. */
char *tw_exchange_window(const tw_exchange *exchange, int local);
void *tw_exchange_table(const tw_exchange *exchange, int local, int split);
tw_stream tw_exchange_stream(const tw_exchange *exchange, int local, tw_stream caller);

tw_status tw_exchange_begin(const tw_exchange *exchange, int split, tw_stream caller);
tw_status tw_exchange_turn(const tw_exchange *exchange, int split, tw_stream caller);
tw_status tw_exchange_end(const tw_exchange *exchange, tw_stream caller);

#endif
