#include "reshape/box.h"

#include <stdio.h>

#include "core/size.h"
#include "core/status.h"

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

int tw_slab_owner(int64_t length, int ranks, int64_t index)
{
    const int64_t least = length / ranks, longer = length % ranks;
    return (int)(index < longer * (least + 1) ? index / (least + 1) : (index - longer) / least);
}

bool tw_box_same_size(const tw_box *a, const tw_box *b)
{
    bool same = true;
    for (int d = 0; d < TW_MAX_NDIM; d++)
        same &= tw_box_extent(a, d) == tw_box_extent(b, d);
    return same;
}

static int64_t reach_further(int64_t span, const tw_box *box, int axis)
{
    const int64_t further = tw_saturating_mul(tw_box_extent(box, axis) - 1, box->stride[axis]);
    return further > INT64_MAX - span ? INT64_MAX : span + further;
}

bool tw_box_aliases(const tw_box *box)
{
    int axes[TW_MAX_NDIM];
    tw_box_order(box, axes);
    int64_t span = 1;
    for (int i = TW_MAX_NDIM - 1; i >= 0 && tw_box_points(*box) > 0; i--) {
        if (tw_box_extent(box, axes[i]) > 1 && box->stride[axes[i]] < span)
            return true;
        span = reach_further(span, box, axes[i]);
    }
    return false;
}

int64_t tw_box_span(const tw_box *box)
{
    int64_t span = tw_box_points(*box) > 0;
    for (int d = 0; span > 0 && d < TW_MAX_NDIM; d++)
        span = reach_further(span, box, d);
    return span;
}

tw_status tw_check_shape(int ndim, const int64_t *shape)
{
    if (ndim < 1 || ndim > TW_MAX_NDIM)
        return tw_fail(TW_ERR_ARGUMENT, "ndim is 1 to %d, not %d", TW_MAX_NDIM, ndim);
    int64_t points = 1;
    for (int d = 0; d < ndim; d++) {
        if (shape[d] < 1)
            return tw_fail(TW_ERR_ARGUMENT, "axis %d has length %lld", d, (long long)shape[d]);
        points = tw_saturating_mul(points, shape[d]);
    }
    return points <= TW_RESHAPE_MAX_BYTES
               ? TW_OK
               : tw_fail(TW_ERR_ARGUMENT, "the array has more than 2^52 points");
}

tw_box tw_box_dense(tw_box box)
{
    for (int d = 0; d < TW_MAX_NDIM; d++)
        box.stride[d] = 0;
    return tw_box_packed(box);
}

tw_box tw_box_packed(tw_box box)
{
    int axes[TW_MAX_NDIM];
    tw_box_order(&box, axes);
    int64_t stride = 1;
    for (int i = TW_MAX_NDIM - 1; i >= 0; i--) {
        box.stride[axes[i]] = stride;
        stride *= tw_max(box.upper[axes[i]] - box.lower[axes[i]], 1);
    }
    return box;
}

tw_box tw_box_common(const tw_box *a, const tw_box *b)
{
    tw_box common = *a;
    for (int d = 0; d < TW_MAX_NDIM; d++) {
        common.lower[d] = tw_max(a->lower[d], b->lower[d]);
        common.upper[d] = tw_max(tw_min(a->upper[d], b->upper[d]), common.lower[d]);
    }
    return common;
}

int64_t tw_box_offset(const tw_box *box, const int64_t *point)
{
    int64_t offset = 0;
    for (int d = 0; d < TW_MAX_NDIM; d++)
        offset += (point[d] - box->lower[d]) * box->stride[d];
    return offset;
}

void tw_box_order(const tw_box *box, int axes[TW_MAX_NDIM])
{
    for (int d = 0; d < TW_MAX_NDIM; d++) {
        int place = d;
        for (; place > 0 && box->stride[axes[place - 1]] < box->stride[d]; place--)
            axes[place] = axes[place - 1];
        axes[place] = d;
    }
}

tw_box_text tw_format_box(const tw_box *box, int ndim)
{
    tw_box_text out = {""};
    for (int d = 0, used = 0; d < ndim; d++)
        used += snprintf(out.text + used, sizeof out.text - (size_t)used, "%s[%lld, %lld)",
                         d ? " x " : "", (long long)box->lower[d], (long long)box->upper[d]);
    return out;
}
