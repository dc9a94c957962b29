#define TW_REAL double
#define TW_MAP_KERNEL tw_cpu_scalar_map_f64
#include "fft/cpu/kernels/map.h"
