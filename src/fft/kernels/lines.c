/* A pass over lines: one tile for each block. TW_STEP_0 is the tiling of the TW_LINES lines. */
#include "fft/kernels/tile.h"

/* Tiles that run at the same time lie side by side, so with some strides they all fall on a few of
 * the memory's banks. Against that, each run of blocks works in the next of some sections.  */
TW_FN unsigned tile_of_block(unsigned sections, unsigned run)
{
    const unsigned block = tw_block(), length = tw_blocks() / (sections * run) * run;
    if (block >= sections * length)
        return block;
    return block / run % sections * length + block / (run * sections) * run + block % run;
}

TW_KERNEL(tw_fft_lines, TW_THREADS, TW_OCCUPANCY, tw_tile_args)
{
    static const tw_tiling tiling = TW_STEP_0;
    const unsigned index = args.sections > 1 ? tile_of_block(args.sections, args.run) : tw_block();
    const tw_tile tile = tw_tile_of(&tiling, tw_io_of(&args), 0, TW_LINES, index);
    tw_enter(&args);
    tw_begin_tile(&tiling, &tile);
    tw_finish_tile(&tiling, &tile);
    tw_leave();
}
