/* The geometry that peers and oracles need, written apart from the library's. */
#ifndef BENCH_BOXES_H
#define BENCH_BOXES_H

#include <tilewave/reshape.h>

/* The axes from the outermost to the innermost. */
typedef struct {
    int axes[TW_MAX_NDIM];
} axis_order;

static inline int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t most(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t box_extent(tw_box box, int axis)
{
    return box.upper[axis] - box.lower[axis];
}

/* The points of `a` that are also in `b`, with the strides of `a`. It may be empty. */
tw_box box_common(tw_box a, tw_box b);

/* The element of a box's buffer that holds a point. */
int64_t box_offset(tw_box box, const int64_t *point);

/* Axes of one point come first. */
axis_order box_order(tw_box box);

/* The same points, without padding. */
tw_box box_packed(tw_box box, axis_order order);

/* Whether two boxes of the same points put each in the same element. */
bool box_same_strides(tw_box a, tw_box b);

#endif
