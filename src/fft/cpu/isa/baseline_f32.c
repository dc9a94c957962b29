#define TW_REAL float
#define TW_LANES 4
#define TW_VECTOR_BYTES 16
#define TW_KERNELS tw_cpu_baseline_f32
#include "fft/cpu/kernels/table.h"
