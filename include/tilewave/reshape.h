/* Boxes: the part of a distributed array that one rank holds. */
#ifndef TILEWAVE_RESHAPE_H
#define TILEWAVE_RESHAPE_H

#include <tilewave/core.h>

#define TW_MAX_NDIM 4

/* The points with lower[d] <= i[d] < upper[d] on each axis d. Point i is element
 * sum((i[d] - lower[d]) * stride[d]) of the rank's buffer. Axes past the array's last have
 * lower 0, upper 1 and stride 1, so loops written for three axes serve one and two as well. */
typedef struct tw_box {
    int64_t lower[TW_MAX_NDIM];
    int64_t upper[TW_MAX_NDIM];
    int64_t stride[TW_MAX_NDIM];
} tw_box;

/* The number of points in a box, without any padding. */
TW_API int64_t tw_box_points(tw_box box);

#endif
