#include "reshape/layout.h"

#include <stdlib.h>

#include "core/size.h"
#include "core/status.h"

/* On each axis a piece is not moved, moved up a period or moved down one. */
enum { SHIFTS = 3, IMAGES = SHIFTS * SHIFTS * SHIFTS * SHIFTS };

static tw_box whole_of(const tw_array *array)
{
    tw_box whole = {.lower = {0}};
    for (int d = 0; d < TW_MAX_NDIM; d++)
        whole.upper[d] = array->shape[d];
    return whole;
}

/* Returns what is wrong with a box's corners, or NULL. An empty box may lie anywhere. */
static const char *check_corners(const tw_array *array, tw_box *box)
{
    bool empty = false, outside = false;
    for (int d = 0; d < TW_MAX_NDIM; d++) {
        if (d >= array->ndim) {
            box->lower[d] = box->stride[d] = 0;
            box->upper[d] = 1;
        }
        if (box->upper[d] < box->lower[d])
            return "has an upper corner below its lower one";
        const int64_t reach = array->periodic[d] ? array->shape[d] : 0;
        empty |= box->upper[d] == box->lower[d];
        outside |= box->lower[d] < -reach || box->upper[d] > array->shape[d] + reach;
    }
    if (empty)
        *box = (tw_box){.lower = {0}};
    return outside && !empty ? "reaches outside the array" : NULL;
}

/* The same for its strides. Each must step past all that the smaller ones reach. */
static const char *check_strides(const tw_array *array, tw_box *box, int64_t *bytes)
{
    bool given = false;
    for (int d = 0; d < TW_MAX_NDIM; d++)
        given |= box->stride[d] != 0;
    if (!given)
        *box = tw_box_dense(*box);
    int axes[TW_MAX_NDIM];
    tw_box_order(box, axes);
    const int64_t most = TW_RESHAPE_MAX_BYTES / array->element_size;
    int64_t span = tw_box_points(*box) > 0;
    for (int i = TW_MAX_NDIM - 1; i >= 0; i--) {
        const int64_t steps = box->upper[axes[i]] - box->lower[axes[i]] - 1;
        int64_t *stride = &box->stride[axes[i]];
        if (steps <= 0)
            *stride = 0;
        else if (*stride < span)
            return "has strides that alias, interleave or are not positive";
        else if (tw_saturating_mul(steps, *stride) > most - span)
            return "needs a buffer of more than 2^46 bytes";
        span += steps * *stride;
    }
    *bytes = span * array->element_size;
    return NULL;
}

/* Returns the number of a box's pieces, and writes them unless `pieces` is NULL. */
static int cut(const tw_array *array, const tw_box *box, int rank, tw_piece *pieces)
{
    static const int periods[SHIFTS] = {0, 1, -1};
    const tw_box whole = whole_of(array);
    int count = 0;
    for (int image = 0; image < IMAGES; image++) {
        tw_box moved = *box;
        for (int d = 0, digits = image; d < TW_MAX_NDIM; d++, digits /= SHIFTS) {
            moved.lower[d] += periods[digits % SHIFTS] * array->shape[d];
            moved.upper[d] += periods[digits % SHIFTS] * array->shape[d];
        }
        const tw_box inside = tw_box_common(&moved, &whole);
        if (tw_box_points(inside) == 0)
            continue;
        if (pieces)
            pieces[count] = (tw_piece){inside, tw_box_offset(&moved, inside.lower), rank};
        count++;
    }
    return count;
}

tw_status tw_layout_create(const tw_array *array, const char *role, const tw_box *boxes, int ranks,
                           tw_layout *layout)
{
    *layout = (tw_layout){.role = role,
                          .ndim = array->ndim,
                          .boxes = calloc((size_t)ranks, sizeof(tw_box)),
                          .bytes = calloc((size_t)ranks, sizeof(int64_t)),
                          .first_pieces = calloc((size_t)ranks + 1, sizeof(int))};
    if (!layout->boxes || !layout->bytes || !layout->first_pieces)
        return tw_fail_memory();
    const tw_box whole = whole_of(array);
    for (int rank = 0; rank < ranks; rank++) {
        tw_box *box = &layout->boxes[rank];
        *box = boxes[rank];
        const char *fault = check_corners(array, box);
        if (fault || (fault = check_strides(array, box, &layout->bytes[rank])))
            return tw_fail(TW_ERR_ARGUMENT, "the %s box of rank %d, %s, %s", role, rank,
                           tw_format_box(box, array->ndim).text, fault);
        layout->wraps |= !tw_box_contains(&whole, box);
        layout->count += cut(array, box, rank, NULL);
        layout->first_pieces[rank + 1] = layout->count;
    }
    if (!(layout->pieces = calloc((size_t)layout->count + 1, sizeof(tw_piece))))
        return tw_fail_memory();
    for (int rank = 0; rank < ranks; rank++)
        cut(array, &layout->boxes[rank], rank, &layout->pieces[layout->first_pieces[rank]]);
    return TW_OK;
}

void tw_layout_destroy(tw_layout *layout)
{
    free(layout->pieces);
    free(layout->first_pieces);
    free(layout->bytes);
    free(layout->boxes);
}

tw_status tw_layout_check_disjoint(const tw_layout *layout)
{
    for (const tw_piece *b = layout->pieces; b < layout->pieces + layout->count; b++) {
        for (const tw_piece *a = layout->pieces; a < b; a++) {
            const tw_box common = tw_box_common(&a->box, &b->box);
            if (tw_box_points(common) > 0)
                return tw_fail(TW_ERR_ARGUMENT, "the %s boxes of ranks %d and %d overlap in %s",
                               layout->role, a->rank, b->rank,
                               tw_format_box(&common, layout->ndim).text);
        }
    }
    return TW_OK;
}

/* Takes out of `region` the first piece that meets it, from piece `next` on. What remains is up to
 * two boxes for each axis, which the later pieces must cover. */
static tw_status check_covered(const tw_layout *layout, tw_box region, int next)
{
    for (; next < layout->count; next++) {
        const tw_box common = tw_box_common(&region, &layout->pieces[next].box);
        if (tw_box_points(common) == 0)
            continue;
        for (int d = 0; d < layout->ndim; d++) {
            tw_box below = region, above = region;
            below.upper[d] = region.lower[d] = common.lower[d];
            above.lower[d] = region.upper[d] = common.upper[d];
            if (tw_box_points(below) > 0)
                TW_TRY(check_covered(layout, below, next + 1));
            if (tw_box_points(above) > 0)
                TW_TRY(check_covered(layout, above, next + 1));
        }
        return TW_OK;
    }
    return tw_fail(TW_ERR_ARGUMENT, "the %s boxes leave a gap: no rank holds %s", layout->role,
                   tw_format_box(&region, layout->ndim).text);
}

tw_status tw_layout_check_covers(const tw_layout *layout, const tw_array *array)
{
    return check_covered(layout, whole_of(array), 0);
}
