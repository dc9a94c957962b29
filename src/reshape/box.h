/* The geometry of boxes. A slab is one of the nearly equal runs of an axis, the longer ones first.
 */
#ifndef TW_RESHAPE_BOX_H
#define TW_RESHAPE_BOX_H

#include <tilewave/reshape.h>

typedef struct {
    int64_t start, count;
} tw_slab;

tw_slab tw_slab_of(int64_t length, int ranks, int rank);

/* A row-major box: `slab` of one axis and the whole of the others, with rows `pitch` apart. */
tw_box tw_slab_box(int ndim, const int64_t *shape, int axis, tw_slab slab, int64_t pitch);

/* Checks the number of axes and their lengths. */
tw_status tw_check_shape(int ndim, const int64_t *shape);

/* The same points, row-major and without padding. */
tw_box tw_box_dense(tw_box box);

/* The same points and order of axes, without padding. */
tw_box tw_box_packed(tw_box box);

/* The points of `a` that are also in `b`, with the strides of `a`. It may be empty. */
tw_box tw_box_common(const tw_box *a, const tw_box *b);

static inline bool tw_box_contains(const tw_box *outer, const tw_box *inner)
{
    return tw_box_points(tw_box_common(inner, outer)) == tw_box_points(*inner);
}

/* The element of a box's buffer that holds a point. */
int64_t tw_box_offset(const tw_box *box, const int64_t *point);

/* The axes of a box, from that of the largest stride to that of the smallest. */
void tw_box_order(const tw_box *box, int axes[TW_MAX_NDIM]);

/* "[0, 4) x [2, 3)". It is a value, so a call can be an argument of printf. */
typedef struct {
    char text[TW_MAX_NDIM * 48];
} tw_box_text;

tw_box_text tw_format_box(const tw_box *box, int ndim);

#endif
