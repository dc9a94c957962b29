/* An axis can be transformed wherever every rank holds it whole, and a real transform starts with
 * its last axis. There are so few ways to arrange that, that the search tries them all. */
#include "fft/stops.h"

#include <stdlib.h>
#include <string.h>

#include "core/size.h"
#include "core/status.h"

/* In twentieths of a sweep: a pass that only moves, one over lines, and one over planes. */
enum { MOVE_COST = 20, LINES_COST = 21, PLANES_COST = 28 };

typedef struct {
    const tw_problem *problem;
    unsigned needed, whole[TW_MAX_STOPS];
    tw_stop_list trial, best;
    int best_cost;
} search;

static int cost_of(const search *self)
{
    int cost = 0;
    for (int i = 0; i < self->trial.count; i++) {
        const unsigned axes = self->trial.axes[i];
        const int count = __builtin_popcount(axes);
        const bool planes = count > 1 && axes >> (self->problem->ndim - 1);
        cost += count == 0 ? MOVE_COST
                : planes   ? PLANES_COST + (count - 2) * LINES_COST
                           : count * LINES_COST;
    }
    return cost;
}

/* Tries each stop from `first` on for `axis`, and then for the axes before it. */
static void assign(search *self, int axis, int first)
{
    if (axis < 0 && cost_of(self) < self->best_cost) {
        self->best = self->trial;
        self->best_cost = cost_of(self);
    } else if (axis >= 0 && !(self->needed >> axis & 1)) {
        assign(self, axis - 1, first);
    } else if (axis >= 0) {
        const bool leads = self->problem->real && axis == self->problem->ndim - 1;
        for (int stop = first; stop < self->trial.count; stop++) {
            self->trial.axes[stop] |= 1u << axis;
            if (self->whole[stop] >> axis & 1)
                assign(self, axis - 1, leads ? stop : first);
            self->trial.axes[stop] &= ~(1u << axis);
        }
    }
}

/* Tries each kind for a stop and those before it. Pencils come first, as they send fewer messages,
 * and slabs only if there is a plane for every rank. */
static void try_kinds(search *self, int stop)
{
    const tw_problem *problem = self->problem;
    if (stop < 1) {
        self->whole[self->trial.count - 1] = ~problem->sides[TW_OUTPUT].cut;
        assign(self, 2, 0);
        return;
    }
    for (int i = 0; i < 2 * TW_MAX_NDIM; i++) {
        const tw_stop_kind kind = {i >= TW_MAX_NDIM, i % TW_MAX_NDIM};
        if (kind.slab ? problem->spectrum[kind.axis] < problem->ranks : kind.axis >= problem->ndim)
            continue;
        self->trial.kinds[stop] = kind;
        self->whole[stop] = kind.slab ? ~(1u << kind.axis) : 1u << kind.axis;
        try_kinds(self, stop - 1);
    }
}

tw_stop_list tw_choose_stops(const tw_problem *problem)
{
    const tw_layout *input = &problem->sides[TW_INPUT], *output = &problem->sides[TW_OUTPUT];
    search self = {.problem = problem, .whole = {~input->cut}, .best_cost = INT32_MAX};
    for (int d = 0; d < problem->ndim; d++)
        self.needed |=
            (unsigned)(problem->shape[d] > 1 || (problem->real && d == problem->ndim - 1)) << d;
    /* A single point takes a pass too, if only to be copied. */
    self.needed = self.needed ? self.needed : 1;
    const bool stays =
        input->count == 1 && output->count == 1 && input->pieces->rank == output->pieces->rank;
    for (self.trial.count = stays ? 1 : 2; self.best.count == 0 && self.trial.count <= TW_MAX_STOPS;
         self.trial.count++)
        try_kinds(&self, self.trial.count - 2);
    return self.best;
}

static tw_status split_evenly(const tw_array *array, const int *given, int ranks, tw_box *boxes,
                              int parts[TW_MAX_NDIM])
{
    TW_TRY(tw_choose_parts(TW_MAX_NDIM, array->shape, given, ranks, parts));
    for (int rank = 0; rank < ranks; rank++)
        boxes[rank] = tw_box_of_part(array->shape, parts, rank);
    return TW_OK;
}

/* A rank, and its run of one axis. */
typedef struct {
    int64_t lower, upper, rank;
} member;

static int compare_members(const void *left, const void *right)
{
    const member *a = left, *b = right;
    const int64_t order = a->lower != b->lower ? a->lower - b->lower : a->rank - b->rank;
    return (order > 0) - (order < 0);
}

/* Pencils that keep each rank's run of the axis `kept`, so that it exchanges only with the ranks of
 * that run. Those share out the axis `shared`. Returns the number of runs, or 0 if they overlap or
 * if a box would have more than `most` points. */
static int regroup(const tw_array *array, const tw_layout *before, int kept, int shared,
                   int64_t most, member *members, tw_box *boxes)
{
    for (int i = 0; i < before->count; i++) {
        const tw_piece *piece = &before->pieces[i];
        members[i] = (member){piece->box.lower[kept], piece->box.upper[kept], piece->rank};
    }
    qsort(members, (size_t)before->count, sizeof *members, compare_members);
    memset(boxes, 0, (size_t)before->ranks * sizeof *boxes);
    int runs = 0;
    for (int first = 0, end = 0; first < before->count; first = end, runs++) {
        for (; end < before->count && members[end].lower < members[first].upper; end++) {
            if (members[end].lower != members[first].lower ||
                members[end].upper != members[first].upper)
                return 0;
        }
        for (int i = first; i < end; i++) {
            const tw_slab slab = tw_slab_of(array->shape[shared], end - first, i - first);
            tw_box *box = &boxes[members[i].rank];
            memcpy(box->upper, array->shape, sizeof box->upper);
            box->lower[kept] = members[i].lower;
            box->upper[kept] = members[i].upper;
            box->lower[shared] = slab.start;
            box->upper[shared] = slab.start + slab.count;
            if (tw_box_points(*box) > most)
                return 0;
        }
    }
    return runs;
}

/* Replaces even pencils by those with the most runs in common with `before`, if they are nearly as
 * well balanced. */
static tw_status follow(const tw_array *array, const tw_layout *before, int axis, tw_box *boxes,
                        int parts[TW_MAX_NDIM])
{
    const size_t ranks = (size_t)before->ranks;
    const int64_t most = tw_box_points(boxes[0]) + tw_box_points(boxes[0]) / 8;
    member *members = malloc(ranks * sizeof *members);
    tw_box *trial = malloc(ranks * sizeof *trial);
    for (int kept = TW_BATCH - 1, best = 0; members && trial && kept >= 0; kept--) {
        const int shared = TW_BATCH - axis - kept;
        const int runs =
            kept == axis ? 0 : regroup(array, before, kept, shared, most, members, trial);
        if (runs <= best)
            continue;
        best = runs;
        memcpy(boxes, trial, ranks * sizeof *boxes);
        for (int d = 0; d < TW_MAX_NDIM; d++)
            parts[d] = !before->parts[0] ? 0
                       : d == kept       ? runs
                       : d == shared     ? before->count / runs
                                         : 1;
    }
    const tw_status status = members && trial ? TW_OK : tw_fail_memory();
    free(trial);
    free(members);
    return status;
}

tw_status tw_lay_out_stop(const tw_array *array, tw_stop_kind kind, const tw_layout *before,
                          tw_layout *layout)
{
    int given[TW_MAX_NDIM], parts[TW_MAX_NDIM];
    for (int d = 0; d < TW_MAX_NDIM; d++)
        given[d] = kind.slab ? d != kind.axis : d == kind.axis || d == TW_BATCH;
    tw_box *boxes = malloc((size_t)before->ranks * sizeof *boxes);
    if (!boxes)
        return tw_fail_memory();
    tw_status status = split_evenly(array, given, before->ranks, boxes, parts);
    if (status == TW_OK && !kind.slab)
        status = follow(array, before, kind.axis, boxes, parts);
    if (status == TW_OK)
        status = tw_layout_create(array, "intermediate", boxes, before->ranks, layout);
    if (status == TW_OK)
        memcpy(layout->parts, parts, sizeof parts);
    free(boxes);
    return status;
}
