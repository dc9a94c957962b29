/* Which radices a length is transformed with. */
#ifndef TW_FFT_CPU_RADICES_H
#define TW_FFT_CPU_RADICES_H

#include <stdint.h>

enum { TW_CPU_MAX_STAGES = 16 };

typedef struct {
    int count;
    int radix[TW_CPU_MAX_STAGES]; /* in the order in which they run */
    int cost;
} tw_cpu_radices;

/* The quickest stages for a length of at most 2^TW_CPU_MAX_STAGES with no prime factor above 13. */
tw_cpu_radices tw_cpu_choose_radices(int64_t n);

#endif
