/* The two ends of a butterfly: where its inputs come from and where its outputs go. The kinds of
 * access are constants in each kernel, so only one branch of these functions is left in it. */
#ifndef TW_FFT_CPU_KERNELS_ENDS_H
#define TW_FFT_CPU_KERNELS_ENDS_H

#include "fft/cpu/kernels/lanes.h"

typedef struct {
    bool first; /* the first stage has no twiddles, and its butterflies fill adjacent slots */
    tw_cpu_access from, to;
} tw_stage_kind;

typedef struct {
    const tw_cpu_stage *stage;
    char *tile[TW_BLOCK_POINTS]; /* each butterfly's first point */
    const tw_root *roots;
    const tw_cpu_address *points;
    tw_cpu_address line[TW_LANES]; /* along */
    tw_cpu_address base, ahead;    /* across */
} tw_ends;

/* Memory is read and written along lines by the block, so neighbouring butterflies go together. */
TW_FN int tw_together(tw_stage_kind kind)
{
    return kind.from == TW_CPU_ALONG || kind.to == TW_CPU_ALONG ? TW_BLOCK_POINTS : 1;
}

/* Hides how an address was made, or the compiler keeps a pointer for each of its uses, and spills
 * them all. */
TW_FN tw_cpu_address tw_opaque(tw_cpu_address address)
{
    __asm__ volatile("" : "+r"(address));
    return address;
}

/* Volatile for the same reason: one load is cheaper than a register. */
TW_FN tw_cpu_address tw_input_offset(const tw_ends *ends, int j)
{
    return j == 0 ? 0 : ((const volatile tw_cpu_address *)ends->stage->input)[j];
}

/* Asking to write saves a second trip for a cache line that another core has read. */
TW_FN void tw_prefetch(tw_cpu_address address, int64_t bytes, bool to_write)
{
    TW_UNROLL
    for (int64_t at = 0; at < bytes; at += TW_CPU_CACHE_LINE) {
        if (to_write)
            __builtin_prefetch(tw_cpu_pointer(address + at), 1);
        else
            __builtin_prefetch(tw_cpu_pointer(address + at), 0, 2);
    }
}

/* The share of a stage's prefetching that goes with `points` points. */
TW_FN void tw_prefetch_share(tw_cpu_ahead *ahead, int points)
{
    const int64_t bytes = points * TW_POINT_BYTES / TW_CPU_PREFETCH_STAGES;
    if (ahead->src) {
        tw_prefetch(ahead->src, bytes, false);
        ahead->src += bytes;
    }
    if (ahead->dst) {
        tw_prefetch(ahead->dst, bytes, true);
        ahead->dst += bytes;
    }
}

/* Aims at the tile that would start at `line` of a panel. */
TW_FN void tw_aim(tw_ends *ends, const tw_cpu_panel *panel, int64_t line)
{
    const int64_t end = panel->lines * TW_COMPLEX_BYTES, last = end - TW_POINT_BYTES;
    const int64_t at = line * TW_COMPLEX_BYTES, next = at + panel->ahead;
    ends->base = panel->base + (at < last ? at : last);
    ends->ahead = tw_opaque(panel->base + next + (next < end ? 0 : panel->step - end));
}

/* Input j of each butterfly, twiddled. */
TW_FN void tw_fetch(tw_stage_kind kind, const tw_ends *ends, int radix, int j, tw_complex *z)
{
    if (kind.from == TW_CPU_ACROSS) {
        const tw_cpu_address offset = tw_input_offset(ends, j);
        z[0] = tw_read_across(ends->base + offset);
        tw_prefetch(ends->ahead + offset, TW_POINT_BYTES, false);
    } else if (kind.from == TW_CPU_ALONG) {
        tw_read_along(ends->line, tw_opaque(ends->base + tw_input_offset(ends, j)), z);
    } else if (kind.first) {
        z[0] = ((const tw_complex *)ends->tile[0])[j];
    } else {
        const tw_complex *from = (const tw_complex *)(ends->tile[0] + tw_input_offset(ends, j));
        TW_UNROLL
        for (int64_t p = 0; p < TW_BLOCK_POINTS; p++) {
            const tw_root *w = ends->roots + p * radix + j;
            if (p < tw_together(kind))
                z[p] = j == 0 ? tw_scale(from[p], w->re) : tw_rotate(from[p], *w);
        }
    }
}

/* Output k of each butterfly. */
TW_FN void tw_deliver(tw_stage_kind kind, const tw_ends *ends, int k, const tw_complex *z)
{
    if (kind.to == TW_CPU_ACROSS) {
        const tw_cpu_address offset = ends->points[k];
        tw_prefetch(ends->ahead + offset, TW_POINT_BYTES, true);
        tw_write_across(ends->base + offset, z[0]);
    } else if (kind.to == TW_CPU_ALONG) {
        tw_write_along(ends->line, ends->points[k], z);
    } else if (kind.first) {
        TW_UNROLL
        for (int p = 0; p < TW_BLOCK_POINTS; p++) {
            if (p < tw_together(kind))
                ((tw_complex *)ends->tile[p])[k] = z[p];
        }
    } else {
        *(tw_complex *)(ends->tile[0] + tw_input_offset(ends, k)) = z[0];
    }
}

#endif
