/* What the CPU's kernels do, whatever their instruction set and precision.
 *
 * A *tile* holds one line in each SIMD lane: point k is a vector of real parts followed by a vector
 * of imaginary parts. A transform decimates in time, in place: point k of the input goes to
 * slot[k], each *stage* joins `radix` transforms of length `span`, and the results are in order.
 *
 * Where neighbouring lines are neighbours in memory, the first stage reads them and the last stage
 * writes them directly, for a *panel* of several tiles at once. Other lines are copied into a tile
 * and out of it. */
#ifndef TW_FFT_CPU_KERNELS_H
#define TW_FFT_CPU_KERNELS_H

#include <stdbool.h>
#include <stdint.h>

#include "fft/kernels/map_args.h"

enum { TW_CPU_MAX_RADIX = 16, TW_CPU_MAX_LANES = 16 };

/* An address or a part of one. Tables of these also stand in for the table of peers' pointers. */
typedef intptr_t tw_cpu_address __attribute__((may_alias));

typedef struct {
    int radix;
    int64_t span;
    int64_t blocks; /* n / (radix * span) */
    /* For each t below `span`: a real factor, then w(j t, radix * span) times it for 0 < j < radix.
     * The first stage has none. */
    const void *roots;
} tw_cpu_stage;

/* Adjacent lines, at least a tile of them. If they do not fill the last tile, it overlaps the one
 * before. A point of the first line lies at `base` plus its entry in `points`, which is in the
 * order of slots for reading, and of results for writing. */
typedef struct {
    tw_cpu_address base;
    const tw_cpu_address *points;
    int64_t lines;
    char *tiles;
    int64_t tile_bytes;
} tw_cpu_panel;

/* Any lines, one for each lane; a line may repeat. Element k lies at line[i] + points[k]. */
typedef struct {
    tw_cpu_address line[TW_CPU_MAX_LANES];
    const tw_cpu_address *points;
    bool contiguous; /* the elements of a line are adjacent */
    tw_form form;
    int64_t n;
    const int32_t *slot;
    const void *packing_roots;
} tw_cpu_lines;

/* Multiplies result k of line i by w(k * index[i], length), or by its conjugate. */
typedef struct {
    int64_t n;
    int64_t index[TW_CPU_MAX_LANES];
    const void *roots; /* the split roots of the length, conjugated for an inverse */
    int root_bits;
} tw_cpu_twist;

typedef struct {
    void (*first)(const tw_cpu_stage *stage, void *tile);
    void (*later)(const tw_cpu_stage *stage, void *tile);
    void (*read)(const tw_cpu_stage *stage, const tw_cpu_panel *panel);  /* a first stage */
    void (*write)(const tw_cpu_stage *stage, const tw_cpu_panel *panel); /* a last stage */
} tw_cpu_radix;

typedef struct {
    int lanes;
    int vector_bytes;
    tw_cpu_radix radix[TW_CPU_MAX_RADIX + 1];
    /* These convert between a tile and any form. A packed result comes out doubled. */
    void (*load)(const tw_cpu_lines *lines, void *tile);
    void (*store)(const tw_cpu_lines *lines, void *tile);
    void (*twist)(const tw_cpu_twist *twist, void *tile);
} tw_cpu_kernels;

extern const tw_cpu_kernels tw_cpu_baseline_f32, tw_cpu_baseline_f64;
extern const tw_cpu_kernels tw_cpu_avx2_f32, tw_cpu_avx2_f64;
extern const tw_cpu_kernels tw_cpu_avx512_f32, tw_cpu_avx512_f64;

/* Results `begin` to `end` of a map pass. */
void tw_cpu_map_f32(const tw_map_args *map, int64_t begin, int64_t end);
void tw_cpu_map_f64(const tw_map_args *map, int64_t begin, int64_t end);

#endif
