/* Map passes on the CPU. */
#ifndef TW_FFT_CPU_MAP_H
#define TW_FFT_CPU_MAP_H

#include <tilewave/core.h>

#include "fft/cpu/kernels.h"

/* Computes results `begin` to `end`. */
void tw_cpu_map(const tw_cpu_kernels *kernels, tw_type type, const tw_map_args *map, int64_t begin,
                int64_t end);

#endif
