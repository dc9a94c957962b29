#define TW_REAL double
#define TW_LANES 2
#define TW_VECTOR_BYTES 16
#define TW_KERNELS tw_cpu_baseline_f64
#include "fft/cpu/kernels/table.h"
