/* A block's TW_THREADS workers, and the tile of lines that they share. */
#ifndef TW_FFT_KERNELS_BLOCK_H
#define TW_FFT_KERNELS_BLOCK_H

#include "fft/kernels/access.h"

TW_FN unsigned tw_worker(void)
{
    const unsigned thread = tw_thread();
    if (thread >= TW_THREADS)
        __builtin_unreachable();
    return thread;
}

/* A kernel that shares no memory with the one before gets on with its work at once. */
TW_FN void tw_enter(const tw_tile_args *args)
{
    if (!args->independent)
        tw_await_earlier_kernel();
    tw_admit_next_kernel();
}

/* The last block is the one with least to lose by waiting. */
TW_FN void tw_leave(void)
{
    if (tw_block() == tw_blocks() - 1)
        tw_await_earlier_kernel();
}

TW_FN void tw_barrier(void)
{
    tw_barrier_wait(0, TW_THREADS);
}

TW_FN unsigned tw_rounds(unsigned items, unsigned at_once)
{
    return (items + at_once - 1) / at_once;
}

/* The size of the fewest equal shares of some items that have at most `most` each. */
TW_FN unsigned tw_even_share(unsigned items, unsigned most)
{
    return tw_rounds(items, tw_rounds(items, most));
}

/* Values that a branch leaves unset would stay live round the loop, and spill. */
TW_FN void tw_clear(unsigned count, tw_complex *v)
{
    TW_UNROLL
    for (unsigned j = 0; j < count; j++)
        v[j] = tw_pair(0, 0);
}

typedef struct {
    tw_io io;
    tw_complex *slots;
    tw_index first;
    unsigned count; /* fewer than the tiling's `lines` in a ragged tile */
    bool whole;     /* no tile of its kind is ragged */
    bool level;     /* its lines differ only in loop 0 */
} tw_tile;

/* Tile `index` of `lines` lines that are numbered from `first`. */
TW_FN tw_tile tw_tile_of(const tw_tiling *tiling, tw_io io, tw_index first, tw_index lines,
                         tw_index index)
{
    const tw_index left = lines - index * tiling->lines;
    const bool whole = lines % tiling->lines == 0;
    const bool level = lines == (tw_index)tiling->count[0] || tiling->count[0] % tiling->lines == 0;
    const tw_tile tile = {io,
                          (tw_complex *)tw_shared_memory(),
                          first + index * tiling->lines,
                          whole || left >= (tw_index)tiling->lines ? (unsigned)tiling->lines
                                                                   : (unsigned)left,
                          whole,
                          level};
    return tile;
}

/* Whether a tile has a line, when no more than `reach` lines are asked about. */
TW_FN bool tw_has_line(const tw_tile *tile, unsigned reach, unsigned line)
{
    return (tile->whole && reach <= tile->count) || line < tile->count;
}

/* The element at which line `line + offset` of a tile starts. The offset is a constant. */
TW_FN long long tw_start_of(const tw_tiling *tiling, const tw_side *side, const tw_tile *tile,
                            unsigned line, unsigned offset)
{
    const long long stride = side->view.stride[0];
    if (tile->level || tw_is_evenly_spaced(tiling, side))
        return tw_line_start(tiling, side, tile->first) + line * stride + offset * stride;
    return tw_line_start(tiling, side, tile->first + line + offset);
}

#endif
