/* Which moves a reshape makes.
 *
 * Wherever a source piece meets a destination piece there is a *parcel*. It is moved once if one of
 * its two ranks can reach both buffers. Any other is packed into the receiver's scratch, in the
 * order of the destination's axes, and moved on from there. Scratch holds its parcels by sender,
 * then by destination piece, then by source piece. */
#include "core/size.h"
#include "reshape/place.h"
#include "reshape/reshape.h"

typedef struct {
    const tw_piece *from, *to;
    tw_box region;  /* with its strides in scratch */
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

typedef enum { BY_SENDER, BY_RECEIVER, THROUGH_SCRATCH } way;

/* The points that are contiguous in `box`, of those that it shares with `other`. */
static int64_t shared_run(const tw_box *box, const tw_box *other)
{
    const tw_box common = tw_box_common(box, other);
    int order[TW_MAX_NDIM];
    tw_box_order(box, order);
    int64_t run = 1;
    for (int i = TW_MAX_NDIM - 1; i >= 0; i--) {
        if (box->stride[order[i]] == run)
            run *= common.upper[order[i]] - common.lower[order[i]];
    }
    return run;
}

/* A rank's moves advance together, and so share the sectors at the ends of its runs. That is worth
 * most to the side with the shorter runs. Between processes, a move after the meeting would add to
 * the wait instead. */
static bool receiver_is_faster(const tw_reshape *reshape, int sender, int receiver)
{
    const tw_team *team = reshape->plan.team;
    const tw_box *from = &reshape->from.boxes[sender], *to = &reshape->to.boxes[receiver];
    return team->mesh.processes == 1 && team->lane_count == 1 &&
           shared_run(to, from) <= shared_run(from, to);
}

static way way_between(const tw_reshape *reshape, int sender, int receiver)
{
    const tw_team *team = reshape->plan.team;
    if (tw_reshape_is_direct(reshape) &&
        tw_team_route(team, sender, receiver, NULL) == TW_ROUTE_MAPPED)
        return receiver_is_faster(reshape, sender, receiver) ? BY_RECEIVER : BY_SENDER;
    const int lane = tw_team_lane_of(team, sender);
    return lane >= 0 && lane == tw_team_lane_of(team, receiver) ? BY_RECEIVER : THROUGH_SCRATCH;
}

void tw_reshape_lay_out_scratch(tw_reshape *reshape, int local)
{
    const int receiver = reshape->plan.team->rank + local;
    int64_t *deliveries = reshape->locals[local].deliveries;
    for (int sender = 0; sender < reshape->plan.team->size; sender++) {
        parcel each = {0};
        while (way_between(reshape, sender, receiver) == THROUGH_SCRATCH &&
               next_parcel(reshape, sender, receiver, &each))
            continue;
        deliveries[sender + 1] = deliveries[sender] + each.offset * reshape->array.element_size;
    }
}

static tw_status schedule_sends(tw_reshape *reshape, int local)
{
    const tw_team *team = reshape->plan.team;
    tw_reshape_rank *own = &reshape->locals[local];
    const int sender = team->rank + local;
    /* Each sender starts with another receiver, so that they do not queue for one. */
    for (int i = 1; i <= team->size; i++) {
        const int receiver = (sender + i) % team->size;
        const way how = way_between(reshape, sender, receiver);
        for (parcel each = {0};
             how != BY_RECEIVER && next_parcel(reshape, sender, receiver, &each);) {
            tw_move move = {.region = each.region,
                            .from = tw_place_in(each.from, &each.region),
                            .source = local};
            if (how == BY_SENDER) {
                move.to = tw_place_in(each.to, &each.region);
                move.to.base = tw_window_target(reshape->window, sender, receiver) +
                               reshape->offsets[receiver];
            } else {
                char *start = tw_window_target(reshape->plan.scratch->window, sender, receiver);
                move.to =
                    (tw_move_place){start + own->starts[receiver], each.offset, each.region.stride};
            }
            TW_TRY(tw_mover_add(&own->sends, &move));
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
        const tw_move_place all = tw_place_in(piece, &piece->box);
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
    const tw_team *team = reshape->plan.team;
    tw_reshape_rank *own = &reshape->locals[local];
    running_sum sum = {0};
    for (int i = 0; i < team->size; i++) {
        const int sender = (piece->rank + i) % team->size;
        for (parcel *each = &pending[sender]; each->to == piece;
             next_parcel(reshape, sender, piece->rank, each)) {
            tw_move move = {
                .region = each->region, .to = tw_place_in(piece, &each->region), .source = local};
            if (way_between(reshape, sender, piece->rank) == BY_RECEIVER) {
                move.from = tw_place_in(each->from, &each->region);
                move.source = sender - team->rank;
            } else {
                char *start = tw_window_inbox(reshape->plan.scratch->window, sender, piece->rank);
                move.from = (tw_move_place){start + own->deliveries[sender], each->offset,
                                            each->region.stride};
            }
            TW_TRY(reshape->sum ? add_to_sum(&own->receives, &sum, piece, &move)
                                : tw_mover_add(&own->receives, &move));
        }
    }
    return TW_OK;
}

tw_status tw_reshape_schedule(tw_reshape *reshape, int local)
{
    const int receiver = reshape->plan.team->rank + local,
              *first_pieces = &reshape->to.first_pieces[receiver];
    parcel pending[TW_MAX_RANKS] = {{0}};
    for (int sender = 0; sender < reshape->plan.team->size; sender++) {
        if (way_between(reshape, sender, receiver) != BY_SENDER)
            next_parcel(reshape, sender, receiver, &pending[sender]);
    }
    for (int i = first_pieces[0]; i < first_pieces[1]; i++)
        TW_TRY(schedule_piece(reshape, local, &reshape->to.pieces[i], pending));
    return schedule_sends(reshape, local);
}
