/* Slabs: an axis cut into nearly equal runs, the longer ones first. */
#ifndef TW_RESHAPE_BOX_H
#define TW_RESHAPE_BOX_H

#include <tilewave/reshape.h>

typedef struct {
    int64_t start, count;
} tw_slab;

tw_slab tw_slab_of(int64_t length, int ranks, int rank);

/* A row-major box: `slab` of one axis and the whole of the others, with rows `pitch` apart. */
tw_box tw_slab_box(int ndim, const int64_t *shape, int axis, tw_slab slab, int64_t pitch);

#endif
