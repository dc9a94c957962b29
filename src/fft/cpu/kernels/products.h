/* The vector kernels of map passes. Here the lanes hold neighbouring results, not lines, and each
 * computes what tw_map of fft/kernels/map.h would. */
#ifndef TW_FFT_CPU_KERNELS_PRODUCTS_H
#define TW_FFT_CPU_KERNELS_PRODUCTS_H

#include "fft/cpu/kernels/lanes.h"

TW_FN tw_complex tw_map_read(const tw_map_args *map, tw_cpu_address address)
{
    const tw_complex z = tw_read_across(address);
    return map->inverse ? tw_conj(z) : z;
}

TW_FN void tw_map_write(const tw_map_args *map, tw_cpu_address address, tw_complex z)
{
    z = tw_scale(z, (tw_real)map->scale);
    tw_write_across(address, map->inverse ? tw_conj(z) : z);
}

static void tw_multiply(const tw_map_args *shared, tw_cpu_strip strip)
{
    const tw_map_args map = *shared;
    const tw_root *factors = (const tw_root *)map.factors + strip.k;
    for (int64_t i = 0; i < strip.count; i += TW_LANES) {
        const tw_complex z = tw_map_read(&map, strip.src + i * TW_COMPLEX_BYTES);
        const tw_complex product = map.inner_loops
                                       ? tw_rotate(z, *factors)
                                       : tw_mul(z, tw_read_across((tw_cpu_address)(factors + i)));
        tw_map_write(&map, strip.dst + i * TW_COMPLEX_BYTES, product);
    }
}

/* The low result of tw_pack, with a root for each lane. It holds for every k but the two ends. */
static void tw_repack(const tw_map_args *shared, tw_cpu_strip strip)
{
    tw_map_args map = *shared;
    map.scale *= map.dst_view.form == TW_FORM_PACKED ? 0.5 : 1;
    const tw_complex spread = tw_read_across((tw_cpu_address)map.factors);
    const tw_cpu_address mirror =
        strip.src + (map.from - 2 * strip.k - TW_LANES + 1) * TW_COMPLEX_BYTES;
    for (int64_t i = 0; i < strip.count; i += TW_LANES) {
        const tw_complex w =
            tw_rotate(spread, tw_root_lookup(map.factors, map.root_bits, strip.k + i));
        const tw_complex low = tw_map_read(&map, strip.src + i * TW_COMPLEX_BYTES);
        const tw_complex high =
            tw_conj(tw_reverse(tw_map_read(&map, mirror - i * TW_COMPLEX_BYTES)));
        const tw_complex odd = tw_mul(tw_times_minus_i(tw_sub(low, high)), w);
        tw_map_write(&map, strip.dst + i * TW_COMPLEX_BYTES, tw_add(tw_add(low, high), odd));
    }
}

#endif
