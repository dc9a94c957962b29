#include "reshape/layout.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
            box->lower[d] = 0;
            box->upper[d] = array->shape[d];
            box->stride[d] = array->shape[d] > 1 ? box->stride[d] : 0;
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

/* The same for its strides. That of an axis of one point becomes 0. */
static const char *check_strides(const tw_array *array, tw_box *box, int64_t *bytes)
{
    bool given = false;
    for (int d = 0; d < TW_MAX_NDIM; d++)
        given |= box->stride[d] != 0;
    if (!given)
        *box = tw_box_dense(*box);
    for (int d = 0; d < TW_MAX_NDIM; d++)
        box->stride[d] = tw_box_extent(box, d) > 1 ? box->stride[d] : 0;
    if (tw_box_aliases(box))
        return "has strides that alias, interleave or are not positive";
    *bytes = tw_saturating_mul(tw_box_span(box), array->element_size);
    if (*bytes > TW_RESHAPE_MAX_BYTES)
        return "needs a buffer of more than 2^52 bytes";
    return NULL;
}

/* Returns the number of a box's pieces, and writes them unless `pieces` is NULL. */
static int cut(const tw_array *array, const tw_box *box, int rank, tw_piece *pieces)
{
    static const int periods[SHIFTS] = {0, 1, -1};
    const tw_box whole = whole_of(array);
    int count = 0;
    const int images = tw_box_contains(&whole, box) ? 1 : IMAGES;
    for (int image = 0; image < images; image++) {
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

static tw_status refuse_box(const tw_layout *layout, int rank, const tw_box *box, const char *fault)
{
    const tw_array *array = &layout->array;
    const tw_box whole = whole_of(array);
    char strides[TW_MAX_NDIM * 32] = "";
    for (int d = 0, used = 0;
         d < array->ndim || (d < TW_MAX_NDIM && array->shape[TW_MAX_NDIM - 1] > 1); d++) {
        if (d < array->ndim || array->shape[d] > 1)
            used += snprintf(strides + used, sizeof strides - (size_t)used, "%s%lld",
                             d == 0            ? ""
                             : d < array->ndim ? ", "
                                               : " and the distance ",
                             (long long)box->stride[d]);
    }
    return tw_fail(TW_ERR_ARGUMENT,
                   "the %s box of rank %d, %s, %s (the array is %s; the strides are %s)",
                   layout->role, rank, tw_format_box(box, array->ndim).text, fault,
                   tw_format_box(&whole, array->ndim).text, strides);
}

static tw_status start_layout(const tw_array *array, const char *role, int ranks, tw_layout *layout)
{
    *layout = (tw_layout){.role = role,
                          .array = *array,
                          .ranks = ranks,
                          .boxes = calloc((size_t)ranks, sizeof(tw_box)),
                          .bytes = calloc((size_t)ranks, sizeof(int64_t)),
                          .first_pieces = calloc((size_t)ranks + 1, sizeof(int))};
    return layout->boxes && layout->bytes && layout->first_pieces ? TW_OK : tw_fail_memory();
}

tw_status tw_layout_create(const tw_array *array, const char *role, const tw_box *boxes, int ranks,
                           tw_layout *layout)
{
    TW_TRY(start_layout(array, role, ranks, layout));
    const tw_box whole = whole_of(array);
    for (int rank = 0; rank < ranks; rank++) {
        tw_box *box = &layout->boxes[rank];
        *box = boxes[rank];
        const char *fault = check_corners(array, box);
        if (fault || (fault = check_strides(array, box, &layout->bytes[rank])))
            return refuse_box(layout, rank, &boxes[rank], fault);
        layout->wraps |= !tw_box_contains(&whole, box);
        for (int d = 0; layout->bytes[rank] > 0 && d < TW_MAX_NDIM; d++)
            layout->cut |= (unsigned)(tw_box_extent(box, d) < array->shape[d]) << d;
        layout->count += cut(array, box, rank, NULL);
        layout->first_pieces[rank + 1] = layout->count;
    }
    if (!(layout->pieces = calloc((size_t)layout->count + 1, sizeof(tw_piece))))
        return tw_fail_memory();
    for (int rank = 0; rank < ranks; rank++)
        cut(array, &layout->boxes[rank], rank, &layout->pieces[layout->first_pieces[rank]]);
    return TW_OK;
}

tw_status tw_layout_restate(const tw_layout *layout, const tw_array *array, tw_layout *restated)
{
    tw_box *boxes = calloc((size_t)layout->ranks, sizeof *boxes);
    if (!boxes)
        return tw_fail_memory();
    for (const tw_piece *piece = layout->pieces; piece < layout->pieces + layout->count; piece++) {
        for (int d = 0; d < TW_MAX_NDIM; d++) {
            boxes[piece->rank].lower[d] = piece->box.lower[d];
            boxes[piece->rank].upper[d] =
                layout->cut >> d & 1 ? piece->box.upper[d] : array->shape[d];
        }
    }
    const tw_status status = tw_layout_create(array, layout->role, boxes, layout->ranks, restated);
    memcpy(restated->parts, layout->parts, sizeof layout->parts);
    free(boxes);
    return status;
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
            if (!tw_boxes_meet(&a->box, &b->box))
                continue;
            const tw_box common = tw_box_common(&a->box, &b->box);
            return tw_fail(TW_ERR_ARGUMENT, "the %s boxes of ranks %d and %d overlap in %s",
                           layout->role, a->rank, b->rank,
                           tw_format_box(&common, layout->array.ndim).text);
        }
    }
    return TW_OK;
}

/* Takes out of `region` each piece that meets it, from piece `next` on. What one leaves is up to
 * two boxes for each axis, which the later pieces must cover. The largest of those stays in this
 * call, so the others at least halve. */
static tw_status check_covered(const tw_layout *layout, tw_box region, int next)
{
    for (; next < layout->count && tw_box_points(region) > 0; next++) {
        if (!tw_boxes_meet(&region, &layout->pieces[next].box))
            continue;
        const tw_box common = tw_box_common(&region, &layout->pieces[next].box);
        tw_box largest = {.lower = {0}};
        for (int side = 0; side < 2 * layout->array.ndim; side++) {
            const int d = side / 2;
            tw_box rest = region;
            if (side % 2 == 0)
                rest.upper[d] = region.lower[d] = common.lower[d];
            else
                rest.lower[d] = region.upper[d] = common.upper[d];
            const bool larger = tw_box_points(rest) > tw_box_points(largest);
            TW_TRY(check_covered(layout, larger ? largest : rest, next + 1));
            largest = larger ? rest : largest;
        }
        region = largest;
    }
    return tw_box_points(region) == 0
               ? TW_OK
               : tw_fail(TW_ERR_ARGUMENT, "the %s boxes leave a gap: no rank holds %s",
                         layout->role, tw_format_box(&region, layout->array.ndim).text);
}

tw_status tw_layout_check_covers(const tw_layout *layout)
{
    return check_covered(layout, whole_of(&layout->array), 0);
}

/* Adds the pieces of a run: the end of a row, whole rows, and the start of a row. */
static void fold_run(const tw_piece *run, int slow, tw_layout *folded)
{
    const int fast = 1 - slow;
    const int64_t row = folded->array.shape[fast], step = run->box.stride[0];
    const int64_t start = run->box.lower[0], end = run->box.upper[0];
    tw_box box = run->box;
    box.stride[fast] = step;
    box.stride[slow] = step * row;
    for (int64_t at = start; at < end;) {
        const int64_t rows = at % row ? 0 : (end - at) / row;
        box.lower[slow] = at / row;
        box.upper[slow] = at / row + tw_max(rows, 1);
        box.lower[fast] = at % row;
        box.upper[fast] = tw_min(row, at % row + end - at);
        folded->pieces[folded->count++] = (tw_piece){box, (at - start) * step, run->rank};
        at += tw_box_extent(&box, slow) * tw_box_extent(&box, fast);
    }
    if (box.upper[slow] > start / row + 1) {
        box.lower[slow] = start / row;
        box.lower[fast] = 0;
        box.upper[fast] = row;
    }
    folded->boxes[run->rank] = box;
}

tw_status tw_layout_fold(const tw_layout *line, const tw_array *plane, int slow, tw_layout *folded)
{
    TW_TRY(start_layout(plane, line->role, line->ranks, folded));
    if (!(folded->pieces = calloc(3 * (size_t)line->count, sizeof(tw_piece))))
        return tw_fail_memory();
    for (int rank = 0; rank < line->ranks; rank++) {
        if (line->bytes[rank] > 0)
            fold_run(tw_layout_begin(line, rank), slow, folded);
        folded->first_pieces[rank + 1] = folded->count;
    }
    const int64_t row = plane->shape[1 - slow], end = line->array.shape[0];
    bool all = true;
    for (const tw_piece *run = line->pieces; run < line->pieces + line->count; run++)
        all &= tw_box_extent(&run->box, 0) >= row;
    folded->holders = all ? line->count : 0;
    folded->gaps[0] = folded->gaps[1] = whole_of(plane);
    folded->gaps[0].lower[slow] = end / row;
    folded->gaps[0].upper[slow] = folded->gaps[1].lower[slow] = tw_ceil_div(end, row);
    folded->gaps[0].lower[1 - slow] = end % row;
    return TW_OK;
}
