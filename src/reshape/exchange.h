/* An exchange takes an array from one layout into the ranks' scratch in another.
 *
 * Where it can, it moves no data of its own: a sender's kernel stores each point in its owner's
 * scratch, and the owner's next kernel reads it there. A sender cuts its lines into *cells*, in
 * each of which the owner depends only on the index along the line, and has a table with an address
 * for each index. The owners of a cell must then have the same strides across it. Where they do
 * not, a mover sends. */
#ifndef TW_RESHAPE_EXCHANGE_H
#define TW_RESHAPE_EXCHANGE_H

#include "comm/window.h"
#include "reshape/place.h"

typedef struct tw_exchange {
    /* The caller sets these, and then calls tw_exchange_lay_out. */
    const tw_layout *from, *to;
    int order[TW_MAX_NDIM];             /* of the axes in scratch, the outermost first */
    int64_t least_row, row_multiple;    /* for the innermost, in elements */
    unsigned axes;                      /* a bit for each that the senders transform */
    const struct tw_exchange *below[2]; /* those whose memory this one's must follow, or NULL */

    int64_t room[TW_MAX_NDIM]; /* every rank's strides allow for so many points, and no less than
                                  its own */
} tw_exchange;

void tw_exchange_lay_out(tw_exchange *exchange);

/* What a rank receives, with its strides in scratch; and where it starts and ends there, in bytes.
 */
tw_box tw_exchange_box(const tw_exchange *exchange, int rank);
int64_t tw_exchange_start(const tw_exchange *exchange, int rank);
int64_t tw_exchange_end(const tw_exchange *exchange, int rank);

/* What a rank sends to the others. */
typedef struct {
    int64_t messages, bytes;
} tw_traffic;

tw_traffic tw_exchange_traffic(const tw_exchange *exchange, int sender);

enum { TW_MAX_CELLS = 32 };

/* Cuts a sender's lines along `axis` into cells, each with its owners' strides, and returns their
 * number. That is 0 if a mover would do better, or if some of the points have no owner. */
int tw_exchange_cells(const tw_exchange *exchange, const tw_box *box, int axis,
                      tw_box cells[TW_MAX_CELLS]);

/* The most indices along an axis that one entry of a table can serve: it divides every border
 * between receivers, and they all have the same stride there. */
int64_t tw_exchange_grain(const tw_exchange *exchange, int axis);

/* The addresses of a cell's first line, for every `grain`-th index. */
void tw_exchange_fill_table(const tw_exchange *exchange, const tw_window *window, int sender,
                            const tw_box *cell, int axis, int64_t grain, char **table);

/* Adds the moves that send a piece from buffer number `source`. */
tw_status tw_exchange_add_sends(const tw_exchange *exchange, const tw_window *window,
                                const tw_piece *piece, int source, tw_mover *mover);

/* Adds the moves that fetch what staged senders have left in a rank's mirror. */
tw_status tw_exchange_add_fetches(const tw_exchange *exchange, const tw_window *window,
                                  int receiver, tw_mover *mover);

#endif
