/* Vectors, and how complex numbers move between them and memory. The including file defines
 * TW_REAL, TW_LANES and TW_VECTOR_BYTES.
 *
 * Shuffles are cheap only inside the 16-byte *blocks* of a vector, and transforms never cross one.
 * So lines are not in the order of the lanes. Only tw_split and tw_join know the order, and all
 * that enters or leaves a tile passes through them. */
#ifndef TW_FFT_CPU_KERNELS_LANES_H
#define TW_FFT_CPU_KERNELS_LANES_H

#include <string.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "fft/cpu/kernels.h"

typedef TW_REAL tw_vector __attribute__((vector_size(TW_VECTOR_BYTES)));
#define TW_LANE tw_vector
#include "fft/kernels/maths.h"

#define TW_COMPLEX_BYTES ((int64_t)sizeof(tw_root))
#define TW_POINT_BYTES ((int64_t)sizeof(tw_complex)) /* in a tile */
#define TW_BLOCK_BYTES 16
#define TW_BLOCKS (TW_VECTOR_BYTES / TW_BLOCK_BYTES)
#define TW_BLOCK_POINTS (TW_LANES / TW_BLOCKS / 2) /* complex numbers in a block: 1 or 2 */

/* Shuffle patterns for the block that starts at lane i. The second operand starts at TW_LANES. */
#if TW_BLOCK_POINTS == 2
typedef int32_t tw_pattern __attribute__((vector_size(TW_VECTOR_BYTES)));
#define TW_EVENS(i) (i), (i) + 2, TW_LANES + (i), TW_LANES + (i) + 2
#define TW_ODDS(i) TW_EVENS((i) + 1)
#define TW_ZIP_LOW(i) (i), TW_LANES + (i), (i) + 1, TW_LANES + (i) + 1
#define TW_ZIP_HIGH(i) TW_ZIP_LOW((i) + 2)
#define TW_REVERSED(i) \
    TW_LANES - 1 - (i), TW_LANES - 2 - (i), TW_LANES - 3 - (i), TW_LANES - 4 - (i)
#define TW_FIRST_POINTS(i) (i), (i) + 1, TW_LANES + (i), TW_LANES + (i) + 1
#define TW_SECOND_POINTS(i) TW_FIRST_POINTS((i) + 2)
#else
typedef int64_t tw_pattern __attribute__((vector_size(TW_VECTOR_BYTES)));
#define TW_EVENS(i) (i), TW_LANES + (i)
#define TW_ODDS(i) TW_EVENS((i) + 1)
#define TW_ZIP_LOW TW_EVENS
#define TW_ZIP_HIGH TW_ODDS
#define TW_REVERSED(i) TW_LANES - 1 - (i), TW_LANES - 2 - (i)
#endif

#if TW_BLOCKS == 1
#define TW_EACH_BLOCK(pattern) pattern(0)
#elif TW_BLOCKS == 2
#define TW_EACH_BLOCK(pattern) pattern(0), pattern(TW_LANES / 2)
#else
#define TW_EACH_BLOCK(pattern) \
    pattern(0), pattern(TW_LANES / 4), pattern(TW_LANES / 2), pattern(3 * TW_LANES / 4)
#endif

#ifdef __clang__
#define TW_SHUFFLE(a, b, pattern) __builtin_shufflevector(a, b, TW_EACH_BLOCK(pattern))
#else
#define TW_SHUFFLE(a, b, pattern) __builtin_shuffle(a, b, (tw_pattern){TW_EACH_BLOCK(pattern)})
#endif

/* One complex number of each line, as memory holds them and in the order of the lines. */
typedef struct {
    tw_vector half[2];
} tw_interleaved;

TW_FN tw_complex tw_split(tw_interleaved z)
{
    return tw_pair(TW_SHUFFLE(z.half[0], z.half[1], TW_EVENS),
                   TW_SHUFFLE(z.half[0], z.half[1], TW_ODDS));
}

TW_FN tw_interleaved tw_join(tw_complex z)
{
    const tw_interleaved joined = {
        {TW_SHUFFLE(z.re, z.im, TW_ZIP_LOW), TW_SHUFFLE(z.re, z.im, TW_ZIP_HIGH)}};
    return joined;
}

/* The lines in reverse order. The order of the lanes is symmetric, so they reverse as well. */
TW_FN tw_complex tw_reverse(tw_complex z)
{
    return tw_pair(TW_SHUFFLE(z.re, z.re, TW_REVERSED), TW_SHUFFLE(z.im, z.im, TW_REVERSED));
}

typedef tw_vector tw_unaligned __attribute__((aligned(sizeof(tw_real)), may_alias));

/* A point of adjacent lines. */
TW_FN tw_complex tw_read_across(tw_cpu_address address)
{
    const tw_unaligned *from = tw_cpu_pointer(address);
    const tw_interleaved z = {{from[0], from[1]}};
    return tw_split(z);
}

TW_FN void tw_write_across(tw_cpu_address address, tw_complex z)
{
    tw_unaligned *to = tw_cpu_pointer(address);
    const tw_interleaved joined = tw_join(z);
    to[0] = joined.half[0];
    to[1] = joined.half[1];
}

/* A kernel's own copy of the addresses can stay in registers, since no store can change it. */
TW_FN void tw_copy_lines(tw_cpu_address *line, const tw_cpu_lines *lines)
{
    TW_UNROLL
    for (int i = 0; i < TW_LANES; i++)
        line[i] = lines->line[i];
}

/* A point of any lines, of which memory holds `bytes`: both parts, or only the real one. */
TW_FN tw_complex tw_read_each(const tw_cpu_address *line, tw_cpu_address offset, size_t bytes)
{
    tw_interleaved z = {0};
    TW_UNROLL
    for (int i = 0; i < TW_LANES; i++)
        memcpy((tw_root *)&z + i, tw_cpu_pointer(line[i] + offset), bytes);
    return tw_split(z);
}

TW_FN void tw_write_each(const tw_cpu_address *line, tw_cpu_address offset, size_t bytes,
                         tw_complex z)
{
    const tw_interleaved joined = tw_join(z);
    TW_UNROLL
    for (int i = 0; i < TW_LANES; i++)
        memcpy(tw_cpu_pointer(line[i] + offset), (const tw_root *)&joined + i, bytes);
}

/* A vector with a block from every TW_BLOCK_POINTS-th line. Loads and stores do the moves between
 * blocks at no cost to the shuffle units. */
TW_FN tw_vector tw_read_blocks(const tw_cpu_address *line, tw_cpu_address offset)
{
    void *at[TW_BLOCKS];
    TW_UNROLL
    for (int64_t b = 0; b < TW_BLOCKS; b++)
        at[b] = tw_cpu_pointer(line[b * TW_BLOCK_POINTS] + offset);
#if TW_BLOCKS == 4 && defined(__AVX512F__)
    __m512 v = _mm512_castps128_ps512(_mm_loadu_ps(at[0]));
    v = _mm512_insertf32x4(v, _mm_loadu_ps(at[1]), 1);
    v = _mm512_insertf32x4(v, _mm_loadu_ps(at[2]), 2);
    return (tw_vector)_mm512_insertf32x4(v, _mm_loadu_ps(at[3]), 3);
#elif TW_BLOCKS == 2 && defined(__AVX2__)
    const __m256 v = _mm256_castps128_ps256(_mm_loadu_ps(at[0]));
    return (tw_vector)_mm256_insertf128_ps(v, _mm_loadu_ps(at[1]), 1);
#else
    tw_vector v;
    TW_UNROLL
    for (int64_t b = 0; b < TW_BLOCKS; b++)
        memcpy((char *)&v + b * TW_BLOCK_BYTES, at[b], TW_BLOCK_BYTES);
    return v;
#endif
}

TW_FN void tw_write_blocks(const tw_cpu_address *line, tw_cpu_address offset, tw_vector v)
{
    TW_UNROLL
    for (int64_t b = 0; b < TW_BLOCKS; b++)
        memcpy(tw_cpu_pointer(line[b * TW_BLOCK_POINTS] + offset), (char *)&v + b * TW_BLOCK_BYTES,
               TW_BLOCK_BYTES);
}

/* Turns a block from each of TW_BLOCK_POINTS lines into a block for each point, and back. */
TW_FN void tw_transpose_points(tw_interleaved z[TW_BLOCK_POINTS])
{
#if TW_BLOCK_POINTS == 2
    TW_UNROLL
    for (int h = 0; h < 2; h++) {
        const tw_vector a = z[0].half[h], b = z[1].half[h];
        z[0].half[h] = TW_SHUFFLE(a, b, TW_FIRST_POINTS);
        z[1].half[h] = TW_SHUFFLE(a, b, TW_SECOND_POINTS);
    }
#else
    (void)z;
#endif
}

/* TW_BLOCK_POINTS adjacent points of any lines. */
TW_FN void tw_read_along(const tw_cpu_address *line, tw_cpu_address offset, tw_complex *points)
{
    tw_interleaved z[TW_BLOCK_POINTS];
    TW_UNROLL
    for (int p = 0; p < TW_BLOCK_POINTS; p++) {
        z[p].half[0] = tw_read_blocks(line + p, offset);
        z[p].half[1] = tw_read_blocks(line + p + TW_LANES / 2, offset);
    }
    tw_transpose_points(z);
    TW_UNROLL
    for (int p = 0; p < TW_BLOCK_POINTS; p++)
        points[p] = tw_split(z[p]);
}

TW_FN void tw_write_along(const tw_cpu_address *line, tw_cpu_address offset,
                          const tw_complex *points)
{
    tw_interleaved z[TW_BLOCK_POINTS];
    TW_UNROLL
    for (int p = 0; p < TW_BLOCK_POINTS; p++)
        z[p] = tw_join(points[p]);
    tw_transpose_points(z);
    TW_UNROLL
    for (int p = 0; p < TW_BLOCK_POINTS; p++) {
        tw_write_blocks(line + p, offset, z[p].half[0]);
        tw_write_blocks(line + p + TW_LANES / 2, offset, z[p].half[1]);
    }
}

#endif
