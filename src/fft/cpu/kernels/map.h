/* The scalar kernel for map passes, in the precision that the including file names. */
#ifndef TW_FFT_CPU_KERNELS_MAP_H
#define TW_FFT_CPU_KERNELS_MAP_H

#include "fft/cpu/kernels.h"
#include "fft/kernels/map.h"

void TW_MAP_KERNEL(const tw_map_args *map, int64_t begin, int64_t end)
{
    for (int64_t index = begin; index < end; index++)
        tw_map(map, index);
}

#endif
