/* Real transforms of even length 2n at the cost of a complex one of length n.
 *
 * Take the real numbers as n complex pairs, with the transform Z. Their half spectrum X has n + 1
 * points, and X[k] and X[n - k] depend only on Z[k] and Z[n - k], where Z[n] is Z[0]. Both
 * functions convert one such couple in place, for 0 <= k <= n / 2 and w = exp(-2 pi i k / 2n). */
#ifndef TW_FFT_KERNELS_REAL_H
#define TW_FFT_KERNELS_REAL_H

#include "fft/kernels/maths.h"

/* From X to 2Z, before the transform back. Both are conjugated, as all data is inside an inverse
 * pass. The caller clears the imaginary parts of X[0] and X[n] first. */
TW_FN void tw_pack(tw_complex *low, tw_complex *high, tw_root w)
{
    const tw_complex even = tw_add(*low, tw_conj(*high));
    const tw_complex odd = tw_rotate(tw_times_minus_i(tw_sub(*low, tw_conj(*high))), w);
    *low = tw_add(even, odd);
    *high = tw_conj(tw_sub(even, odd));
}

/* From Z to X, after the forward transform: the same butterfly, halved. */
TW_FN void tw_unpack(tw_complex *low, tw_complex *high, tw_root w)
{
    tw_pack(low, high, w);
    *low = tw_scale(*low, (tw_real)0.5);
    *high = tw_scale(*high, (tw_real)0.5);
}

/* X[k] alone, from Z[k] and Z[n - k], for any k up to n. */
TW_FN tw_complex tw_unpack_one(tw_complex own, tw_complex other, tw_root w)
{
    const tw_root weight = {(1 + w.im) / 2, -w.re / 2};
    return tw_add(tw_conj(other), tw_rotate(tw_sub(own, tw_conj(other)), weight));
}

#endif
