/* What the CPU's kernels do, whatever their instruction set and precision.
 *
 * A *tile* holds one line in each SIMD lane: a point is a vector of real parts followed by a vector
 * of imaginary parts, so butterflies need no shuffles and lines never mix. A transform decimates in
 * time, in place. Point k of the input goes to slot[k], each *stage* joins `radix` transforms of
 * length `span`, and the results come out in order.
 *
 * Where it can, the first stage reads memory itself and the last one writes it. Each stage
 * prefetches a little with every butterfly, which keeps memory busy while it computes. */
#ifndef TW_FFT_CPU_KERNELS_H
#define TW_FFT_CPU_KERNELS_H

#include <stdbool.h>
#include <stdint.h>

#include "fft/kernels/map_args.h"

enum {
    TW_CPU_MAX_RADIX = 20,
    TW_CPU_MAX_LANES = 16,
    TW_CPU_CACHE_LINE = 64,
    TW_CPU_PREFETCH_STAGES = 2 /* it takes this many stages to prefetch a tile's worth of bytes */
};

/* An address or a part of one. A table of these also stands in for the table of peers' pointers. */
typedef intptr_t tw_cpu_address __attribute__((may_alias));

static inline void *tw_cpu_pointer(tw_cpu_address address)
{
    return (void *)address; /* NOLINT(performance-no-int-to-ptr): it may lie in any window */
}

/* How a stage reaches its points. */
typedef enum {
    TW_CPU_TILE,   /* in the tile */
    TW_CPU_ALONG,  /* in memory, where the points of a line are adjacent */
    TW_CPU_ACROSS, /* in memory, where the lines are adjacent */
} tw_cpu_access;

typedef struct {
    int radix;
    int64_t span;
    int64_t blocks; /* n / (radix * span) */
    /* The bytes from a butterfly's first input to each. A first stage has them only for memory. */
    tw_cpu_address input[TW_CPU_MAX_RADIX];
    const int32_t *slot; /* first stage: butterfly b fills the tile from slot[b] on */
    const void *roots;   /* later stages: `radix` factors for each butterfly, the first one real */
} tw_cpu_stage;

/* Any lines, one for each lane; a line may repeat. Element k lies at line[i] + points[k]. For a
 * last stage, `points` lists the outputs of one butterfly after another. */
typedef struct {
    tw_cpu_address line[TW_CPU_MAX_LANES];
    const tw_cpu_address *points;
} tw_cpu_lines;

/* Adjacent lines for one or more tiles. If they do not fill the last tile, it overlaps the one
 * before. A stage does one butterfly on every tile before the next, so it streams through memory.
 */
typedef struct {
    tw_cpu_address base;
    const tw_cpu_address *points; /* as in tw_cpu_lines */
    int64_t lines;
    char *tiles;
    int64_t tile_bytes;
    int64_t ahead; /* how many bytes past each access to prefetch */
    int64_t step;  /* to the next point, where prefetching goes on after the last line */
} tw_cpu_panel;

/* How lines are held in memory, and what it takes to convert them. */
typedef struct {
    tw_form form;
    bool dense; /* the elements of a line are adjacent */
    int64_t n;
    const int32_t *slot;       /* with slot[n] = n, a spare point */
    const void *packing_roots; /* w(k, 2n) for k up to n / 2 + 1 */
} tw_cpu_format;

/* Multiplies result k of line i by root k * index[i]. */
typedef struct {
    int64_t n;
    int64_t index[TW_CPU_MAX_LANES];
    const void *roots; /* split roots; see fft/roots.h */
    int root_bits;
    const void *spread; /* root k * (index[i] - index[0]) for each k and i, or NULL if unknown */
} tw_cpu_twist;

/* Contiguous memory that a later tile will read, and that it will write; 0 for none. */
typedef struct {
    tw_cpu_address src, dst;
} tw_cpu_ahead;

/* Adjacent results of a map: points of one line from k on, or point k of adjacent lines. */
typedef struct {
    tw_cpu_address src, dst;
    int64_t k, count;
} tw_cpu_strip;

/* The stages of one radix. Those that work on one tile prefetch the memory from `ahead` on. Those
 * that work along lines need a multiple of `block_points` butterflies. */
typedef struct {
    void (*first)(const tw_cpu_stage *stage, void *tile, tw_cpu_ahead ahead);
    void (*later)(const tw_cpu_stage *stage, void *tile, tw_cpu_ahead ahead);
    void (*first_along)(const tw_cpu_stage *stage, const tw_cpu_lines *from, void *tile,
                        tw_cpu_ahead ahead);
    void (*last_along)(const tw_cpu_stage *stage, const tw_cpu_lines *to, void *tile,
                       tw_cpu_ahead ahead);
    void (*first_across)(const tw_cpu_stage *stage, const tw_cpu_panel *from);
    void (*last_across)(const tw_cpu_stage *stage, const tw_cpu_panel *to);
} tw_cpu_radix;

typedef struct {
    int lanes;
    int block_points; /* the complex numbers in 16 bytes */
    tw_cpu_radix radix[TW_CPU_MAX_RADIX + 1];
    /* Copies for the lines that no stage can reach. A packed result comes out doubled. */
    void (*load)(const tw_cpu_format *format, const tw_cpu_lines *from, void *tile);
    void (*store)(const tw_cpu_format *format, const tw_cpu_lines *to, void *tile);
    void (*twist)(const tw_cpu_twist *twist, void *tile);
    /* Maps, for a whole number of vectors: by a table of factors, and to or from the packed form.
     */
    void (*multiply)(const tw_map_args *map, tw_cpu_strip strip);
    void (*repack)(const tw_map_args *map, tw_cpu_strip strip);
} tw_cpu_kernels;

extern const tw_cpu_kernels tw_cpu_baseline_f32, tw_cpu_baseline_f64;
extern const tw_cpu_kernels tw_cpu_avx2_f32, tw_cpu_avx2_f64;
extern const tw_cpu_kernels tw_cpu_avx512_f32, tw_cpu_avx512_f64;

/* Results `begin` to `end` of any map pass, one at a time. */
void tw_cpu_scalar_map_f32(const tw_map_args *map, int64_t begin, int64_t end);
void tw_cpu_scalar_map_f64(const tw_map_args *map, int64_t begin, int64_t end);

#endif
