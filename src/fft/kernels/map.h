/* A map pass, one element at a time, for both devices. It reads a line in one form, extends it with
 * zeros, multiplies it by a table and writes it in another form. TW_LANE must be a scalar. */
#ifndef TW_FFT_KERNELS_MAP_H
#define TW_FFT_KERNELS_MAP_H

#include "fft/kernels/map_args.h"
#include "fft/kernels/real.h"

TW_FN tw_complex tw_map_element(const tw_map_args *map, long long line, long long k)
{
    const long long at = line + k * map->src_view.step;
    if (map->src_view.form == TW_FORM_REAL)
        return tw_pair(((const tw_real *)map->src)[at], 0);
    const tw_complex z = ((const tw_complex *)map->src)[at];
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

/* Computes result `index` of the pass. Neighbouring indices are neighbours in memory. */
TW_FN void tw_map(const tw_map_args *map, long long index)
{
    long long k = 0, src_line = 0, dst_line = 0;
    TW_UNROLL
    for (int loop = 0; loop < TW_LOOPS; loop++) {
        if (loop == map->inner_loops) {
            k = index % map->elements;
            index /= map->elements;
        }
        if (loop < map->loops) {
            src_line += index % map->count[loop] * map->src_view.stride[loop];
            dst_line += index % map->count[loop] * map->dst_view.stride[loop];
            index /= map->count[loop];
        }
    }
    const tw_complex z = tw_scale(tw_map_value(map, src_line, k), (tw_real)map->scale);
    void *base = map->scatter ? ((void *const *)map->dst)[k] : map->dst;
    const long long at = dst_line + (map->scatter ? 0 : k * map->dst_view.step);
    if (map->dst_view.form == TW_FORM_REAL)
        ((tw_real *)base)[at] = z.re;
    else
        ((tw_complex *)base)[at] = map->inverse ? tw_conj(z) : z;
}

#endif
