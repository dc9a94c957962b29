/* Defines TW_KERNELS, the table of kernels for one instruction set and precision. radices.c lists
 * the same radices, with their costs. */
#ifndef TW_FFT_CPU_KERNELS_TABLE_H
#define TW_FFT_CPU_KERNELS_TABLE_H

#include "fft/cpu/kernels/ends.h"
#include "fft/cpu/kernels/forms.h"
#include "fft/cpu/kernels/products.h"
#include "fft/kernels/butterfly.h"

#define TW_PASTE(name, radix) tw_##name##_##radix
#define TW_EXPAND(name, radix) TW_PASTE(name, radix)
#define TW_NAMED(name) TW_EXPAND(name, TW_RADIX)
#define TW_ENTRY(r)                                                    \
    [r] = {tw_first_##r,      tw_later_##r,        tw_first_along_##r, \
           tw_last_along_##r, tw_first_across_##r, tw_last_across_##r}

#define TW_RADIX 1
#define TW_HEAD 1
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 2
#define TW_HEAD 2
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 3
#define TW_HEAD 3
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 4
#define TW_HEAD 4
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 5
#define TW_HEAD 5
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 6
#define TW_HEAD 2
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 7
#define TW_HEAD 7
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 8
#define TW_HEAD 2
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 9
#define TW_HEAD 3
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 10
#define TW_HEAD 2
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 11
#define TW_HEAD 11
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 12
#define TW_HEAD 4
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 13
#define TW_HEAD 13
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 14
#define TW_HEAD 2
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 15
#define TW_HEAD 3
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 16
#define TW_HEAD 4
#include "fft/cpu/kernels/radix.h"
#define TW_RADIX 20
#define TW_HEAD 4
#include "fft/cpu/kernels/radix.h"

const tw_cpu_kernels TW_KERNELS = {
    .lanes = TW_LANES,
    .block_points = TW_BLOCK_POINTS,
    .radix = {TW_ENTRY(1), TW_ENTRY(2), TW_ENTRY(3), TW_ENTRY(4), TW_ENTRY(5), TW_ENTRY(6),
              TW_ENTRY(7), TW_ENTRY(8), TW_ENTRY(9), TW_ENTRY(10), TW_ENTRY(11), TW_ENTRY(12),
              TW_ENTRY(13), TW_ENTRY(14), TW_ENTRY(15), TW_ENTRY(16), TW_ENTRY(20)},
    .load = tw_load,
    .store = tw_store,
    .twist = tw_twist,
    .multiply = tw_multiply,
    .repack = tw_repack,
};

#endif
