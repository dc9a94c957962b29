/* A pass over planes that are small enough for a block to keep one in shared memory.
 *
 * The plane is the tile of the rows' step. The columns' step works on the same slots, in two
 * stages: an inner one next to the rows' step, and an outer one that loads or stores. The outer
 * stage's digit counts neighbouring rows. */
#include "fft/kernels/tile.h"

TW_FN void column_stage(const tw_tiling *rows, const tw_tiling *columns, const tw_tile *tile,
                        int stage)
{
    const bool rows_first = columns->src.resident, outer = (stage == 1) == rows_first;
    const bool loads = outer && !rows_first, stores = outer && rows_first;
    const int radix = columns->radix[stage], others = columns->n / radix, row = rows->line_pitch;
    const int pitch = outer ? row : others * row;
    const unsigned width = (unsigned)columns->count[0];
    const tw_index first = (tw_index)tw_block() * width;
    const long long start = tw_line_start(columns, stores ? &columns->dst : &columns->src, first);
    if (!outer && radix == 1)
        return;
    if (!loads)
        tw_barrier();
    TW_NO_UNROLL
    for (unsigned work = tw_worker(); work < others * width; work += TW_THREADS) {
        const unsigned column = work % width, index = work / width;
        tw_complex v[TW_MAX_RADIX];
        tw_complex *slots = tile->slots + index * (outer ? radix * row : row) +
                            (rows_first ? tw_dst_slot(rows, column) : tw_src_slot(rows, column));
        if (loads)
            tw_load_operands(columns, &tile->io, start + column, index, v);
        else
            tw_gather(radix, slots, pitch, v);

        tw_dft(radix, v);

        if (stores)
            tw_store_results(columns, &tile->io, start + column, index, v);
        else
            tw_put_back(columns, &tile->io, stage, index, v, slots, pitch);
    }
}

TW_FN void transform_rows(const tw_tiling *rows, const tw_tile *tile)
{
    tw_begin_tile(rows, tile);
    tw_finish_tile(rows, tile);
}

TW_KERNEL(tw_fft_resident, TW_THREADS, TW_OCCUPANCY, tw_tile_args)
{
    static const tw_tiling first = TW_STEP_0, second = TW_STEP_1;
    const bool rows_first = !tw_reads_half_spectrum(&second);
    const tw_tiling *rows = rows_first ? &first : &second, *columns = rows_first ? &second : &first;
    const tw_tile tile =
        tw_tile_of(rows, tw_io_of(&args), (tw_index)tw_block() * rows->lines, rows->lines, 0);
    tw_enter(&args);
    if (rows_first)
        transform_rows(rows, &tile);
    column_stage(rows, columns, &tile, 0);
    column_stage(rows, columns, &tile, 1);
    if (!rows_first)
        transform_rows(rows, &tile);
    tw_leave();
}
