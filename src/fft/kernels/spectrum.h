/* Between a tile's lines and the half spectra of real lines, where points k and n - k meet.
 *
 * A worker keeps one k, and with it its root and its slots, for a few lines at a time. */
#ifndef TW_FFT_KERNELS_SPECTRUM_H
#define TW_FFT_KERNELS_SPECTRUM_H

#include "fft/kernels/block.h"
#include "fft/kernels/real.h"

#define TW_LINES_AT_ONCE 8
#define TW_SECTOR_BYTES 32

TW_FN bool tw_reads_half_spectrum(const tw_tiling *tiling)
{
    return tiling->src.view.form == TW_FORM_PACKED || tiling->src.view.form == TW_FORM_HALF;
}

/* The slot within its line of element k of a resident source, or of a resident destination. */
TW_FN unsigned tw_src_slot(const tw_tiling *tiling, unsigned k)
{
    const bool spare = tiling->src.view.form == TW_FORM_PACKED && k == (unsigned)tiling->n;
    return spare ? (unsigned)tiling->spare_slot : tw_input_slot(tiling, 0, k);
}

TW_FN unsigned tw_dst_slot(const tw_tiling *tiling, unsigned k)
{
    const bool spare = tiling->dst.view.form == TW_FORM_PACKED && k == (unsigned)tiling->n;
    return spare ? (unsigned)tiling->spare_slot : tw_output_slot(tiling, tiling->stages, k);
}

/* Element k of line `first + i` of the source. */
TW_FN tw_complex tw_src_point(const tw_tiling *tiling, const tw_tile *tile, unsigned first,
                              unsigned i, unsigned k)
{
    if (tiling->src.resident)
        return (tile->slots + first * tiling->line_pitch +
                tw_src_slot(tiling, k))[i * tiling->line_pitch];
    return tw_load_point(tiling, &tile->io, tw_start_of(tiling, &tiling->src, tile, first, i), k,
                         0);
}

/* How many lines a worker loads a couple of at once. Twice the usual saves a trip to memory, where
 * the registers allow and no more workers idle for it. */
TW_FN unsigned tw_lines_to_load(const tw_tiling *tiling, unsigned couples)
{
    const unsigned few = tw_even_share(tiling->lines, TW_LINES_AT_ONCE);
    const unsigned many = tw_even_share(tiling->lines, 2 * TW_LINES_AT_ONCE);
    const unsigned few_steps = few * tw_rounds(tw_rounds(tiling->lines, few) * couples, TW_THREADS);
    const unsigned many_steps =
        many * tw_rounds(tw_rounds(tiling->lines, many) * couples, TW_THREADS);
    return many_steps <= few_steps && TW_POINTS > 3 * TW_LINES_AT_ONCE ? many : few;
}

/* Expands the couples (k, n - k) with 2k < n. */
TW_FN void tw_expand_couples(const tw_tiling *tiling, const tw_tile *tile)
{
    const bool packed = tiling->src.view.form == TW_FORM_PACKED;
    const unsigned n = tiling->n, couples = (n + 1) / 2;
    const unsigned lines = tw_lines_to_load(tiling, couples),
                   groups = tw_rounds(tiling->lines, lines);
    TW_NO_UNROLL
    for (unsigned work = tw_worker(); work < groups * couples; work += TW_THREADS) {
        const unsigned k = work % couples, first = work / couples * lines;
        tw_complex low[2 * TW_LINES_AT_ONCE], high[2 * TW_LINES_AT_ONCE];
        TW_UNROLL
        for (unsigned i = 0; i < lines; i++) {
            low[i] = high[i] = tw_pair(0, 0);
            if (tw_has_line(tile, groups * lines, first + i)) {
                low[i] = tw_src_point(tiling, tile, first, i, k);
                high[i] = packed ? tw_src_point(tiling, tile, first, i, n - k) : tw_conj(low[i]);
            }
        }
        const tw_root one = {1, 0},
                      w = packed ? tw_load_root(&tile->io, k, tiling->packing_roots) : one;
        tw_complex *own = tile->slots + first * tiling->line_pitch + tw_input_slot(tiling, 0, k);
        tw_complex *other =
            tile->slots + first * tiling->line_pitch + tw_input_slot(tiling, 0, k ? n - k : 0);
        TW_UNROLL
        for (unsigned i = 0; i < lines; i++) {
            low[i].im = k ? low[i].im : 0;
            high[i].im = k ? high[i].im : 0;
            if (packed)
                tw_pack(&low[i], &high[i], w);
            /* For k = 0 the two slots are one, and the low point stays. */
            if (tw_has_line(tile, groups * lines, first + i)) {
                other[i * tiling->line_pitch] = high[i];
                own[i * tiling->line_pitch] = low[i];
            }
        }
    }
}

/* Fills the tile with the lines whose transforms are the real lines of its half spectra. The middle
 * point of an even line is its own couple, and goes to the last workers, who are least busy. */
TW_FN void tw_expand_half_spectrum(const tw_tiling *tiling, const tw_tile *tile)
{
    const unsigned middle = tiling->n / 2, lines = tiling->n % 2 ? 0 : tile->count;
    if (tiling->src.resident)
        tw_barrier();
    for (unsigned line = TW_THREADS - 1 - tw_worker(); line < lines; line += TW_THREADS)
        tile->slots[line * tiling->line_pitch + tw_input_slot(tiling, 0, middle)] =
            tw_scale(tw_conj(tw_src_point(tiling, tile, line, 0, middle)), 2);
    tw_expand_couples(tiling, tile);
}

/* Z[k] and Z[n - k] of some transformed packed lines, `apart` lines apart. Those past the tile's
 * last line are of no use. */
TW_FN void tw_gather_couples(const tw_tiling *tiling, const tw_tile *tile, unsigned first,
                             unsigned apart, unsigned lines, unsigned reach, unsigned k,
                             tw_complex *own, tw_complex *other)
{
    const unsigned n = tiling->n;
    const tw_complex *line = tile->slots + first * tiling->line_pitch;
    const tw_complex *own_slot = line + tw_output_slot(tiling, tiling->stages, k < n ? k : 0);
    const tw_complex *other_slot = line + tw_output_slot(tiling, tiling->stages, k ? n - k : 0);
    TW_UNROLL
    for (unsigned i = 0; i < lines; i++) {
        const bool present = tw_has_line(tile, reach, first + i * apart);
        own[i] = present ? own_slot[i * apart * tiling->line_pitch] : tw_pair(0, 0);
        other[i] = present ? other_slot[i * apart * tiling->line_pitch] : tw_pair(0, 0);
    }
}

/* Turns the tile's transformed packed lines into their half spectra, in place. */
TW_FN void tw_unpack_half_spectrum(const tw_tiling *tiling, const tw_tile *tile)
{
    const unsigned n = tiling->n, couples = n / 2 + 1;
    const unsigned lines = tw_even_share(tiling->lines, TW_LINES_AT_ONCE),
                   groups = tw_rounds(tiling->lines, lines);
    tw_barrier();
    TW_NO_UNROLL
    for (unsigned work = tw_worker(); work < groups * couples; work += TW_THREADS) {
        const unsigned k = work % couples, first = work / couples * lines;
        const tw_root w = tw_load_root(&tile->io, k, tiling->packing_roots);
        tw_complex low[TW_LINES_AT_ONCE], high[TW_LINES_AT_ONCE];
        tw_complex *own = tile->slots + first * tiling->line_pitch + tw_dst_slot(tiling, k);
        tw_complex *other = tile->slots + first * tiling->line_pitch + tw_dst_slot(tiling, n - k);
        tw_gather_couples(tiling, tile, first, 1, lines, groups * lines, k, low, high);
        TW_UNROLL
        for (unsigned i = 0; i < lines; i++) {
            tw_unpack(&low[i], &high[i], w);
            if (tw_has_line(tile, groups * lines, first + i)) {
                other[i * tiling->line_pitch] = high[i];
                own[i * tiling->line_pitch] = low[i];
            }
        }
    }
}

/* The same, into global memory. Rows of n + 1 points start anywhere, and L2 is slow to take parts
 * of sectors. So a worker makes single points, of rows that start alike, and is shifted to suit
 * them. */
TW_FN void tw_store_half_spectrum(const tw_tiling *tiling, const tw_tile *tile)
{
    const unsigned n = tiling->n, sector = TW_SECTOR_BYTES / sizeof(tw_complex);
    const unsigned points = tw_rounds(n + sector, sector) * sector;
    const unsigned apart = (unsigned)tiling->lines < sector ? 1 : sector;
    const unsigned lines = tw_even_share(tw_rounds(tiling->lines, apart), TW_LINES_AT_ONCE);
    const unsigned groups = tw_rounds(tiling->lines, apart * lines) * apart;
    tw_barrier();
    TW_NO_UNROLL
    for (unsigned work = tw_worker(); work < groups * points; work += TW_THREADS) {
        const unsigned group = work / points, first = group % apart + group / apart * apart * lines;
        const unsigned long long start = (unsigned long long)tile->io.dst / sizeof(tw_complex) +
                                         tw_start_of(tiling, &tiling->dst, tile, first, 0);
        const unsigned k = work % points - (unsigned)start % sector;
        if (k > n)
            continue;
        tw_root w = tw_load_root(&tile->io, 2 * k > n ? n - k : k, tiling->packing_roots);
        w.re = 2 * k > n ? -w.re : w.re;
        tw_complex own[TW_LINES_AT_ONCE], other[TW_LINES_AT_ONCE];
        tw_gather_couples(tiling, tile, first, apart, lines, groups * lines, k, own, other);
        TW_UNROLL
        for (unsigned i = 0; i < lines; i++) {
            const tw_complex z = tw_unpack_one(own[i], other[i], w);
            if (tw_has_line(tile, groups * lines, first + i * apart))
                tw_store_point(tiling, &tile->io,
                               tw_start_of(tiling, &tiling->dst, tile, first, i * apart), k, 0, z);
        }
    }
}

#endif
