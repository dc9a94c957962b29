#define TW_REAL double
#define TW_LANES 8
#define TW_VECTOR_BYTES 64
#define TW_KERNELS tw_cpu_avx512_f64
#include "fft/cpu/kernels/table.h"
