/* Complex arithmetic for both devices and both precisions.
 *
 * The including file defines TW_REAL as float or double. On the CPU it may define TW_LANE as a
 * vector of those, and then each function here works on one line per lane. */
#ifndef TW_FFT_KERNELS_MATHS_H
#define TW_FFT_KERNELS_MATHS_H

#include "runtime/kernels/prelude.h"

#ifndef TW_LANE
#define TW_LANE TW_REAL
#endif

typedef TW_REAL tw_real;
typedef TW_LANE tw_lane;

/* A complex number in each lane. */
typedef struct TW_GPU_ALIGNED(2 * sizeof(tw_real)) {
    tw_lane re, im;
} tw_complex;

/* One complex number for all lanes, as tables hold them. */
typedef struct TW_GPU_ALIGNED(2 * sizeof(tw_real)) {
    tw_real re, im;
} tw_root;

TW_FN tw_complex tw_pair(tw_lane re, tw_lane im)
{
    const tw_complex z = {re, im};
    return z;
}

TW_FN tw_complex tw_add(tw_complex a, tw_complex b)
{
    return tw_pair(a.re + b.re, a.im + b.im);
}

TW_FN tw_complex tw_sub(tw_complex a, tw_complex b)
{
    return tw_pair(a.re - b.re, a.im - b.im);
}

TW_FN tw_complex tw_conj(tw_complex a)
{
    return tw_pair(a.re, -a.im);
}

TW_FN tw_complex tw_times_minus_i(tw_complex a)
{
    return tw_pair(a.im, -a.re);
}

TW_FN tw_complex tw_scale(tw_complex a, tw_real factor)
{
    return tw_pair(a.re * factor, a.im * factor);
}

TW_FN tw_complex tw_mul(tw_complex a, tw_complex b)
{
    return tw_pair(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

TW_FN tw_complex tw_rotate(tw_complex a, tw_root w)
{
    return tw_pair(a.re * w.re - a.im * w.im, a.re * w.im + a.im * w.re);
}

TW_FN tw_root tw_root_product(tw_root a, tw_root b)
{
    const tw_root w = {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    return w;
}

/* exp(-2 pi i k / n) for 0 <= k < n, from the table and the bits of tw_split_roots. */
TW_FN tw_root tw_root_lookup(const tw_root *table, int bits, long long k)
{
    const long long half = 1LL << bits;
    return tw_root_product(table[k & (half - 1)], table[half + (k >> bits)]);
}

#endif
