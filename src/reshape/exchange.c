#include "reshape/exchange.h"

#include <string.h>

#include "core/size.h"

enum { LINE_BYTES = 128, SECTOR_BYTES = 32, MOST_PADDING = 16 << 20, SMALL_WASTE = 1 << 10 };

/* Each shape of cell needs a kernel of its own. */
enum { MOST_SHAPES = 4 };

static int64_t element_size(const tw_exchange *exchange)
{
    return exchange->to->array.element_size;
}

static int innermost(const tw_exchange *exchange)
{
    return exchange->order[TW_MAX_NDIM - 1];
}

static int64_t row_of(const tw_exchange *exchange, const tw_box *box)
{
    return tw_round_up(tw_max(tw_box_extent(box, innermost(exchange)), exchange->least_row),
                       exchange->row_multiple);
}

tw_box tw_exchange_box(const tw_exchange *exchange, int rank)
{
    tw_box box = exchange->to->boxes[rank];
    int64_t stride = 1;
    for (int i = TW_MAX_NDIM - 1; i >= 0; i--) {
        const int d = exchange->order[i];
        box.stride[d] = stride;
        stride *= tw_max(d == innermost(exchange) ? row_of(exchange, &box) : tw_box_extent(&box, d),
                         exchange->room[d]);
    }
    return box;
}

static int64_t bytes_of(const tw_exchange *exchange, int rank)
{
    tw_box box = tw_exchange_box(exchange, rank);
    box.upper[innermost(exchange)] = box.lower[innermost(exchange)] + row_of(exchange, &box);
    return tw_box_span(&box) * element_size(exchange);
}

static int64_t most_bytes(const tw_exchange *exchange)
{
    int64_t most = 0;
    for (int rank = 0; rank < exchange->to->ranks; rank++)
        most = tw_max(most, bytes_of(exchange, rank));
    return most;
}

/* A pass over planes stores rows in strips, which are slow unless they are aligned. So the rows are
 * padded, as far as that costs little memory. */
static int64_t aligned_row(const tw_exchange *exchange, int64_t row, int64_t bytes)
{
    for (int64_t unit = LINE_BYTES; unit >= SECTOR_BYTES; unit /= 2) {
        const int64_t extra = tw_round_up(row, unit / element_size(exchange)) - row;
        if (8 * extra <= row && bytes / row * extra <= MOST_PADDING)
            return row + extra;
    }
    return row;
}

/* Along the axes that a sender may store by, every rank has room for the longest run, unless that
 * wastes memory. */
void tw_exchange_lay_out(tw_exchange *exchange)
{
    const int inner = innermost(exchange);
    const int64_t packed = most_bytes(exchange);
    for (int rank = 0; rank < exchange->to->ranks; rank++) {
        const tw_box *box = &exchange->to->boxes[rank];
        for (int d = 0; d < TW_MAX_NDIM; d++) {
            if (exchange->axes >> d & 1)
                exchange->room[d] = tw_max(exchange->room[d], d == inner ? row_of(exchange, box)
                                                                         : tw_box_extent(box, d));
        }
    }
    if (exchange->axes >> inner & 1 && exchange->axes != 1u << inner)
        exchange->room[inner] = aligned_row(exchange, exchange->room[inner], packed);
    if (most_bytes(exchange) > packed + packed / 4 + SMALL_WASTE)
        memset(exchange->room, 0, sizeof exchange->room);
}

int64_t tw_exchange_start(const tw_exchange *exchange, int rank)
{
    int64_t start = 0;
    for (int i = 0; i < 2 && exchange->below[i]; i++)
        start = tw_max(start, tw_exchange_end(exchange->below[i], rank));
    return start;
}

int64_t tw_exchange_end(const tw_exchange *exchange, int rank)
{
    return tw_exchange_start(exchange, rank) +
           tw_round_up(bytes_of(exchange, rank), TW_WINDOW_ALIGNMENT);
}

static int64_t points_between(const tw_exchange *exchange, int sender, int receiver)
{
    const tw_layout *from = exchange->from, *to = exchange->to;
    int64_t points = 0;
    for (const tw_piece *a = tw_layout_begin(from, sender); a < tw_layout_end(from, sender); a++) {
        for (const tw_piece *b = tw_layout_begin(to, receiver); b < tw_layout_end(to, receiver);
             b++)
            points += tw_boxes_meet(&a->box, &b->box)
                          ? tw_box_points(tw_box_common(&a->box, &b->box))
                          : 0;
    }
    return points;
}

static int64_t points_without_owner(const tw_layout *layout, const tw_box *box)
{
    return tw_box_points(tw_box_common(box, &layout->gaps[0])) +
           tw_box_points(tw_box_common(box, &layout->gaps[1]));
}

static int64_t owners_in_even_split(const tw_layout *split, const tw_box *box)
{
    int64_t owners = 1;
    for (int d = 0; d < TW_MAX_NDIM; d++)
        owners *= tw_slab_owner(split->array.shape[d], split->parts[d], box->upper[d] - 1) -
                  tw_slab_owner(split->array.shape[d], split->parts[d], box->lower[d]) + 1;
    return owners;
}

/* The ranks that own some of a sender's points, without asking each where that can be helped. The
 * pieces of a run have an owner in common only if they reach them all. */
static int64_t count_owners(const tw_exchange *exchange, int sender)
{
    const tw_layout *from = exchange->from, *to = exchange->to;
    int64_t owners = 0;
    for (const tw_piece *own = tw_layout_begin(from, sender);
         to->parts[0] && own < tw_layout_end(from, sender); own++)
        owners += owners_in_even_split(to, &own->box);
    if (to->parts[0] || to->holders)
        return to->holders ? to->holders : tw_min(owners, to->count);
    for (int receiver = 0; receiver < to->ranks; receiver++)
        owners += points_between(exchange, sender, receiver) > 0;
    return owners;
}

tw_traffic tw_exchange_traffic(const tw_exchange *exchange, int sender)
{
    const tw_layout *from = exchange->from;
    const int64_t kept = points_between(exchange, sender, sender);
    int64_t points = 0;
    for (const tw_piece *own = tw_layout_begin(from, sender); own < tw_layout_end(from, sender);
         own++)
        points += tw_box_points(own->box) - points_without_owner(exchange->to, &own->box);
    return (tw_traffic){points > 0 ? count_owners(exchange, sender) - (kept > 0) : 0,
                        (points - kept) * element_size(exchange)};
}

/* Cuts every cell that straddles an index. Returns false if that makes too many. */
static bool cut_cells(tw_box *cells, int *count, int axis, int64_t index)
{
    for (int i = *count - 1; i >= 0; i--) {
        if (index <= cells[i].lower[axis] || index >= cells[i].upper[axis])
            continue;
        if (*count == TW_MAX_CELLS)
            return false;
        cells[*count] = cells[i];
        cells[i].upper[axis] = cells[(*count)++].lower[axis] = index;
    }
    return true;
}

static int count_shapes(const tw_box *cells, int count)
{
    int shapes = 0;
    for (int i = 0; i < count; i++) {
        int like = 0;
        while (!tw_box_same_size(&cells[like], &cells[i]))
            like++;
        shapes += like == i;
    }
    return shapes;
}

/* Gives a cell its owners' strides, if they agree. Its own axis takes those of the last. */
static bool adopt_strides(const tw_exchange *exchange, int axis, tw_box *cell)
{
    const tw_layout *to = exchange->to;
    bool agree = true, first = true;
    for (const tw_piece *piece = to->pieces; piece < to->pieces + to->count; piece++) {
        if (!tw_boxes_meet(cell, &piece->box))
            continue;
        const tw_box box = tw_exchange_box(exchange, piece->rank);
        for (int d = 0; d < TW_MAX_NDIM; d++) {
            agree &= first || d == axis || tw_box_extent(cell, d) == 1 ||
                     cell->stride[d] == box.stride[d];
            cell->stride[d] = box.stride[d];
        }
        first = false;
    }
    return agree;
}

int tw_exchange_cells(const tw_exchange *exchange, const tw_box *box, int axis,
                      tw_box cells[TW_MAX_CELLS])
{
    const tw_layout *to = exchange->to;
    int count = 1;
    if (points_without_owner(to, box) > 0)
        return 0;
    cells[0] = *box;
    for (const tw_piece *piece = to->pieces; piece < to->pieces + to->count; piece++) {
        if (!tw_boxes_meet(box, &piece->box))
            continue;
        /* A border between two pieces is the lower side of one. */
        for (int d = 0; d < TW_MAX_NDIM; d++) {
            if (d != axis && !cut_cells(cells, &count, d, piece->box.lower[d]))
                return 0;
        }
    }
    for (int i = 0; i < count; i++) {
        if (!adopt_strides(exchange, axis, &cells[i]))
            return 0;
    }
    return count_shapes(cells, count) <= MOST_SHAPES ? count : 0;
}

int64_t tw_exchange_grain(const tw_exchange *exchange, int axis)
{
    const tw_layout *to = exchange->to;
    const int64_t stride = tw_exchange_box(exchange, to->pieces->rank).stride[axis];
    int64_t grain = to->array.shape[axis];
    for (const tw_piece *piece = to->pieces; piece < to->pieces + to->count; piece++)
        grain = tw_exchange_box(exchange, piece->rank).stride[axis] == stride
                    ? tw_gcd(grain, piece->box.lower[axis])
                    : 1;
    return grain;
}

/* A region in a rank's scratch or mirror, which starts at `base`. `box` receives the strides. */
static tw_move_place place_of(const tw_exchange *exchange, char *base, int rank,
                              const tw_box *region, tw_box *box)
{
    *box = tw_exchange_box(exchange, rank);
    return (tw_move_place){base + tw_exchange_start(exchange, rank),
                           tw_box_offset(box, region->lower), box->stride};
}

void tw_exchange_fill_table(const tw_exchange *exchange, const tw_window *window, int sender,
                            const tw_box *cell, int axis, int64_t grain, char **table)
{
    const tw_layout *to = exchange->to;
    for (const tw_piece *piece = to->pieces; piece < to->pieces + to->count; piece++) {
        const tw_box region = tw_box_common(cell, &piece->box);
        if (tw_box_points(region) == 0)
            continue;
        tw_box box;
        const tw_move_place place = place_of(
            exchange, tw_window_target(window, sender, piece->rank), piece->rank, &region, &box);
        for (int64_t k = 0; k < tw_box_extent(&region, axis); k += grain)
            table[(region.lower[axis] + k) / grain] =
                place.base + (place.offset + k * box.stride[axis]) * element_size(exchange);
    }
}

tw_status tw_exchange_add_sends(const tw_exchange *exchange, const tw_window *window,
                                const tw_piece *piece, int source, tw_mover *mover)
{
    const tw_layout *to = exchange->to;
    /* Each sender starts with another receiver, so that they do not queue for one. */
    for (int i = 0; i < to->count; i++) {
        const tw_piece *owner = &to->pieces[(to->first_pieces[piece->rank + 1] + i) % to->count];
        tw_move move = {.region = tw_box_common(&piece->box, &owner->box), .source = source};
        if (tw_box_points(move.region) == 0)
            continue;
        tw_box box;
        move.from = tw_place_in(piece, &move.region);
        move.to = place_of(exchange, tw_window_target(window, piece->rank, owner->rank),
                           owner->rank, &move.region, &box);
        TW_TRY(tw_mover_add(mover, &move));
    }
    return TW_OK;
}

tw_status tw_exchange_add_fetches(const tw_exchange *exchange, const tw_window *window,
                                  int receiver, tw_mover *mover)
{
    const tw_layout *from = exchange->from, *to = exchange->to;
    for (const tw_piece *sent = from->pieces; sent < from->pieces + from->count; sent++) {
        if (tw_team_route(window->team, sent->rank, receiver, NULL) == TW_ROUTE_MAPPED)
            continue;
        for (const tw_piece *own = tw_layout_begin(to, receiver); own < tw_layout_end(to, receiver);
             own++) {
            tw_move move = {.region = tw_box_common(&sent->box, &own->box)};
            if (tw_box_points(move.region) == 0)
                continue;
            tw_box box;
            move.from = place_of(exchange, tw_window_inbox(window, sent->rank, receiver), receiver,
                                 &move.region, &box);
            move.to = place_of(exchange, tw_window_memory(window, receiver), receiver, &move.region,
                               &box);
            TW_TRY(tw_mover_add(mover, &move));
        }
    }
    return TW_OK;
}
