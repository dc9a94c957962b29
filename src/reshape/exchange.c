#include "reshape/exchange.h"

#include <stdlib.h>

#include "core/size.h"
#include "reshape/box.h"
#include "reshape/channel.h"

enum { LINE_BYTES = 128, SECTOR_BYTES = 32, MOST_PADDING = 16 << 20 };

struct tw_exchange {
    tw_team *team;
    tw_exchange_shape shape;
    tw_channel channel;
    void *tables[TW_MAX_RANKS][2]; /* by local rank and split axis */
};

static tw_slab slab(const tw_exchange_shape *shape, int axis, int rank)
{
    return tw_slab_of(shape->length[axis], shape->ranks, rank);
}

/* Rows on their way to Y slabs are stored in strips, which are slow unless they are aligned. So
 * those rows are padded, as far as that costs little memory. */
static int64_t row_pitch(const tw_exchange_shape *shape, int split, int64_t rows)
{
    for (int64_t bytes = LINE_BYTES; split == 1 && bytes >= SECTOR_BYTES; bytes /= 2) {
        const int64_t pitch = tw_round_up(shape->inner, bytes / shape->element_size),
                      extra = pitch - shape->inner;
        if (8 * extra <= shape->inner && rows * extra * shape->element_size <= MOST_PADDING)
            return pitch;
    }
    return shape->inner;
}

tw_window_strides tw_exchange_strides(const tw_exchange_shape *shape, int split)
{
    int64_t held[2] = {shape->length[0], shape->length[1]};
    held[split] = slab(shape, split, 0).count;
    const int64_t pitch = row_pitch(shape, split, shape->batch * held[0] * held[1]);
    return (tw_window_strides){held[0] * held[1] * pitch, {held[1] * pitch, pitch}};
}

int64_t tw_exchange_window_bytes(const tw_exchange_shape *shape, int rank)
{
    int64_t elements = 0;
    for (int split = 0; split < 2; split++) {
        if (slab(shape, split, rank).count > 0)
            elements = tw_max(elements, shape->batch * tw_exchange_strides(shape, split).batch);
    }
    return elements * shape->element_size;
}

int64_t tw_exchange_table_bytes(const tw_exchange_shape *shape)
{
    return (shape->length[0] + shape->length[1]) * (int64_t)sizeof(char *);
}

tw_traffic tw_exchange_traffic(const tw_exchange_shape *shape, int split, int sender)
{
    const int64_t held = slab(shape, 1 - split, sender).count,
                  kept = slab(shape, split, sender).count;
    const int receivers = (int)tw_min(shape->length[split], shape->ranks) - (kept > 0);
    return (tw_traffic){held > 0 ? receivers : 0, shape->batch * held *
                                                      (shape->length[split] - kept) * shape->inner *
                                                      shape->element_size};
}

/* Where a sender's points start in every window, in bytes. */
static int64_t sender_offset(const tw_exchange_shape *shape, int split, int sender)
{
    const int gathered = 1 - split;
    return slab(shape, gathered, sender).start * tw_exchange_strides(shape, split).axis[gathered] *
           shape->element_size;
}

static tw_status make_table(tw_exchange *exchange, int local, int split)
{
    const tw_exchange_shape *shape = &exchange->shape;
    const int sender = exchange->team->rank + local;
    const int64_t bytes = shape->length[split] * (int64_t)sizeof(char *);
    const int64_t step = tw_exchange_strides(shape, split).axis[split] * shape->element_size;
    void *table;
    TW_TRY(tw_alloc(NULL, bytes, &table));
    for (int owner = 0; owner < shape->ranks; owner++) {
        const tw_slab owned = slab(shape, split, owner);
        for (int64_t k = 0; k < owned.count; k++)
            ((char **)table)[owned.start + k] =
                tw_window_target(&exchange->channel.window, sender, owner) +
                sender_offset(shape, split, sender) + k * step;
    }
    const tw_status status = tw_upload(tw_team_device(exchange->team, local), table, bytes,
                                       &exchange->tables[local][split]);
    tw_free(NULL, table);
    return status;
}

static tw_status make_tables(tw_exchange *exchange)
{
    for (int local = 0; local < exchange->team->local_count; local++) {
        TW_TRY(make_table(exchange, local, 0));
        TW_TRY(make_table(exchange, local, 1));
    }
    return TW_OK;
}

static tw_status prepare(tw_exchange *exchange, tw_team *team, const tw_exchange_shape *shape)
{
    exchange->team = team;
    exchange->shape = *shape;
    int64_t bytes[TW_MAX_RANKS];
    for (int rank = 0; rank < team->size; rank++)
        bytes[rank] = tw_exchange_window_bytes(shape, rank);
    TW_TRY(tw_channel_create(team, bytes, &exchange->channel));
    return tw_team_agree(team, make_tables(exchange), NULL);
}

tw_status tw_exchange_create(tw_team *team, const tw_exchange_shape *shape, tw_exchange **exchange)
{
    tw_exchange *made = calloc(1, sizeof *made);
    if (!made)
        return tw_team_poison(team, tw_fail_memory());
    const tw_status status = prepare(made, team, shape);
    if (status == TW_OK)
        *exchange = made;
    else
        tw_exchange_destroy(made);
    return status;
}

void tw_exchange_destroy(tw_exchange *exchange)
{
    if (!exchange)
        return;
    tw_channel_destroy(&exchange->channel);
    for (int local = 0; local < exchange->team->local_count; local++) {
        tw_free(tw_team_device(exchange->team, local), exchange->tables[local][0]);
        tw_free(tw_team_device(exchange->team, local), exchange->tables[local][1]);
    }
    free(exchange);
}

char *tw_exchange_window(const tw_exchange *exchange, int local)
{
    return tw_channel_window(&exchange->channel, local);
}

void *tw_exchange_table(const tw_exchange *exchange, int local, int split)
{
    return exchange->tables[local][split];
}

tw_stream tw_exchange_stream(const tw_exchange *exchange, int local, tw_stream caller)
{
    return tw_channel_stream(&exchange->channel, local, caller);
}

static tw_status collect(const tw_exchange *exchange, int local, int split, tw_stream caller)
{
    const tw_exchange_shape *shape = &exchange->shape;
    const int receiver = exchange->team->rank + local, gathered = 1 - split;
    const tw_window_strides strides = tw_exchange_strides(shape, split);
    /* A sender's points are one run in each step of the axis outside the gathered one. */
    const int64_t pitch = gathered == 0 ? strides.batch : strides.axis[0];
    for (int sender = 0; sender < shape->ranks && slab(shape, split, receiver).count; sender++) {
        const int64_t sent = slab(shape, gathered, sender).count;
        const tw_delivery delivery = {.offset = sender_offset(shape, split, sender),
                                      .bytes = sent * strides.axis[gathered] * shape->element_size,
                                      .rows = shape->batch * strides.batch / pitch,
                                      .pitch = pitch * shape->element_size};
        TW_TRY(tw_channel_collect(&exchange->channel, local, sender, delivery, caller));
    }
    return TW_OK;
}

tw_status tw_exchange_begin(const tw_exchange *exchange, int split, tw_stream caller)
{
    return tw_channel_begin(&exchange->channel, split, caller);
}

tw_status tw_exchange_turn(const tw_exchange *exchange, int split, tw_stream caller)
{
    TW_TRY(tw_channel_turn(&exchange->channel, caller));
    for (int local = 0; local < exchange->team->local_count; local++)
        TW_TRY(collect(exchange, local, split, caller));
    return TW_OK;
}

tw_status tw_exchange_end(const tw_exchange *exchange, tw_stream caller)
{
    return tw_channel_end(&exchange->channel, caller);
}
