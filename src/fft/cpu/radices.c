/* Tries every way of factoring a length into the radices that have kernels. */
#include "fft/cpu/radices.h"

#include <limits.h>

#include "core/size.h"

/* Tenths of a cycle for each point, from timings with AVX2 on Zen 3. A large radix costs less in
 * the first stage, which has no twiddles and writes its outputs side by side. */
static const struct {
    int radix, first, later;
} costs[] = {
    {2, 39, 47},  {3, 41, 50},  {4, 37, 45},  {5, 51, 66},    {6, 42, 55},  {7, 64, 88},
    {8, 43, 55},  {9, 61, 73},  {10, 59, 70}, {11, 119, 138}, {12, 55, 70}, {13, 136, 159},
    {14, 81, 93}, {15, 68, 86}, {16, 59, 76}, {20, 66, 88},
};

enum {
    STAGE_COST = 10, /* besides, since tiles do not always fit that cache */
    STORE_COST = 55  /* a lone stage needs another to store its results */
};

/* Completes `chosen` for the remaining factor n, with entries of `costs` from `least` on. */
static tw_cpu_radices complete(tw_cpu_radices chosen, int64_t n, int least)
{
    if (n == 1) {
        chosen.cost += chosen.count == 1 ? STORE_COST : 0;
        return chosen;
    }
    tw_cpu_radices best = {.cost = INT_MAX};
    const bool first = chosen.count == 0;
    for (int i = least; i < TW_LENGTH(costs); i++) {
        if (n % costs[i].radix != 0)
            continue;
        tw_cpu_radices tried = chosen;
        tried.radix[tried.count++] = costs[i].radix;
        tried.cost += STAGE_COST + (first ? costs[i].first : costs[i].later);
        tried = complete(tried, n / costs[i].radix, first ? 0 : i);
        if (tried.cost < best.cost)
            best = tried;
    }
    return best;
}

tw_cpu_radices tw_cpu_choose_radices(int64_t n)
{
    return complete((tw_cpu_radices){0}, n, 0);
}
