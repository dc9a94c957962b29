/* The usual ways to share an array among ranks: slabs, pencils and bricks. */
#include "core/status.h"
#include "reshape/box.h"

static int largest_prime_factor(int n)
{
    for (int p = 2; p <= n / p; p++) {
        while (n > p && n % p == 0)
            n /= p;
    }
    return n;
}

/* Each prime factor of the spare ranks, the largest first, cuts the free axis with the longest
 * runs. */
static tw_status choose_parts(int ndim, const int64_t *shape, const int *given, int ranks,
                              int *parts)
{
    int spare = ranks;
    for (int d = 0; d < ndim; d++) {
        parts[d] = given[d] ? given[d] : 1;
        if (parts[d] < 0 || spare % parts[d] != 0)
            return tw_fail(TW_ERR_ARGUMENT, "%d parts on axis %d do not suit %d ranks", parts[d], d,
                           ranks);
        spare /= parts[d];
    }
    while (spare > 1) {
        int longest = -1;
        for (int d = 0; d < ndim; d++) {
            if (!given[d] && (longest < 0 || shape[d] / parts[d] > shape[longest] / parts[longest]))
                longest = d;
        }
        if (longest < 0)
            return tw_fail(TW_ERR_ARGUMENT, "the parts multiply to %d, not to %d ranks",
                           ranks / spare, ranks);
        const int factor = largest_prime_factor(spare);
        parts[longest] *= factor;
        spare /= factor;
    }
    return TW_OK;
}

tw_status tw_box_split(int ndim, const int64_t shape[], const int parts[], int ranks, int rank,
                       tw_box *box)
{
    static const int all_free[TW_MAX_NDIM] = {0};
    TW_REQUIRE(shape);
    TW_REQUIRE(box);
    TW_TRY(tw_check_shape(ndim, shape));
    if (rank < 0 || rank >= ranks)
        return tw_fail(TW_ERR_ARGUMENT, "there is no rank %d among %d", rank, ranks);
    int chosen[TW_MAX_NDIM] = {1, 1, 1, 1};
    TW_TRY(choose_parts(ndim, shape, parts ? parts : all_free, ranks, chosen));
    tw_box own = {.lower = {0}};
    for (int d = TW_MAX_NDIM - 1; d >= 0; rank /= chosen[d--]) {
        const tw_slab run = tw_slab_of(d < ndim ? shape[d] : 1, chosen[d], rank % chosen[d]);
        own.lower[d] = run.start;
        own.upper[d] = run.start + run.count;
    }
    *box = tw_box_dense(own);
    return TW_OK;
}
