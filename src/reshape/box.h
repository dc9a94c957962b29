/* The geometry of boxes. A slab is one of the nearly equal runs of an axis, the longer ones first.
 */
#ifndef TW_RESHAPE_BOX_H
#define TW_RESHAPE_BOX_H

#include <tilewave/reshape.h>

typedef struct {
    int64_t start, count;
} tw_slab;

tw_slab tw_slab_of(int64_t length, int ranks, int rank);

/* The slab that holds an index. */
int tw_slab_owner(int64_t length, int ranks, int64_t index);

/* The two halves of tw_box_split. Axes past the last have one part, and here length 1. */
tw_status tw_choose_parts(int ndim, const int64_t *shape, const int *given, int ranks,
                          int parts[TW_MAX_NDIM]);
tw_box tw_box_of_part(const int64_t shape[TW_MAX_NDIM], const int parts[TW_MAX_NDIM], int rank);

static inline int64_t tw_box_extent(const tw_box *box, int axis)
{
    return box->upper[axis] - box->lower[axis];
}

bool tw_box_same_size(const tw_box *a, const tw_box *b);

/* Whether some stride fails to step past all that the smaller ones reach. */
bool tw_box_aliases(const tw_box *box);

/* The elements from a box's first to the end of its last, or INT64_MAX. */
int64_t tw_box_span(const tw_box *box);

/* Checks the number of axes and their lengths. */
tw_status tw_check_shape(int ndim, const int64_t *shape);

/* The same points, row-major and without padding. */
tw_box tw_box_dense(tw_box box);

/* The same points and order of axes, without padding. */
tw_box tw_box_packed(tw_box box);

/* The points of `a` that are also in `b`, with the strides of `a`. It may be empty. */
tw_box tw_box_common(const tw_box *a, const tw_box *b);

/* Whether two boxes that are not empty have a point in common. */
static inline bool tw_boxes_meet(const tw_box *a, const tw_box *b)
{
    for (int d = 0; d < TW_MAX_NDIM; d++) {
        if (a->upper[d] <= b->lower[d] || b->upper[d] <= a->lower[d])
            return false;
    }
    return true;
}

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
