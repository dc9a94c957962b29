/* The usual ways to share an array among ranks: slabs, pencils and bricks. */
#include <string.h>

#include "core/size.h"
#include "core/status.h"
#include "reshape/box.h"

/* A search for the parts whose largest box has the shortest edges, and then the fewest points. Any
 * choice that leaves no rank empty comes first. */
typedef struct {
    int ndim;
    const int64_t *shape;
    const int *given;
    int parts[TW_MAX_NDIM], best[TW_MAX_NDIM];
    int64_t edges, points; /* of the best */
} search;

static void consider(search *self)
{
    int64_t edges = 0, points = 1;
    for (int d = 0; d < self->ndim; d++) {
        const int64_t length = tw_ceil_div(self->shape[d], self->parts[d]);
        edges += length + (self->parts[d] > self->shape[d] ? TW_RESHAPE_MAX_BYTES : 0);
        points *= length;
    }
    if (edges < self->edges || (edges == self->edges && points < self->points)) {
        memcpy(self->best, self->parts, sizeof self->best);
        self->edges = edges;
        self->points = points;
    }
}

static void share_out(search *self, int d, int ranks);

static void try_parts(search *self, int d, int parts, int ranks)
{
    self->parts[d] = parts;
    if (parts > 0 && ranks % parts == 0)
        share_out(self, d + 1, ranks / parts);
}

/* Tries every way to share `ranks` among the axes from `d` on. */
static void share_out(search *self, int d, int ranks)
{
    if (d == self->ndim) {
        if (ranks == 1)
            consider(self);
    } else if (self->given && self->given[d]) {
        try_parts(self, d, self->given[d], ranks);
    } else if (d == self->ndim - 1) {
        try_parts(self, d, ranks, ranks);
    } else {
        for (int few = 1; few <= ranks / few; few++) {
            if (ranks % few == 0) {
                try_parts(self, d, ranks / few, ranks);
                try_parts(self, d, few, ranks);
            }
        }
    }
}

tw_status tw_choose_parts(int ndim, const int64_t *shape, const int *given, int ranks,
                          int parts[TW_MAX_NDIM])
{
    search found = {
        .ndim = ndim, .shape = shape, .given = given, .parts = {1, 1, 1, 1}, .edges = INT64_MAX};
    share_out(&found, 0, ranks);
    if (found.edges == INT64_MAX)
        return tw_fail(TW_ERR_ARGUMENT, "the parts cannot multiply to %d ranks", ranks);
    memcpy(parts, found.best, sizeof found.best);
    return TW_OK;
}

tw_box tw_box_of_part(const int64_t shape[TW_MAX_NDIM], const int parts[TW_MAX_NDIM], int rank)
{
    tw_box box = {.lower = {0}};
    for (int d = TW_MAX_NDIM - 1; d >= 0; rank /= parts[d--]) {
        const tw_slab run = tw_slab_of(shape[d], parts[d], rank % parts[d]);
        box.lower[d] = run.start;
        box.upper[d] = run.start + run.count;
    }
    return tw_box_dense(box);
}

tw_status tw_box_split(int ndim, const int64_t shape[], const int parts[], int ranks, int rank,
                       tw_box *box)
{
    TW_REQUIRE(shape);
    TW_REQUIRE(box);
    TW_TRY(tw_check_shape(ndim, shape));
    if (rank < 0 || rank >= ranks)
        return tw_fail(TW_ERR_ARGUMENT, "there is no rank %d among %d", rank, ranks);
    int chosen[TW_MAX_NDIM];
    int64_t lengths[TW_MAX_NDIM] = {1, 1, 1, 1};
    memcpy(lengths, shape, (size_t)ndim * sizeof *shape);
    TW_TRY(tw_choose_parts(ndim, shape, parts, ranks, chosen));
    *box = tw_box_of_part(lengths, chosen, rank);
    return TW_OK;
}
