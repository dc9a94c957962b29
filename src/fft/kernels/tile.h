/* The transform of one tile by the TW_THREADS threads of a block, as tiling.h lays it out.
 *
 * The first stage loads its operands from global memory and the last stores its results there, so a
 * line of two radices goes through shared memory once. The half spectrum of a real line takes one
 * more trip, where points k and n - k meet. A thread has up to TW_POINTS loads in flight. */
#ifndef TW_FFT_KERNELS_TILE_H
#define TW_FFT_KERNELS_TILE_H

#include "fft/kernels/access.h"
#include "fft/kernels/real.h"

typedef struct {
    tw_io io;
    tw_complex *slots;
    tw_index first; /* the tile's lines are first, first + apart, ... */
    unsigned apart;
    unsigned count;    /* fewer than the tiling's `lines` in a ragged tile */
    unsigned *release; /* a counter for thread 0 to release once its loads are in flight, or NULL */
} tw_tile;

/* Tile `index` of `lines` lines that are numbered from `first`. */
TW_FN tw_tile tw_tile_of(const tw_tiling *tiling, tw_io io, tw_index first, tw_index lines,
                         tw_index index)
{
    const tw_index left = lines - index * tiling->lines;
    const bool whole = lines % tiling->lines == 0 || left >= (tw_index)tiling->lines;
    const tw_tile tile = {io,
                          (tw_complex *)tw_shared_memory(),
                          first + index * tiling->lines,
                          1,
                          whole ? (unsigned)tiling->lines : (unsigned)left,
                          0};
    return tile;
}

TW_FN tw_index tw_tile_line(const tw_tile *tile, unsigned line)
{
    return tile->first + line * tile->apart;
}

TW_FN void tw_while_loading(const tw_tile *tile, unsigned work)
{
    if (work == 0 && tile->release)
        tw_counter_release(tile->release);
}

/* How many of its `items`, of `size` points each, a thread loads before it uses the first. */
TW_FN unsigned tw_batch(unsigned items, unsigned size)
{
    const unsigned rounds = (items + TW_THREADS - 1) / TW_THREADS;
    const unsigned most = size < TW_POINTS ? TW_POINTS / size : 1;
    const unsigned batches = (rounds + most - 1) / most;
    return (rounds + batches - 1) / batches;
}

TW_FN bool tw_reads_half_spectrum(const tw_tiling *tiling)
{
    return tiling->src.view.form == TW_FORM_PACKED || tiling->src.view.form == TW_FORM_HALF;
}

/* The slot within its line of element k of the source, or of the destination. */
TW_FN unsigned tw_src_slot(const tw_tiling *tiling, unsigned k)
{
    const bool spare = tiling->src.view.form == TW_FORM_PACKED && k == (unsigned)tiling->n;
    return spare ? tiling->spare_slot : tw_input_slot(tiling, 0, k);
}

TW_FN unsigned tw_dst_slot(const tw_tiling *tiling, unsigned k)
{
    const bool spare = tiling->dst.view.form == TW_FORM_PACKED && k == (unsigned)tiling->n;
    return spare ? tiling->spare_slot : tw_output_slot(tiling, tiling->stages, k);
}

TW_FN void tw_gather(int radix, const tw_complex *slots, int pitch, tw_complex *v)
{
    TW_UNROLL
    for (int j = 0; j < radix; j++)
        v[j] = slots[j * pitch];
}

TW_FN void tw_scatter(int radix, const tw_complex *v, tw_complex *slots, int pitch)
{
    TW_UNROLL
    for (int j = 0; j < radix; j++)
        slots[j * pitch] = v[j];
}

/* Transforms a butterfly's operands and puts the results where they go. */
TW_FN void tw_finish_butterfly(const tw_tiling *tiling, const tw_tile *tile, int stage,
                               tw_item item, tw_complex *v)
{
    tw_butterfly(tiling, &tile->io, stage, item.index, v);
    if (stage == tiling->stages - 1 && !tiling->dst.resident &&
        tiling->dst.view.form != TW_FORM_PACKED)
        tw_store_results(tiling, &tile->io, tw_tile_line(tile, item.line), item.index, v);
    else
        tw_scatter(tiling->radix[stage], v, tile->slots + tw_butterfly_slot(tiling, stage, item),
                   tiling->pitch[stage]);
}

TW_FN void tw_stage_from_memory(const tw_tiling *tiling, const tw_tile *tile)
{
    const unsigned radix = tiling->radix[0], butterflies = tiling->lines * (tiling->n / radix);
    const unsigned batch = tw_batch(butterflies, radix);
    TW_NO_UNROLL
    for (unsigned first = tw_thread(); first < butterflies; first += batch * TW_THREADS) {
        tw_complex v[TW_POINTS + TW_MAX_RADIX];
        TW_UNROLL
        for (unsigned i = 0; i < batch; i++) {
            const unsigned work = first + i * TW_THREADS;
            const tw_item item = tw_butterfly_of(tiling, 0, work);
            if (work < butterflies && item.line < tile->count)
                tw_load_operands(tiling, &tile->io, tw_tile_line(tile, item.line), item.index,
                                 v + i * radix);
        }
        tw_while_loading(tile, first);
        TW_UNROLL
        for (unsigned i = 0; i < batch; i++) {
            const unsigned work = first + i * TW_THREADS;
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
    for (unsigned work = tw_thread(); work < butterflies; work += TW_THREADS) {
        const tw_item item = tw_butterfly_of(tiling, stage, work);
        if (item.line >= tile->count)
            continue;
        tw_complex v[TW_MAX_RADIX];
        tw_gather(tiling->radix[stage], tile->slots + tw_butterfly_slot(tiling, stage, item),
                  tiling->pitch[stage], v);
        tw_finish_butterfly(tiling, tile, stage, item, v);
    }
}

/* The couples (k, n - k) of a tile's half spectra are shared out so that a thread keeps one k, and
 * with it its root and its slots, for every `groups`-th line. */
typedef struct {
    unsigned per_line, groups, rounds;
} tw_couples;

TW_FN tw_couples tw_couples_of(const tw_tiling *tiling)
{
    const unsigned per_line = tiling->n / 2 + 1, lines = tiling->lines;
#ifdef X_ROUNDS
    const unsigned rounds = X_ROUNDS;
#else
    const unsigned rounds = 4;
#endif
    const unsigned groups = (lines + rounds - 1) / rounds;
    const tw_couples couples = {per_line, groups, (lines + groups - 1) / groups};
    return couples;
}

TW_FN tw_complex tw_src_point(const tw_tiling *tiling, const tw_tile *tile, unsigned line,
                              unsigned k)
{
    if (tiling->src.resident)
        return tile->slots[line * tiling->line_pitch + tw_src_slot(tiling, k)];
    const long long start = tw_line_start(tiling, &tiling->src, tw_tile_line(tile, line));
    return tw_load_point(tiling, &tile->io, start, k, 0);
}

/* Fills the tile with the lines whose transforms are the real lines of a half spectrum. */
TW_FN void tw_expand_half_spectrum(const tw_tiling *tiling, const tw_tile *tile)
{
    const bool packed = tiling->src.view.form == TW_FORM_PACKED;
    const tw_couples couples = tw_couples_of(tiling);
    const unsigned n = tiling->n;
    if (tiling->src.resident)
        tw_barrier();
    TW_NO_UNROLL
    for (unsigned work = tw_thread(); work < couples.groups * couples.per_line;
         work += TW_THREADS) {
        const unsigned k = work % couples.per_line,
                       first = work / couples.per_line * couples.rounds;
        tw_complex low[16], high[16];
        TW_UNROLL
        for (unsigned i = 0; i < couples.rounds; i++) {
            if (first + i >= tile->count)
                continue;
            low[i] = tw_src_point(tiling, tile, first + i, k);
            high[i] = packed ? tw_src_point(tiling, tile, first + i, n - k) : tw_conj(low[i]);
        }
        if (!tiling->src.resident)
            tw_while_loading(tile, work);
        tw_root w = {1, 0};
        if (packed)
            w = tw_load_root(&tile->io, k, tiling->packing_roots);
        TW_UNROLL
        for (unsigned i = 0; i < couples.rounds; i++) {
            if (first + i >= tile->count)
                continue;
            tw_complex *line = tile->slots + (first + i) * tiling->line_pitch;
            if (k == 0)
                low[i].im = high[i].im = 0;
            if (packed)
                tw_pack(&low[i], &high[i], w);
            line[tw_input_slot(tiling, 0, k)] = low[i];
            if (k > 0)
                line[tw_input_slot(tiling, 0, n - k)] = high[i];
        }
    }
}

TW_FN void tw_put_dst_point(const tw_tiling *tiling, const tw_tile *tile, unsigned line, unsigned k,
                            tw_complex z)
{
    if (tiling->dst.resident) {
        tile->slots[line * tiling->line_pitch + tw_dst_slot(tiling, k)] = z;
    } else {
        const long long start = tw_line_start(tiling, &tiling->dst, tw_tile_line(tile, line));
        tw_store_point(tiling, &tile->io, start, k, 0, z);
    }
}

/* Turns the tile's transformed packed lines into their half spectra. */
TW_FN void tw_unpack_half_spectrum(const tw_tiling *tiling, const tw_tile *tile)
{
    const tw_couples couples = tw_couples_of(tiling);
    const unsigned n = tiling->n;
    tw_barrier();
    TW_NO_UNROLL
    for (unsigned work = tw_thread(); work < couples.groups * couples.per_line;
         work += TW_THREADS) {
        const unsigned k = work % couples.per_line,
                       first = work / couples.per_line * couples.rounds;
        const tw_root w = tw_load_root(&tile->io, k, tiling->packing_roots);
        TW_UNROLL
        for (unsigned i = 0; i < couples.rounds; i++) {
            if (first + i >= tile->count)
                continue;
            const tw_complex *line = tile->slots + (first + i) * tiling->line_pitch;
            tw_complex low = line[tw_output_slot(tiling, tiling->stages, k)];
            tw_complex high = line[tw_output_slot(tiling, tiling->stages, k ? n - k : 0)];
            tw_unpack(&low, &high, w);
            tw_put_dst_point(tiling, tile, first + i, k, low);
            if (2 * k < n)
                tw_put_dst_point(tiling, tile, first + i, n - k, high);
        }
    }
}

/* All but the unpacking of a packed destination. */
TW_FN void tw_tile_stages(const tw_tiling *tiling, const tw_tile *tile)
{
    if (tw_reads_half_spectrum(tiling))
        tw_expand_half_spectrum(tiling, tile);
    if (tw_reads_half_spectrum(tiling) || tiling->src.resident)
        tw_stage(tiling, tile, 0);
    else
        tw_stage_from_memory(tiling, tile);
    tw_stage(tiling, tile, 1);
    tw_stage(tiling, tile, 2);
    tw_stage(tiling, tile, 3);
}

/* It waits for resident sources itself. Resident results are ready, and the tile is free for other
 * work, after a barrier. */
TW_FN void tw_transform_tile(const tw_tiling *tiling, const tw_tile *tile)
{
    tw_tile_stages(tiling, tile);
    if (tiling->dst.view.form == TW_FORM_PACKED)
        tw_unpack_half_spectrum(tiling, tile);
}

#endif
