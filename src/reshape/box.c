#include "reshape/box.h"

#include "core/size.h"

int64_t tw_box_points(tw_box box)
{
    int64_t points = 1;
    for (int d = 0; d < TW_MAX_NDIM; d++)
        points *= box.upper[d] - box.lower[d];
    return points;
}

tw_slab tw_slab_of(int64_t length, int ranks, int rank)
{
    const int64_t least = length / ranks, longer = length % ranks;
    return (tw_slab){rank * least + tw_min(rank, longer), least + (rank < longer)};
}

tw_box tw_slab_box(int ndim, const int64_t *shape, int axis, tw_slab slab, int64_t pitch)
{
    tw_box box;
    int64_t stride = 1;
    for (int d = TW_MAX_NDIM - 1; d >= 0; d--) {
        const tw_slab range = d == axis ? slab : (tw_slab){0, d < ndim ? shape[d] : 1};
        box.lower[d] = range.start;
        box.upper[d] = range.start + range.count;
        box.stride[d] = stride;
        stride *= d == ndim - 1 && d != axis ? pitch : range.count;
    }
    return box;
}
