/* Packing as careful applications do it: memcpy for rows, and transposes in squares that stay in
 * the cache, with a loop for each common size of element. */
#include "reshape/parcel.h"

#include <string.h>

enum { SQUARE = 16 };

/* Joins the axes that are contiguous on both sides. */
static parcel parcel_of(tw_box region, const int64_t *to_strides, int64_t size)
{
    const axis_order order = box_order(region);
    parcel p = {.piece = size, .bytes = tw_box_points(region) * size};
    int depth = 0;
    for (int i = TW_MAX_NDIM - 1; i >= 0; i--) {
        const int d = order.axes[i];
        const parcel_loop next = {box_extent(region, d),
                                  {region.stride[d] * size, to_strides[d] * size}};
        parcel_loop *last = &p.loops[most(depth - 1, 0)];
        if (depth == 0 && next.stride[FROM] == p.piece && next.stride[TO] == p.piece)
            p.piece *= next.count;
        else if (depth > 0 && next.stride[FROM] == last->count * last->stride[FROM] &&
                 next.stride[TO] == last->count * last->stride[TO])
            last->count *= next.count;
        else if (next.count > 1)
            p.loops[depth++] = next;
    }
    while (depth < TW_MAX_NDIM)
        p.loops[depth++].count = 1;
    return p;
}

int parcels_between(const reshape_job *job, int sender, int receiver, parcel *parcels)
{
    const tw_box from = job->boxes[FROM][sender];
    const int64_t size = job->desc.element_size;
    int count = 0;
    for (int image = 0; image < MOST_PARCELS; image++) {
        tw_box to = job->boxes[TO][receiver];
        for (int d = 0, rest = image; d < TW_MAX_NDIM; d++, rest /= 3) {
            const int64_t shift = (rest % 3 - 1) * (d < job->desc.ndim ? job->desc.shape[d] : 1);
            to.lower[d] += shift;
            to.upper[d] += shift;
        }
        const tw_box region = box_common(from, to);
        const bool in_place = job->in_place && sender == receiver && image == MOST_PARCELS / 2;
        if (tw_box_points(region) == 0 || in_place)
            continue;
        parcel *p = &parcels[count++];
        *p = parcel_of(region, to.stride, size);
        p->offset[FROM] = box_offset(from, region.lower) * size;
        p->offset[TO] = box_offset(to, region.lower) * size;
    }
    return count;
}

parcel parcel_packed(parcel p, int side, int64_t offset)
{
    int64_t stride = p.piece;
    p.offset[side] = offset;
    for (parcel_loop *loop = p.loops; loop < p.loops + TW_MAX_NDIM; loop++) {
        loop->stride[side] = stride;
        stride *= loop->count;
    }
    return p;
}

#define INLINE static inline __attribute__((always_inline))

INLINE void move_piece(const tw_type *sum, char *restrict to, const char *restrict from,
                       int64_t bytes)
{
    if (!sum)
        memcpy(to, from, (size_t)bytes);
    else if (*sum == TW_F32)
        for (int64_t i = 0; i < bytes / 4; i++)
            ((float *)to)[i] += ((const float *)from)[i];
    else
        for (int64_t i = 0; i < bytes / 8; i++)
            ((double *)to)[i] += ((const double *)from)[i];
}

INLINE void move_plane(parcel_loop inner, parcel_loop outer, const tw_type *sum, const char *from,
                       char *to, int64_t piece)
{
    const int64_t side = inner.stride[FROM] > outer.stride[FROM] ? SQUARE : inner.count;
    for (int64_t row = 0; row < outer.count; row += side)
        for (int64_t column = 0; column < inner.count; column += side)
            for (int64_t j = row; j < least(row + side, outer.count); j++)
                for (int64_t i = column; i < least(column + side, inner.count); i++)
                    move_piece(sum, to + j * outer.stride[TO] + i * inner.stride[TO],
                               from + j * outer.stride[FROM] + i * inner.stride[FROM], piece);
}

static void move_any_plane(const parcel_loop *loops, const tw_type *sum, const char *from, char *to,
                           int64_t piece)
{
    switch (sum ? 0 : piece) {
    case 1:
        move_plane(loops[0], loops[1], NULL, from, to, 1);
        break;
    case 2:
        move_plane(loops[0], loops[1], NULL, from, to, 2);
        break;
    case 4:
        move_plane(loops[0], loops[1], NULL, from, to, 4);
        break;
    case 8:
        move_plane(loops[0], loops[1], NULL, from, to, 8);
        break;
    case 16:
        move_plane(loops[0], loops[1], NULL, from, to, 16);
        break;
    default:
        move_plane(loops[0], loops[1], sum, from, to, piece);
    }
}

void parcel_move(const parcel *p, const tw_type *sum, const char *from, char *to)
{
    /* The destination's innermost loop goes first, which leaves the source's second. */
    parcel_loop loops[TW_MAX_NDIM] = {p->loops[0]};
    for (int i = 1; i < TW_MAX_NDIM; i++) {
        loops[i] = p->loops[i];
        if (loops[i].count > 1 && loops[i].stride[TO] < loops[0].stride[TO]) {
            loops[i] = loops[0];
            loops[0] = p->loops[i];
        }
    }
    for (int64_t j = 0; j < loops[3].count; j++)
        for (int64_t i = 0; i < loops[2].count; i++)
            move_any_plane(
                loops, sum,
                from + p->offset[FROM] + j * loops[3].stride[FROM] + i * loops[2].stride[FROM],
                to + p->offset[TO] + j * loops[3].stride[TO] + i * loops[2].stride[TO], p->piece);
}
