/* Defines TW_KERNELS, the table of kernels for one instruction set and precision. */
#ifndef TW_FFT_CPU_KERNELS_TABLE_H
#define TW_FFT_CPU_KERNELS_TABLE_H

#include "fft/cpu/kernels/forms.h"
#include "fft/cpu/kernels/stages.h"

#define TW_PASTE(stage, radix) tw_##stage##_##radix
#define TW_NAMED(stage, radix) TW_PASTE(stage, radix)
#define TW_ENTRY(r) [r] = {tw_first_##r, tw_later_##r, tw_read_##r, tw_write_##r}

#define TW_RADIX 1
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 2
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 3
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 4
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 5
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 6
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 7
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 8
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 9
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 10
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 11
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 12
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 13
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 14
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 15
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 16
#include "fft/cpu/kernels/radix.h"

const tw_cpu_kernels TW_KERNELS = {
    .lanes = TW_LANES,
    .vector_bytes = TW_VECTOR_BYTES,
    .radix = {TW_ENTRY(1), TW_ENTRY(2), TW_ENTRY(3), TW_ENTRY(4), TW_ENTRY(5), TW_ENTRY(6),
              TW_ENTRY(7), TW_ENTRY(8), TW_ENTRY(9), TW_ENTRY(10), TW_ENTRY(11), TW_ENTRY(12),
              TW_ENTRY(13), TW_ENTRY(14), TW_ENTRY(15), TW_ENTRY(16)},
    .load = tw_load,
    .store = tw_store,
    .twist = tw_twist,
};

#endif
