#include "boxes.h"

tw_box box_common(tw_box a, tw_box b)
{
    for (int d = 0; d < TW_MAX_NDIM; d++) {
        a.lower[d] = most(a.lower[d], b.lower[d]);
        a.upper[d] = most(least(a.upper[d], b.upper[d]), a.lower[d]);
    }
    return a;
}

int64_t box_offset(tw_box box, const int64_t *point)
{
    int64_t offset = 0;
    for (int d = 0; d < TW_MAX_NDIM; d++)
        offset += (point[d] - box.lower[d]) * box.stride[d];
    return offset;
}

axis_order box_order(tw_box box)
{
    axis_order order;
    for (int d = 0; d < TW_MAX_NDIM; d++) {
        box.stride[d] = box_extent(box, d) > 1 ? box.stride[d] : INT64_MAX;
        int i = d;
        for (; i > 0 && box.stride[order.axes[i - 1]] < box.stride[d]; i--)
            order.axes[i] = order.axes[i - 1];
        order.axes[i] = d;
    }
    return order;
}

tw_box box_packed(tw_box box, axis_order order)
{
    int64_t stride = 1;
    for (int i = TW_MAX_NDIM - 1; i >= 0; i--) {
        box.stride[order.axes[i]] = stride;
        stride *= most(box_extent(box, order.axes[i]), 1);
    }
    return box;
}

bool box_same_strides(tw_box a, tw_box b)
{
    for (int d = 0; d < TW_MAX_NDIM; d++)
        if (box_extent(a, d) > 1 && a.stride[d] != b.stride[d])
            return false;
    return true;
}
