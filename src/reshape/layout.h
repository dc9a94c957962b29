/* A layout says where every rank keeps its part of an array.
 *
 * A box that crosses a periodic edge is cut there into *pieces*, each moved back inside the array,
 * so that nothing else has to know about periods. */
#ifndef TW_RESHAPE_LAYOUT_H
#define TW_RESHAPE_LAYOUT_H

#include "reshape/box.h"

/* No box divides the axes past the last. They have length 1, unless they count a batch. */
typedef struct {
    int ndim;
    int64_t shape[TW_MAX_NDIM], element_size;
    bool periodic[TW_MAX_NDIM];
} tw_array;

typedef struct {
    tw_box box;     /* never empty */
    int64_t offset; /* the element of the buffer that holds its lower corner */
    int rank;
} tw_piece;

typedef struct {
    const char *role; /* such as "source" */
    tw_array array;
    int ranks;
    tw_box *boxes;     /* by rank, with every axis and stride filled in */
    int64_t *bytes;    /* by rank: from its first element to the end of its last */
    tw_piece *pieces;  /* by rank, and the one that was not moved first */
    int *first_pieces; /* by rank, and then `count` */
    int count;
    bool wraps;             /* some box crosses an edge */
    unsigned cut;           /* a bit for each axis that some box holds only a part of */
    int parts[TW_MAX_NDIM]; /* zero, unless its maker knows the boxes to be such an even split */

    /* Only if it is folded: */
    tw_box gaps[2]; /* what lies past the end of the line */
    int holders;    /* the ranks with a run, if no run is shorter than a row; or else 0 */
} tw_layout;

/* Checks each box on its own. Destroy it after a failure too; a zeroed struct is accepted. */
tw_status tw_layout_create(const tw_array *array, const char *role, const tw_box *boxes, int ranks,
                           tw_layout *layout);
void tw_layout_destroy(tw_layout *layout);

/* Each fails with a message that names a region at fault. */
tw_status tw_layout_check_disjoint(const tw_layout *layout);
tw_status tw_layout_check_covers(const tw_layout *layout);

/* The same boxes, made dense, in an array whose axes may differ where no box divides them. */
tw_status tw_layout_restate(const tw_layout *layout, const tw_array *array, tw_layout *restated);

/* The layout of a line, seen as rows of a plane: index i becomes i / row on axis `slow`, and i %
 * row on the other of the first two. A run is then up to three pieces, and its box is their hull.
 */
tw_status tw_layout_fold(const tw_layout *line, const tw_array *plane, int slow, tw_layout *folded);

static inline const tw_piece *tw_layout_begin(const tw_layout *layout, int rank)
{
    return layout->pieces + layout->first_pieces[rank];
}

static inline const tw_piece *tw_layout_end(const tw_layout *layout, int rank)
{
    return tw_layout_begin(layout, rank + 1);
}

#endif
