#include "support/boxes.h"

#include <string.h>

/* Cuts a box in two, and again, until each rank has a part. */
static void bisect(uint64_t *state, int ndim, unsigned whole, tw_box box, tw_box *boxes, int count)
{
    if (count == 1) {
        *boxes = box;
        return;
    }
    int d = random_below(state, ndim);
    for (int tries = 0; tries < ndim && whole >> d & 1; tries++)
        d = (d + 1) % ndim;
    const int first = 1 + random_below(state, count - 1), side = random_below(state, 2);
    tw_box parts[] = {box, box};
    parts[0].upper[d] = parts[1].lower[d] =
        box.lower[d] + random_below(state, (int)(box.upper[d] - box.lower[d] + 1));
    bisect(state, ndim, whole, parts[side], boxes, first);
    bisect(state, ndim, whole, parts[!side], boxes + first, count - first);
}

void random_partition(uint64_t *state, int ndim, const int64_t *shape, unsigned whole,
                      tw_box *boxes, int count)
{
    tw_box all = {.upper = {1, 1, 1, 1}};
    memcpy(all.upper, shape, (size_t)ndim * sizeof *shape);
    bisect(state, ndim, whole, all, boxes, count);
}

void random_strides(uint64_t *state, int ndim, tw_box *box)
{
    int64_t stride = 1 + (random_below(state, 6) == 0);
    const bool row_major = random_below(state, 2);
    memset(box->stride, 0, sizeof box->stride);
    for (int left = ndim; left > 0; left--) {
        int d = row_major ? left - 1 : random_below(state, ndim);
        while (box->stride[d])
            d = (d + 1) % ndim;
        box->stride[d] = stride;
        stride *= tw_max(box->upper[d] - box->lower[d], 1) +
                  (random_below(state, 3) ? 0 : 1 + random_below(state, 2));
    }
}
