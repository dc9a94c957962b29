#include "box.h"

cufftResult tw_mp_box_read(int ndim, const long long *lower, const long long *upper,
                           const long long *strides, tw_box *box)
{
    if (ndim < 1 || ndim > TW_MAX_NDIM)
        return tw_mp_fail(CUFFT_INVALID_VALUE, "a box cannot have %d axes", ndim);
    if (!lower || !upper || !strides)
        return tw_mp_fail(CUFFT_INVALID_VALUE, "a corner of a box, or its strides, is NULL");
    *box = (tw_box){.upper = {1, 1, 1, 1}};
    for (int d = 0; d < ndim; d++) {
        box->lower[d] = lower[d];
        box->upper[d] = upper[d];
        box->stride[d] = strides[d];
    }
    return CUFFT_SUCCESS;
}

bool tw_mp_box_is_empty(const tw_box *box)
{
    bool empty = false;
    for (int d = 0; d < TW_MAX_NDIM; d++)
        empty |= box->upper[d] <= box->lower[d];
    return empty;
}

cufftResult tw_mp_box_check_strides(const tw_box *box)
{
    if (tw_mp_box_is_empty(box))
        return CUFFT_SUCCESS;
    bool given = false, single = true;
    for (int d = 0; d < TW_MAX_NDIM; d++) {
        given |= box->stride[d] != 0;
        single &= box->upper[d] - 1 == box->lower[d];
    }
    return given || single ? CUFFT_SUCCESS
                           : tw_mp_fail(CUFFT_INVALID_VALUE, "a box has strides that are all 0");
}
