/* Tables of roots of unity, in host memory and in the plan's precision. With w(k, n) standing for
 * exp(-2 pi i k / n), each function writes interleaved complex numbers and each `_count` says how
 * many. Every entry is correctly rounded but for rare last bits, whatever the size of k and n. */
#ifndef TW_FFT_ROOTS_H
#define TW_FFT_ROOTS_H

#include <tilewave/core.h>

/* Sets table[index] to w(k, n). */
void tw_root_set(tw_type type, void *table, int64_t index, int64_t k, int64_t n);

/* w(k, 2n) for k from 0 to n / 2: what kernels/real.h needs for a packed line of n points. */
int64_t tw_packing_roots_count(int64_t n);
void tw_packing_roots(tw_type type, int64_t n, void *table);

/* Every w(k, n) as a product of two entries, for tw_root_lookup in kernels/maths.h. */
int tw_split_roots_bits(int64_t n);
int64_t tw_split_roots_count(int64_t n);
void tw_split_roots(tw_type type, int64_t n, void *table);

#endif
