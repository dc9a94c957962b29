/* How a peer without distributed transforms of its own moves an array between the ranks of one
 * process: it packs a block for each receiver, copies the blocks, and unpacks them. As in a tuned
 * application, a block that is contiguous on one side is not packed, or not unpacked. Packing is a
 * tw_reshape on one rank, which is as fast as a plain copy. */
#ifndef BENCH_FFT_EXCHANGE_H
#define BENCH_FFT_EXCHANGE_H

#include "crew.h"

/* An array in each rank's box. */
typedef struct {
    int64_t point_bytes;
    tw_box boxes[TW_MAX_RANKS];
    void *data[TW_MAX_RANKS];
} spread;

typedef struct exchange exchange;

/* Destroy it whenever `*made` was set. */
bool exchange_create(const crew *c, const spread *from, const spread *to, exchange **made);

/* Both accept NULL. */
bool exchange_run(const exchange *e);
void exchange_destroy(exchange *e);

#endif
