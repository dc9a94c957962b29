#include "fft/roots.h"

#include <math.h>

void tw_root_set(tw_type type, void *table, int64_t index, int64_t k, int64_t n)
{
    /* Reduce to the nearest quarter turn in integers, so that no angle is larger than pi / 4 and
     * the roots on the axes are exact. */
    static const long double quarter_turn = 1.570796326794896619231321691639751442L;
    k %= n;
    const int64_t quarters = (8 * k + n) / (2 * n);
    const long double angle = quarter_turn * (long double)(4 * k - quarters * n) / (long double)n;
    const double c = (double)cosl(angle), s = (double)sinl(angle);
    const double cycle[] = {c, -s, -c, s, c};
    const double re = cycle[quarters % 4], im = cycle[quarters % 4 + 1];
    if (type == TW_F32) {
        ((float *)table)[2 * index] = (float)re;
        ((float *)table)[2 * index + 1] = (float)im;
    } else {
        ((double *)table)[2 * index] = re;
        ((double *)table)[2 * index + 1] = im;
    }
}

int64_t tw_packing_roots_count(int64_t n)
{
    return n / 2 + 1;
}

void tw_packing_roots(tw_type type, int64_t n, void *table)
{
    for (int64_t k = 0; k < tw_packing_roots_count(n); k++)
        tw_root_set(type, table, k, k, 2 * n);
}

int tw_split_roots_bits(int64_t n)
{
    int bits = 0;
    while ((int64_t)1 << 2 * bits < n)
        bits++;
    return bits;
}

int64_t tw_split_roots_count(int64_t n)
{
    return (int64_t)2 << tw_split_roots_bits(n);
}

void tw_split_roots(tw_type type, int64_t n, void *table)
{
    const int bits = tw_split_roots_bits(n);
    const int64_t half = (int64_t)1 << bits;
    for (int64_t k = 0; k < half; k++) {
        tw_root_set(type, table, k, k, n);
        tw_root_set(type, table, half + k, k << bits, n);
    }
}
