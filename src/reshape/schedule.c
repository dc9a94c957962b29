/* Which moves a reshape makes.
 *
 * Wherever a source piece meets a destination piece there is a *parcel*. Between ranks of one lane
 * it is moved once, by the receiver. Any other is packed into the receiver's window, in the order
 * of the destination's axes, and moved on from there. A window holds its parcels by sender, then by
 * destination piece, then by source piece. */
#include "core/size.h"
#include "reshape/reshape.h"

typedef struct {
    const tw_piece *from, *to;
    tw_box region;  /* with its strides in the window */
    int64_t offset; /* in elements, from the sender's first */
} parcel;

/* Steps through the parcels between two ranks. `next` starts as zeros, and ends past the receiver's
 * pieces. */
static bool next_parcel(const tw_reshape *reshape, int sender, int receiver, parcel *next)
{
    const tw_layout *from = &reshape->from, *to = &reshape->to;
    const tw_piece *first = from->pieces + from->first_pieces[sender],
                   *end = from->pieces + from->first_pieces[sender + 1];
    next->offset += tw_box_points(next->region);
    next->from = next->from ? next->from + 1 : first;
    next->to = next->to ? next->to : to->pieces + to->first_pieces[receiver];
    for (; next->to < to->pieces + to->first_pieces[receiver + 1]; next->to++, next->from = first) {
        for (; next->from < end; next->from++) {
            next->region = tw_box_common(&next->to->box, &next->from->box);
            if (tw_box_points(next->region) > 0) {
                next->region = tw_box_packed(next->region);
                return true;
            }
        }
    }
    return false;
}

static bool share_a_lane(const tw_team *team, int a, int b)
{
    return tw_team_lane_of(team, a) >= 0 && tw_team_lane_of(team, a) == tw_team_lane_of(team, b);
}

void tw_reshape_lay_out_window(tw_reshape *reshape, int local)
{
    const int receiver = reshape->team->rank + local;
    int64_t *deliveries = reshape->locals[local].deliveries;
    for (int sender = 0; sender < reshape->team->size; sender++) {
        parcel each = {0};
        while (!share_a_lane(reshape->team, sender, receiver) &&
               next_parcel(reshape, sender, receiver, &each))
            continue;
        deliveries[sender + 1] = deliveries[sender] + each.offset * reshape->array.element_size;
    }
}

static tw_move_place in_buffer(const tw_piece *piece, const tw_box *region)
{
    return (tw_move_place){NULL, piece->offset + tw_box_offset(&piece->box, region->lower),
                           piece->box.stride};
}

static tw_status schedule_sends(tw_reshape *reshape, int local, const int64_t *starts)
{
    const tw_team *team = reshape->team;
    const int sender = team->rank + local;
    /* Each sender starts with another receiver, so that they do not queue for one. */
    for (int i = 1; i < team->size; i++) {
        const int receiver = (sender + i) % team->size;
        for (parcel each = {0}; !share_a_lane(team, sender, receiver) &&
                                next_parcel(reshape, sender, receiver, &each);) {
            char *start =
                tw_window_target(&reshape->channel.window, sender, receiver) + starts[receiver];
            const tw_move move = {.region = each.region,
                                  .from = in_buffer(each.from, &each.region),
                                  .to = {start, each.offset, each.region.stride},
                                  .source = local};
            TW_TRY(tw_mover_add(&reshape->locals[local].sends, &move));
        }
    }
    return TW_OK;
}

/* The sum's state while one destination piece is scheduled. */
typedef struct {
    bool started;
    int count;
    tw_box regions[32]; /* that the current sweep adds to */
} running_sum;

/* The first parcel is stored if it fills the piece, which is otherwise cleared. The rest are added,
 * and wait for any that they overlap. */
static tw_status add_to_sum(tw_mover *mover, running_sum *sum, const tw_piece *piece, tw_move *move)
{
    const bool first = !sum->started;
    sum->started = true;
    if (first && tw_box_contains(&move->region, &piece->box))
        return tw_mover_add(mover, move);
    if (first) {
        const tw_move_place all = in_buffer(piece, &piece->box);
        TW_TRY(tw_mover_add(mover, &(tw_move){.region = piece->box,
                                              .from = all,
                                              .to = all,
                                              .op = TW_MOVE_CLEAR,
                                              .source = move->source}));
    }
    move->op = TW_MOVE_ADD;
    move->waits = sum->count == TW_LENGTH(sum->regions);
    for (int i = 0; i < sum->count; i++)
        move->waits |= tw_box_points(tw_box_common(&sum->regions[i], &move->region)) > 0;
    sum->count = move->waits ? 0 : sum->count;
    sum->regions[sum->count++] = move->region;
    return tw_mover_add(mover, move);
}

/* The receiver's own parcels come first, and then those of the ranks after it. `pending` holds each
 * sender's next parcel. */
static tw_status schedule_piece(tw_reshape *reshape, int local, const tw_piece *piece,
                                parcel *pending)
{
    const tw_team *team = reshape->team;
    tw_reshape_rank *own = &reshape->locals[local];
    running_sum sum = {0};
    for (int i = 0; i < team->size; i++) {
        const int sender = (piece->rank + i) % team->size;
        for (parcel *each = &pending[sender]; each->to == piece;
             next_parcel(reshape, sender, piece->rank, each)) {
            tw_move move = {
                .region = each->region, .to = in_buffer(piece, &each->region), .source = local};
            if (share_a_lane(team, sender, piece->rank)) {
                move.from = in_buffer(each->from, &each->region);
                move.source = sender - team->rank;
            } else {
                char *start = tw_channel_window(&reshape->channel, local) + own->deliveries[sender];
                move.from = (tw_move_place){start, each->offset, each->region.stride};
            }
            TW_TRY(reshape->sum ? add_to_sum(&own->receives, &sum, piece, &move)
                                : tw_mover_add(&own->receives, &move));
        }
    }
    return TW_OK;
}

tw_status tw_reshape_schedule(tw_reshape *reshape, int local, const int64_t *starts)
{
    const int *first_pieces = &reshape->to.first_pieces[reshape->team->rank + local];
    parcel pending[TW_MAX_RANKS] = {{0}};
    for (int sender = 0; sender < reshape->team->size; sender++)
        next_parcel(reshape, sender, reshape->team->rank + local, &pending[sender]);
    for (int i = first_pieces[0]; i < first_pieces[1]; i++)
        TW_TRY(schedule_piece(reshape, local, &reshape->to.pieces[i], pending));
    return schedule_sends(reshape, local, starts);
}
