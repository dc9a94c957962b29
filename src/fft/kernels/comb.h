/* A *comb* is the rows c, c + m, c + 2m, ... of a plane, where the columns have TW_TEETH * m
 * points. A block that holds a comb as its tile transforms the rows, and also the factor TW_TEETH
 * of the columns. What is left for the plane is transforms of length m over runs of TW_TEETH whole
 * rows, so no tile cuts a narrow strip out of rows that are not aligned, as those of a half
 * spectrum never are.
 *
 * Between the two, comb c is TW_TEETH rows of the hand-over buffer, TW_ROW_PITCH apart, each with
 * TW_WIDTH points. The table has the twiddles of each comb, from TW_COMB_ROOTS on. */
#ifndef TW_FFT_KERNELS_COMB_H
#define TW_FFT_KERNELS_COMB_H

#include "fft/kernels/tile.h"

TW_FN void tw_twiddle_comb(const tw_tile *tile, unsigned comb, tw_complex *v)
{
    TW_UNROLL
    for (int j = 1; j < TW_TEETH; j++)
        v[j] = tw_rotate(v[j], tw_load_root(&tile->io, comb * TW_TEETH, TW_COMB_ROOTS + j));
}

/* Column k of the tile's transformed rows. Packed rows are unpacked on the way. */
TW_FN void tw_gather_column(const tw_tiling *rows, const tw_tile *tile, unsigned k, tw_complex *v)
{
    const unsigned n = rows->n;
    if (rows->dst.view.form != TW_FORM_PACKED) {
        tw_gather(TW_TEETH, tile->slots + tw_dst_slot(rows, k), rows->line_pitch, v);
        return;
    }
    const bool mirrored = 2 * k > n;
    tw_root w = tw_load_root(&tile->io, mirrored ? n - k : k, rows->packing_roots);
    w.re = mirrored ? -w.re : w.re;
    const tw_complex *own = tile->slots + tw_output_slot(rows, rows->stages, k < n ? k : 0);
    const tw_complex *other = tile->slots + tw_output_slot(rows, rows->stages, k ? n - k : 0);
    TW_UNROLL
    for (int j = 0; j < TW_TEETH; j++)
        v[j] = tw_unpack_one(own[j * rows->line_pitch], other[j * rows->line_pitch], w);
}

/* Rows first: from the source to the hand-over buffer. */
TW_FN void tw_comb_out(const tw_tiling *rows, const tw_tile *tile, unsigned comb)
{
    tw_real2 *out = (tw_real2 *)tile->io.dst + comb * (TW_TEETH * TW_ROW_PITCH);
    tw_tile_stages(rows, tile);
    tw_barrier();
    TW_NO_UNROLL
    for (unsigned k = tw_thread(); k < TW_WIDTH; k += TW_THREADS) {
        tw_complex v[TW_TEETH];
        tw_gather_column(rows, tile, k, v);
        tw_dft(TW_TEETH, v);
        tw_twiddle_comb(tile, comb, v);
        TW_UNROLL
        for (int j = 0; j < TW_TEETH; j++) {
            const tw_real2 pair = {v[j].re, v[j].im};
            TW_STORE(out + k + j * TW_ROW_PITCH, pair, TW_HINT_L2);
        }
    }
}

/* Rows last: from the hand-over buffer to the destination. */
TW_FN void tw_comb_in(const tw_tiling *rows, const tw_tile *tile, unsigned comb)
{
    const tw_real2 *in = (const tw_real2 *)tile->io.src + comb * (TW_TEETH * TW_ROW_PITCH);
    TW_NO_UNROLL
    for (unsigned k = tw_thread(); k < TW_WIDTH; k += TW_THREADS) {
        tw_complex v[TW_TEETH];
        TW_UNROLL
        for (int j = 0; j < TW_TEETH; j++) {
            const tw_real2 pair = TW_LOAD(in + k + j * TW_ROW_PITCH, TW_HINT_L2);
            v[j] = tw_pair(pair.x, pair.y);
        }
        tw_while_loading(tile, k);
        tw_twiddle_comb(tile, comb, v);
        tw_dft(TW_TEETH, v);
        tw_scatter(TW_TEETH, v, tile->slots + tw_src_slot(rows, k), rows->line_pitch);
    }
    tw_transform_tile(rows, tile);
}

#endif
