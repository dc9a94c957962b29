#include "fft/exchange.h"

#include <stdlib.h>

#include "boxes.h"
#include "failure.h"

enum { SEND, RECEIVE };

/* What one rank sends to another. On each side, a contiguous block has no `mover` or `packed`. */
typedef struct {
    int64_t bytes;
    char *corner[2];
    void *packed[2];
    tw_reshape *mover[2];
} block;

struct exchange {
    rig *rig;
    int count;
    block blocks[];
};

static bool plan_mover(rig *r, int64_t point_bytes, tw_box from, tw_box to, tw_reshape **mover)
{
    tw_reshape_desc desc = {.device = r->device,
                            .ndim = TW_MAX_NDIM,
                            .element_size = point_bytes,
                            .from = &from,
                            .to = &to};
    for (int d = 0; d < TW_MAX_NDIM; d++) {
        desc.shape[d] = from.upper[d] = to.upper[d] = box_extent(from, d);
        from.lower[d] = to.lower[d] = 0;
    }
    return succeeded(tw_reshape_create(&desc, mover));
}

static bool plan_block(exchange *e, const spread *const sides[2], const int ranks[2])
{
    const tw_box boxes[] = {sides[SEND]->boxes[ranks[SEND]], sides[RECEIVE]->boxes[ranks[RECEIVE]]};
    const tw_box parts[] = {box_common(boxes[SEND], boxes[RECEIVE]),
                            box_common(boxes[RECEIVE], boxes[SEND])};
    const int64_t size = sides[SEND]->point_bytes;
    if (tw_box_points(parts[SEND]) == 0)
        return true;
    tw_box wire = box_packed(parts[SEND], box_order(parts[SEND]));
    if (!box_same_strides(wire, parts[SEND]))
        wire = box_packed(wire, box_order(parts[RECEIVE]));

    block *b = &e->blocks[e->count++];
    b->bytes = tw_box_points(wire) * size;
    for (int side = SEND; side <= RECEIVE; side++) {
        b->corner[side] =
            (char *)sides[side]->data[ranks[side]] + box_offset(boxes[side], wire.lower) * size;
        if (!box_same_strides(wire, parts[side]) &&
            !(succeeded(tw_alloc(e->rig->device, b->bytes, &b->packed[side])) &&
              plan_mover(e->rig, size, side == SEND ? parts[SEND] : wire,
                         side == SEND ? wire : parts[RECEIVE], &b->mover[side])))
            return false;
    }
    return true;
}

bool exchange_create(const crew *c, const spread *from, const spread *to, exchange **made)
{
    exchange *e = *made =
        calloc(1, sizeof *e + (size_t)c->ranks * (size_t)c->ranks * sizeof(block));
    if (!e)
        return fail("out of memory");
    e->rig = c->rig;
    for (int sender = 0; sender < c->ranks; sender++)
        for (int receiver = 0; receiver < c->ranks; receiver++)
            if (!plan_block(e, (const spread *[]){from, to}, (int[]){sender, receiver}))
                return false;
    return true;
}

static void *contiguous(const block *b, int side)
{
    return b->packed[side] ? b->packed[side] : b->corner[side];
}

static bool pack(rig *r, const block *b)
{
    return !b->mover[SEND] ||
           succeeded(tw_reshape_run(b->mover[SEND], b->corner[SEND], b->packed[SEND], r->stream));
}

static bool deliver(rig *r, const block *b)
{
    return r->backend->copy(r, contiguous(b, RECEIVE), contiguous(b, SEND), b->bytes, 1);
}

static bool unpack(rig *r, const block *b)
{
    return !b->mover[RECEIVE] || succeeded(tw_reshape_run(b->mover[RECEIVE], b->packed[RECEIVE],
                                                          b->corner[RECEIVE], r->stream));
}

static bool each_block(const exchange *e, bool (*step)(rig *, const block *))
{
    for (int i = 0; i < e->count; i++)
        if (!step(e->rig, &e->blocks[i]))
            return false;
    return true;
}

bool exchange_run(const exchange *e)
{
    return !e || (each_block(e, pack) && each_block(e, deliver) && each_block(e, unpack));
}

void exchange_destroy(exchange *e)
{
    for (int i = 0; e && i < e->count; i++) {
        for (int side = SEND; side <= RECEIVE; side++) {
            tw_reshape_destroy(e->blocks[i].mover[side]);
            tw_free(e->rig->device, e->blocks[i].packed[side]);
        }
    }
    free(e);
}
