#define TW_REAL float
#define TW_LANES 16
#define TW_VECTOR_BYTES 64
#define TW_KERNELS tw_cpu_avx512_f32
#include "fft/cpu/kernels/table.h"
