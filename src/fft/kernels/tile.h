/* The transform of one tile by the TW_THREADS workers of a block, as tiling.h lays it out.
 *
 * The first stage loads its operands from global memory and the last stores its results there, so a
 * line of two radices goes through shared memory once. The half spectrum of a real line takes one
 * more trip; see spectrum.h. */
#ifndef TW_FFT_KERNELS_TILE_H
#define TW_FFT_KERNELS_TILE_H

#include "fft/kernels/spectrum.h"

TW_FN void tw_gather(int radix, const tw_complex *slots, int pitch, tw_complex *v)
{
    TW_UNROLL
    for (int j = 0; j < radix; j++)
        v[j] = slots[j * pitch];
}

/* Puts a butterfly's results back in the tile, with their twiddles if another stage follows. It
 * goes a few at a time: given the chance, the compiler loads every twiddle first, and spills. */
TW_FN void tw_put_back(const tw_tiling *tiling, const tw_io *io, int stage, unsigned index,
                       const tw_complex *v, tw_complex *slots, int pitch)
{
    const int radix = tiling->radix[stage], span = tw_span(tiling, stage), few = 4;
    const unsigned roots = tiling->stage_roots[stage] + (stage ? index % span : index);
    TW_UNROLL
    for (int first = 0; first < radix; first += few) {
        tw_complex z[TW_MAX_RADIX];
        TW_UNROLL
        for (int j = first; j < first + few && j < radix; j++)
            z[j] = j && span > 1 ? tw_rotate(v[j], tw_load_root(io, roots, (j - 1) * span)) : v[j];
        TW_UNROLL
        for (int j = first; j < first + few && j < radix; j++)
            slots[j * pitch] = z[j];
    }
}

/* Transforms a butterfly's operands and puts the results where they go. */
TW_FN void tw_finish_butterfly(const tw_tiling *tiling, const tw_tile *tile, int stage,
                               tw_item item, tw_complex *v)
{
    const bool last = stage == tiling->stages - 1;
    tw_dft(tiling->radix[stage], v);
    if (last && tiling->twist_bits)
        tw_twist(tiling, &tile->io, tile->first + item.line, item.index, tiling->radix[stage], v);
    if (last && !tiling->dst.resident && tiling->dst.view.form != TW_FORM_PACKED)
        tw_store_results(tiling, &tile->io, tw_start_of(tiling, &tiling->dst, tile, item.line, 0),
                         item.index, v);
    else
        tw_put_back(tiling, &tile->io, stage, item.index, v,
                    tile->slots + tw_butterfly_slot(tiling, stage, item), tiling->pitch[stage]);
}

/* A worker loads for as many butterflies as TW_POINTS allows before it starts on the first. */
TW_FN void tw_stage_from_memory(const tw_tiling *tiling, const tw_tile *tile)
{
    const unsigned radix = tiling->radix[0], butterflies = tiling->lines * (tiling->n / radix);
    const unsigned batch = tw_even_share(tw_rounds(butterflies, TW_THREADS),
                                         radix < TW_POINTS ? TW_POINTS / radix : 1);
    TW_NO_UNROLL
    for (unsigned first = tw_worker(); first < butterflies; first += batch * TW_THREADS) {
        tw_complex v[TW_POINTS + TW_MAX_RADIX];
        if (batch == 1 && tw_butterfly_of(tiling, 0, first).line >= tile->count)
            continue;
        TW_UNROLL
        for (unsigned i = 0, work = first; i < batch; i++, work += TW_THREADS) {
            const tw_item item = tw_butterfly_of(tiling, 0, work);
            if (work < butterflies && item.line < tile->count)
                tw_load_operands(tiling, &tile->io,
                                 tw_start_of(tiling, &tiling->src, tile, item.line, 0), item.index,
                                 v + i * radix);
            else
                tw_clear(radix, v + i * radix);
        }
        TW_UNROLL
        for (unsigned i = 0, work = first; i < batch; i++, work += TW_THREADS) {
            const tw_item item = tw_butterfly_of(tiling, 0, work);
            if (work < butterflies && item.line < tile->count)
                tw_finish_butterfly(tiling, tile, 0, item, v + i * radix);
        }
    }
}

TW_FN void tw_stage(const tw_tiling *tiling, const tw_tile *tile, int stage)
{
    if (stage >= tiling->stages)
        return;
    const unsigned butterflies = tiling->lines * (tiling->n / tiling->radix[stage]);
    tw_barrier();
    TW_NO_UNROLL
    for (unsigned work = tw_worker(); work < butterflies; work += TW_THREADS) {
        const tw_item item = tw_butterfly_of(tiling, stage, work);
        if (item.line >= tile->count)
            continue;
        tw_complex v[TW_MAX_RADIX];
        tw_gather(tiling->radix[stage], tile->slots + tw_butterfly_slot(tiling, stage, item),
                  tiling->pitch[stage], v);
        tw_finish_butterfly(tiling, tile, stage, item, v);
    }
}

/* Up to the end of the first stage. It waits for resident sources itself. */
TW_FN void tw_begin_tile(const tw_tiling *tiling, const tw_tile *tile)
{
    if (tw_reads_half_spectrum(tiling))
        tw_expand_half_spectrum(tiling, tile);
    if (tw_reads_half_spectrum(tiling) || tiling->src.resident)
        tw_stage(tiling, tile, 0);
    else
        tw_stage_from_memory(tiling, tile);
}

/* The rest. Resident results are ready, and the tile is free for other work, after a barrier. */
TW_FN void tw_finish_tile(const tw_tiling *tiling, const tw_tile *tile)
{
    tw_stage(tiling, tile, 1);
    tw_stage(tiling, tile, 2);
    tw_stage(tiling, tile, 3);
    if (tiling->dst.view.form == TW_FORM_PACKED && tiling->dst.resident)
        tw_unpack_half_spectrum(tiling, tile);
    else if (tiling->dst.view.form == TW_FORM_PACKED)
        tw_store_half_spectrum(tiling, tile);
}

#endif
