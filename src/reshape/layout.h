/* A layout says where every rank keeps its part of an array.
 *
 * A box that crosses a periodic edge is cut there into *pieces*, each moved back inside the array,
 * so that nothing else has to know about periods. */
#ifndef TW_RESHAPE_LAYOUT_H
#define TW_RESHAPE_LAYOUT_H

#include "reshape/box.h"

/* Axes past the last have length 1. */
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
    const char *role; /* "source" or "destination" */
    int ndim;
    tw_box *boxes;     /* by rank, with every axis and stride filled in */
    int64_t *bytes;    /* by rank: from its first element to the end of its last */
    tw_piece *pieces;  /* by rank, and the one that was not moved first */
    int *first_pieces; /* by rank, and then `count` */
    int count;
    bool wraps; /* some box crosses an edge */
} tw_layout;

/* Checks each box on its own. Destroy it after a failure too; a zeroed struct is accepted. */
tw_status tw_layout_create(const tw_array *array, const char *role, const tw_box *boxes, int ranks,
                           tw_layout *layout);
void tw_layout_destroy(tw_layout *layout);

/* Each fails with a message that names a region at fault. */
tw_status tw_layout_check_disjoint(const tw_layout *layout);
tw_status tw_layout_check_covers(const tw_layout *layout, const tw_array *array);

#endif
