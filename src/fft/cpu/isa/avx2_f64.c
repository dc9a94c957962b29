#define TW_REAL double
#define TW_LANES 4
#define TW_VECTOR_BYTES 32
#define TW_KERNELS tw_cpu_avx2_f64
#include "fft/cpu/kernels/table.h"
