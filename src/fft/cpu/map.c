/* Cuts a map pass into strips of results that are adjacent in memory and computed alike. Vector
 * kernels take what they can, and the scalar kernel takes the rest. */
#include "fft/cpu/map.h"

#include <string.h>

#include "core/size.h"

static bool is_packing(const tw_map_args *map)
{
    return map->src_view.form == TW_FORM_PACKED || map->dst_view.form == TW_FORM_PACKED;
}

static bool has_strips(const tw_cpu_kernels *kernels, const tw_map_args *map)
{
    const tw_view *src = &map->src_view, *dst = &map->dst_view;
    const bool along = map->inner_loops == 0 && src->step == 1 && dst->step == 1;
    const bool across = map->inner_loops > 0 && src->stride[0] == 1 && dst->stride[0] == 1;
    if (map->twist || !map->factors)
        return false;
    if (is_packing(map))
        return along && (int64_t)1 << map->root_bits >= kernels->lanes;
    return (along || across) && src->form == TW_FORM_COMPLEX && dst->form != TW_FORM_REAL &&
           dst->form != TW_FORM_PAIRS;
}

/* The longest strip that starts with result `index`. */
static tw_cpu_strip find_strip(const tw_map_args *map, int64_t element_bytes, int64_t index)
{
    tw_cpu_strip strip = {.count = map->inner_loops ? map->count[0] - index % map->count[0] : 0};
    int64_t src = 0, dst = 0;
    for (int loop = 0; loop <= map->loops; loop++) {
        if (loop == map->inner_loops) {
            strip.k = index % map->elements;
            index /= map->elements;
        }
        if (loop < map->loops) {
            src += index % map->count[loop] * map->src_view.stride[loop];
            dst += index % map->count[loop] * map->dst_view.stride[loop];
            index /= map->count[loop];
        }
    }
    strip.src = (tw_cpu_address)map->src + (src + strip.k * map->src_view.step) * element_bytes;
    strip.dst = (tw_cpu_address)map->dst + (dst + strip.k * map->dst_view.step) * element_bytes;
    if (is_packing(map) && strip.k == 0)
        strip.count = 1;
    else if (map->inner_loops == 0)
        strip.count =
            (strip.k < map->from ? tw_min(map->from, map->elements) : map->elements) - strip.k;
    return strip;
}

/* Returns how many of the strip's results it computed. */
static int64_t run_strip(const tw_cpu_kernels *kernels, const tw_map_args *map,
                         int64_t element_bytes, tw_cpu_strip strip)
{
    if (!is_packing(map) && strip.k >= map->from) {
        memset(tw_cpu_pointer(strip.dst), 0, (size_t)(strip.count * element_bytes));
        return strip.count;
    }
    strip.count -= strip.count % kernels->lanes;
    if (strip.count > 0)
        (is_packing(map) ? kernels->repack : kernels->multiply)(map, strip);
    return strip.count;
}

void tw_cpu_map(const tw_cpu_kernels *kernels, tw_type type, const tw_map_args *map, int64_t begin,
                int64_t end)
{
    const bool vectors = has_strips(kernels, map);
    while (begin < end) {
        int64_t stop = end;
        if (vectors) {
            tw_cpu_strip strip = find_strip(map, tw_complex_size(type), begin);
            strip.count = tw_min(strip.count, end - begin);
            stop = begin + strip.count;
            begin += run_strip(kernels, map, tw_complex_size(type), strip);
        }
        (type == TW_F32 ? tw_cpu_scalar_map_f32 : tw_cpu_scalar_map_f64)(map, begin, stop);
        begin = stop;
    }
}
