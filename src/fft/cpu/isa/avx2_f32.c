#define TW_REAL float
#define TW_LANES 8
#define TW_VECTOR_BYTES 32
#define TW_KERNELS tw_cpu_avx2_f32
#include "fft/cpu/kernels/table.h"
