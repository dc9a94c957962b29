/* The forward DFT of up to TW_MAX_RADIX points in registers, for any radix whose prime factors are
 * at most 13. The radix must be a constant: then every index and root here is one too, and the
 * compiler leaves straight-line code.
 *
 * Coprime factors are joined without twiddles (Good and Thomas), the powers of one prime with them
 * (Cooley and Tukey), and an odd prime uses the symmetry of its roots. */
#ifndef TW_FFT_KERNELS_BUTTERFLY_H
#define TW_FFT_KERNELS_BUTTERFLY_H

#include "fft/kernels/maths.h"
#include "fft/kernels/view.h"

/* The cosine (part 0) or sine (part 1) of k / q turns, for a prime power q and 0 <= k < q. */
TW_FN double tw_turn(int k, int q, int part)
{
    /* Half a turn for the largest power of each prime. */
    static const double table[][2] = {
        /* 32 */
        {1.0, 0.0},
        {0.9807852804032304, 0.19509032201612828},
        {0.9238795325112867, 0.3826834323650898},
        {0.8314696123025452, 0.5555702330196022},
        {0.7071067811865476, 0.7071067811865476},
        {0.5555702330196022, 0.8314696123025452},
        {0.3826834323650898, 0.9238795325112867},
        {0.19509032201612828, 0.9807852804032304},
        {0.0, 1.0},
        {-0.19509032201612828, 0.9807852804032304},
        {-0.3826834323650898, 0.9238795325112867},
        {-0.5555702330196022, 0.8314696123025452},
        {-0.7071067811865476, 0.7071067811865476},
        {-0.8314696123025452, 0.5555702330196022},
        {-0.9238795325112867, 0.3826834323650898},
        {-0.9807852804032304, 0.19509032201612828},
        {-1.0, 0.0},
        /* 27 */
        {1.0, 0.0},
        {0.9730448705798238, 0.23061587074244017},
        {0.8936326403234123, 0.44879918020046217},
        {0.766044443118978, 0.6427876096865394},
        {0.5971585917027862, 0.8021231927550437},
        {0.39607976603915684, 0.918216106880274},
        {0.17364817766693036, 0.984807753012208},
        {-0.05814482891047583, 0.9983081582712682},
        {-0.28680323271109026, 0.9579895123154889},
        {-0.5, 0.8660254037844386},
        {-0.6862416378687336, 0.7273736415730487},
        {-0.8354878114129364, 0.549508978070806},
        {-0.9396926207859084, 0.3420201433256687},
        {-0.993238357741943, 0.11609291412523023},
        /* 25 */
        {1.0, 0.0},
        {0.9685831611286311, 0.2486898871648548},
        {0.8763066800438636, 0.48175367410171527},
        {0.7289686274214116, 0.6845471059286887},
        {0.5358267949789967, 0.8443279255020151},
        {0.30901699437494745, 0.9510565162951535},
        {0.06279051952931337, 0.9980267284282716},
        {-0.18738131458572463, 0.9822872507286887},
        {-0.42577929156507266, 0.9048270524660196},
        {-0.6374239897486897, 0.7705132427757893},
        {-0.8090169943749475, 0.5877852522924731},
        {-0.9297764858882515, 0.368124552684678},
        {-0.9921147013144779, 0.12533323356430426},
        /* 7 */
        {1.0, 0.0},
        {0.6234898018587335, 0.7818314824680298},
        {-0.2225209339563144, 0.9749279121818236},
        {-0.9009688679024191, 0.4338837391175581},
        /* 11 */
        {1.0, 0.0},
        {0.8412535328311812, 0.5406408174555976},
        {0.41541501300188644, 0.9096319953545183},
        {-0.14231483827328514, 0.9898214418809327},
        {-0.6548607339452851, 0.7557495743542583},
        {-0.9594929736144974, 0.28173255684142967},
        /* 13 */
        {1.0, 0.0},
        {0.8854560256532099, 0.46472317204376856},
        {0.5680647467311558, 0.8229838658936564},
        {0.12053668025532305, 0.992708874098054},
        {-0.3546048870425356, 0.9350162426854148},
        {-0.7485107481711011, 0.6631226582407952},
        {-0.970941817426052, 0.23931566428755777},
    };
    const int whole = q % 2 == 0 ? 32 : q % 3 == 0 ? 27 : q % 5 == 0 ? 25 : q;
    const int start = whole == 32   ? 0
                      : whole == 27 ? 17
                      : whole == 25 ? 31
                      : whole == 7  ? 44
                      : whole == 11 ? 48
                                    : 54;
    const bool mirrored = 2 * k > q;
    const double value = table[start + (mirrored ? q - k : k) * (whole / q)][part];
    return mirrored && part ? -value : value;
}

/* a * exp(-2 pi i k / q). The larger of cosine and sine is factored out, so that its products fuse
 * into the additions that follow. */
TW_FN tw_complex tw_rotate_by(tw_complex a, int k, int q)
{
    if (k == 0)
        return a;
    if (4 * k == q)
        return tw_times_minus_i(a);
    const double c = tw_turn(k, q, 0), s = tw_turn(k, q, 1);
    const tw_complex b = tw_times_minus_i(a);
    if (c * c >= s * s)
        return tw_scale(tw_add(a, tw_scale(b, (tw_real)(s / c))), (tw_real)c);
    return tw_scale(tw_add(b, tw_scale(a, (tw_real)(c / s))), (tw_real)s);
}

TW_FN void tw_dft_2(tw_complex *v)
{
    const tw_complex a = v[0], b = v[1];
    v[0] = tw_add(a, b);
    v[1] = tw_sub(a, b);
}

TW_FN void tw_dft_4(tw_complex *v)
{
    const tw_complex a = tw_add(v[0], v[2]), b = tw_sub(v[0], v[2]);
    const tw_complex c = tw_add(v[1], v[3]), d = tw_times_minus_i(tw_sub(v[1], v[3]));
    v[0] = tw_add(a, c);
    v[1] = tw_add(b, d);
    v[2] = tw_sub(a, c);
    v[3] = tw_sub(b, d);
}

TW_FN void tw_dft_odd_prime(int p, tw_complex *v)
{
    tw_complex sum[7], difference[7];
    const tw_complex first = v[0];
    TW_UNROLL
    for (int j = 1; j <= p / 2; j++) {
        sum[j] = tw_add(v[j], v[p - j]);
        difference[j] = tw_times_minus_i(tw_sub(v[j], v[p - j]));
        v[0] = tw_add(v[0], sum[j]);
    }
    TW_UNROLL
    for (int k = 1; k <= p / 2; k++) {
        /* The first sine is factored out, as in tw_rotate_by. */
        const double sine = tw_turn(k, p, 1);
        tw_complex even = first, odd = difference[1];
        TW_UNROLL
        for (int j = 1; j <= p / 2; j++) {
            even = tw_add(even, tw_scale(sum[j], (tw_real)tw_turn(j * k % p, p, 0)));
            const tw_real ratio = (tw_real)(tw_turn(j * k % p, p, 1) / sine);
            if (j > 1)
                odd = tw_add(odd, tw_scale(difference[j], ratio));
        }
        v[k] = tw_add(even, tw_scale(odd, (tw_real)sine));
        v[p - k] = tw_sub(even, tw_scale(odd, (tw_real)sine));
    }
}

/* One level of decimation in frequency on q points, a power of the prime p: each run of `length`
 * points becomes `radix` runs that are ready for the next level. */
TW_FN void tw_dft_level(int p, int q, int length, int radix, tw_complex *v)
{
    if (radix == 1)
        return;
    const int span = length / radix;
    TW_UNROLL
    for (int b = 0; b < q / radix; b++) {
        tw_complex u[13];
        const int t = b % span, base = b / span * length + t;
        TW_UNROLL
        for (int j = 0; j < radix; j++)
            u[j] = v[base + j * span];
        if (p != 2)
            tw_dft_odd_prime(p, u);
        else if (radix == 4)
            tw_dft_4(u);
        else
            tw_dft_2(u);
        TW_UNROLL
        for (int j = 0; j < radix; j++)
            v[base + j * span] = tw_rotate_by(u[j], t * j, length);
    }
}

/* Transforms the factor of `radix` that is a power of the prime p, in place and in order. */
TW_FN void tw_dft_coprime_factor(int radix, int p, tw_complex *v)
{
    if (radix % p != 0)
        return;
    /* The factor is q = a * b * c, in levels of radix 4, 2 or p. */
    const int a = p == 2 && radix % 4 == 0 ? 4 : p;
    const int b = p == 2 && radix % 16 == 0 ? 4 : radix % (a * p) == 0 ? p : 1;
    const int c = radix % (a * b * p) == 0 ? p : 1;
    const int q = a * b * c, others = radix / q;
    TW_UNROLL
    for (int group = 0; group < others; group++) {
        tw_complex u[TW_MAX_RADIX];
        TW_UNROLL
        for (int j = 0; j < q; j++)
            u[j] = v[(group * q + j * others) % radix];
        tw_dft_level(p, q, q, a, u);
        if (p <= 5)
            tw_dft_level(p, q, b * c, b, u);
        if (p <= 3)
            tw_dft_level(p, q, c, c, u);
        TW_UNROLL
        for (int j = 0; j < q; j++) {
            const int k = j * others % q;
            v[(group * q + j * others) % radix] = u[(k % a * b + k / a % b) * c + k / (a * b)];
        }
    }
}

TW_FN void tw_dft(int radix, tw_complex *v)
{
    tw_dft_coprime_factor(radix, 2, v);
    tw_dft_coprime_factor(radix, 3, v);
    tw_dft_coprime_factor(radix, 5, v);
    tw_dft_coprime_factor(radix, 7, v);
    tw_dft_coprime_factor(radix, 11, v);
    tw_dft_coprime_factor(radix, 13, v);
}

#endif
