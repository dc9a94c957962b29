#define TW_REAL float
#define TW_MAP_KERNEL tw_cpu_scalar_map_f32
#include "fft/cpu/kernels/map.h"
