/* A map pass, one element at a time, for both devices. It reads a line in one form, extends it with
 * zeros, multiplies it by a table and writes it in another form. TW_LANE must be a scalar. */
#ifndef TW_FFT_KERNELS_MAP_H
#define TW_FFT_KERNELS_MAP_H

#include "fft/kernels/map_args.h"
#include "fft/kernels/real.h"

TW_FN tw_complex tw_map_element(const tw_map_args *map, long long line, long long k)
{
    const long long step = map->src_view.step, at = line + k * step;
    const tw_real *reals = (const tw_real *)map->src + at;
    if (map->src_view.form == TW_FORM_REAL)
        return tw_pair(*reals, 0);
    const tw_complex z = map->src_view.form == TW_FORM_PAIRS
                             ? tw_pair(reals[k * step], reals[(k + 1) * step])
                             : ((const tw_complex *)map->src)[at];
    return map->inverse ? tw_conj(z) : z;
}

/* Point k of the packed line or of its half spectrum, whichever memory does not hold. */
TW_FN tw_complex tw_map_couple(const tw_map_args *map, long long line, long long k, bool pack)
{
    const long long n = map->from, low_k = 2 * k > n ? n - k : k;
    const tw_root w = tw_root_lookup((const tw_root *)map->factors, map->root_bits, low_k);
    tw_complex low = tw_map_element(map, line, low_k);
    tw_complex high = tw_map_element(map, line, pack || low_k ? n - low_k : 0);
    if (pack && low_k == 0)
        low.im = high.im = 0;
    if (pack)
        tw_pack(&low, &high, w);
    else
        tw_unpack(&low, &high, w);
    return k == low_k ? low : high;
}

TW_FN tw_complex tw_map_value(const tw_map_args *map, long long line, long long k)
{
    const tw_form form = map->src_view.form;
    if (form == TW_FORM_PACKED || map->dst_view.form == TW_FORM_PACKED)
        return tw_map_couple(map, line, k, form == TW_FORM_PACKED);
    if (k >= map->from)
        return tw_pair(0, 0);
    const bool mirrored = form == TW_FORM_HALF && 2 * k > map->from;
    tw_complex z = tw_map_element(map, line, mirrored ? map->from - k : k);
    if (form == TW_FORM_HALF)
        z.im = k == 0 ? 0 : mirrored ? -z.im : z.im;
    return map->factors ? tw_rotate(z, ((const tw_root *)map->factors)[k]) : z;
}

/* Point k of column j of a folded line. Of half a spectrum, the first point and any middle one
 * count once and are real, and those between count twice. */
TW_FN tw_complex tw_map_column(const tw_map_args *map, long long line, long long k, long long j)
{
    const tw_complex z = tw_map_element(map, line, k);
    if (map->factors)
        return tw_rotate(z, tw_root_lookup((const tw_root *)map->factors, map->root_bits, k * j));
    const long long point = k * (map->twist / map->from) + j;
    return 2 * point > map->twist                  ? tw_pair(0, 0)
           : point == 0 || 2 * point == map->twist ? tw_pair(z.re, 0)
                                                   : tw_scale(z, 2);
}

/* Computes result `index` of the pass. Neighbouring indices are neighbours in memory. */
TW_FN void tw_map(const tw_map_args *map, long long index)
{
    long long k = 0, j = map->twist_first, src_line = 0, dst_line = 0;
    TW_UNROLL
    for (int loop = 0; loop < TW_LOOPS; loop++) {
        if (loop == map->inner_loops) {
            k = index % map->elements;
            index /= map->elements;
        }
        if (loop < map->loops) {
            src_line += index % map->count[loop] * map->src_view.stride[loop];
            dst_line += index % map->count[loop] * map->dst_view.stride[loop];
            j += loop == map->twist_loop ? index % map->count[loop] : 0;
            index /= map->count[loop];
        }
    }
    tw_complex z = map->twist ? tw_map_column(map, src_line, k, j) : tw_map_value(map, src_line, k);
    z = tw_scale(map->inverse ? tw_conj(z) : z, (tw_real)map->scale);
    const long long step = map->dst_view.step, at = dst_line + k * step;
    tw_real *reals = (tw_real *)map->dst + at;
    if (map->dst_view.form == TW_FORM_REAL) {
        *reals = z.re;
    } else if (map->dst_view.form == TW_FORM_PAIRS) {
        reals[k * step] = z.re;
        reals[(k + 1) * step] = z.im;
    } else {
        ((tw_complex *)map->dst)[at] = z;
    }
}

#endif
