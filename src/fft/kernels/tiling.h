/* How a GPU block transforms a tile of lines. The host fills this in, and a kernel gets it as a
 * constant, so every index below folds at compile time.
 *
 * A line of n = radix[0] * radix[1] * ... points takes one stage for each radix, by decimation in
 * frequency. Write a point's index in that mixed radix, digit 0 first. Stage s transforms along
 * digit s, and each result takes the place of an operand, so the tile needs no second buffer. At
 * the end the digits spell the frequency with digit 0 last. Each digit has its own pitch in shared
 * memory, padded against bank conflicts, and neither order costs more than the other. */
#ifndef TW_FFT_KERNELS_TILING_H
#define TW_FFT_KERNELS_TILING_H

#include "fft/kernels/view.h"
#include "runtime/kernels/hint.h"
#include "runtime/kernels/prelude.h"

#define TW_MAX_STAGES 4

/* One end of a tile's work. */
typedef struct {
    tw_view view;
    int across;   /* neighbouring threads take neighbouring lines, not neighbouring points */
    int resident; /* the lines are in the tile already, or stay there */
    int scatter;  /* the buffer is a table of addresses, one for each point */
    int conjugated, scaled;
    int realign; /* if not 0, lines start anywhere, and stores are shifted to multiples of this */
    int kept;    /* this many points at the start of a line stay in L2, whatever the hint */
    tw_hint hint;
} tw_side;

typedef struct {
    int n, stages;
    int radix[TW_MAX_STAGES]; /* 1 past the last stage */
    int lines;                /* in a tile */

    /* In complex numbers of shared memory. The spare slot holds point n of a packed line. */
    int pitch[TW_MAX_STAGES], line_pitch, spare_slot;
    /* Offsets in the kernel's table. A stage has (radix - 1) rows of twiddles, `span` long. */
    int stage_roots[TW_MAX_STAGES], packing_roots, twist_roots;
    int twist_bits, twist_loop; /* no bits, no twist */
    long long count[TW_LOOPS];
    tw_side src, dst;
} tw_tiling;

/* The argument of the kernels that work on tiles. */
typedef struct {
    const void *src;
    void *mid, *dst;
    const void *roots;
    unsigned long long *tickets; /* see relay.c */
    double scale;
    long long twist_first; /* see tw_step */
    int independent;       /* of the kernel before */

    unsigned planes, lead, ring_planes, first_kept; /* see relay.c */
    unsigned sections, run;                         /* see lines.c */
} tw_tile_args;

/* The points between two operands of a stage's butterfly: the product of the later radices. */
TW_FN int tw_span(const tw_tiling *tiling, int stage)
{
    int span = 1;
    TW_UNROLL
    for (int s = 0; s < TW_MAX_STAGES; s++)
        span *= s > stage ? tiling->radix[s] : 1;
    return span;
}

/* The slot, within its line, of input point `index`, which has only the digits from `first` on. */
TW_FN unsigned tw_input_slot(const tw_tiling *tiling, int first, unsigned index)
{
    unsigned slot = 0;
    TW_UNROLL
    for (int s = TW_MAX_STAGES - 1; s >= 0; s--) {
        if (s >= first && s < tiling->stages) {
            slot += (s == first ? index : index % tiling->radix[s]) * tiling->pitch[s];
            index /= tiling->radix[s];
        }
    }
    return slot;
}

/* The slot of frequency `index`, which has only the digits before `end`. */
TW_FN unsigned tw_output_slot(const tw_tiling *tiling, int end, unsigned index)
{
    unsigned slot = 0;
    TW_UNROLL
    for (int s = 0; s < TW_MAX_STAGES; s++) {
        if (s < end) {
            slot += (s == end - 1 ? index : index % tiling->radix[s]) * tiling->pitch[s];
            index /= tiling->radix[s];
        }
    }
    return slot;
}

/* Which of a tile's lines a piece of work belongs to, and its number within that line. */
typedef struct {
    unsigned line, index;
} tw_item;

TW_FN tw_item tw_item_of(unsigned work, unsigned lines, unsigned per_line, bool across)
{
    const tw_item item = {across ? work % lines : work / per_line,
                          across ? work / lines : work % per_line};
    return item;
}

TW_FN tw_item tw_butterfly_of(const tw_tiling *tiling, int stage, unsigned work)
{
    const bool across = stage == tiling->stages - 1 ? tiling->dst.across : tiling->src.across;
    return tw_item_of(work, tiling->lines, tiling->n / tiling->radix[stage], across);
}

/* The slot of a butterfly's first operand. The others follow at the stage's pitch. */
TW_FN unsigned tw_butterfly_slot(const tw_tiling *tiling, int stage, tw_item butterfly)
{
    const unsigned span = tw_span(tiling, stage);
    return butterfly.line * tiling->line_pitch +
           tw_output_slot(tiling, stage, butterfly.index / span) +
           tw_input_slot(tiling, stage + 1, stage ? butterfly.index % span : butterfly.index);
}

#endif
