/* The stages of a transform, for a constant radix. */
#ifndef TW_FFT_CPU_KERNELS_STAGES_H
#define TW_FFT_CPU_KERNELS_STAGES_H

#include "fft/cpu/kernels/lanes.h"
#include "fft/kernels/butterfly.h"

/* Where the tile that would start at line `first` of a panel does start, in bytes. */
TW_FN tw_cpu_address tw_tile_offset(int64_t first, int64_t lines)
{
    return (first + TW_LANES > lines ? lines - TW_LANES : first) * (int64_t)sizeof(tw_root);
}

TW_FN void tw_twiddled_dft(int radix, const tw_complex *from, int64_t span, const tw_root *w,
                           tw_complex *v)
{
    v[0] = tw_scale(from[0], w[0].re);
    TW_UNROLL
    for (int j = 1; j < radix; j++)
        v[j] = tw_rotate(from[j * span], w[j]);
    tw_dft(radix, v);
}

TW_FN void tw_stage_first(int radix, const tw_cpu_stage *stage, tw_complex *tile)
{
    for (int64_t left = stage->blocks; left > 0; left--, tile += radix) {
        tw_complex v[TW_CPU_MAX_RADIX];
        TW_UNROLL
        for (int j = 0; j < radix; j++)
            v[j] = tile[j];
        tw_dft(radix, v);
        TW_UNROLL
        for (int j = 0; j < radix; j++)
            tile[j] = v[j];
    }
}

TW_FN void tw_stage_later(int radix, const tw_cpu_stage *stage, tw_complex *tile)
{
    const int64_t span = stage->span;
    for (int64_t left = stage->blocks; left > 0; left--, tile += radix * span) {
        const tw_root *w = stage->roots;
        for (int64_t t = 0; t < span; t++, w += radix) {
            tw_complex v[TW_CPU_MAX_RADIX];
            tw_twiddled_dft(radix, tile + t, span, w, v);
            TW_UNROLL
            for (int j = 0; j < radix; j++)
                tile[t + j * span] = v[j];
        }
    }
}

TW_FN void tw_stage_read(int radix, const tw_cpu_stage *stage, const tw_cpu_panel *from)
{
    const tw_cpu_panel panel = *from;
    const int64_t n = stage->blocks * radix;
    for (int64_t slot = 0; slot < n; slot += radix) {
        char *tile = panel.tiles;
        for (int64_t first = 0; first < panel.lines; first += TW_LANES, tile += panel.tile_bytes) {
            const tw_cpu_address base = panel.base + tw_tile_offset(first, panel.lines);
            tw_complex v[TW_CPU_MAX_RADIX];
            TW_UNROLL
            for (int j = 0; j < radix; j++)
                v[j] = tw_read_across(base + panel.points[slot + j]);
            tw_dft(radix, v);
            TW_UNROLL
            for (int j = 0; j < radix; j++)
                ((tw_complex *)tile)[slot + j] = v[j];
        }
    }
}

TW_FN void tw_stage_write(int radix, const tw_cpu_stage *stage, const tw_cpu_panel *to)
{
    const tw_cpu_panel panel = *to;
    const int64_t span = stage->span;
    const tw_root *w = stage->roots;
    for (int64_t t = 0; t < span; t++, w += radix) {
        const char *tile = panel.tiles;
        for (int64_t first = 0; first < panel.lines; first += TW_LANES, tile += panel.tile_bytes) {
            const tw_cpu_address base = panel.base + tw_tile_offset(first, panel.lines);
            tw_complex v[TW_CPU_MAX_RADIX];
            tw_twiddled_dft(radix, (const tw_complex *)tile + t, span, w, v);
            TW_UNROLL
            for (int j = 0; j < radix; j++)
                tw_write_across(base + panel.points[t + j * span], v[j]);
        }
    }
}

#endif
