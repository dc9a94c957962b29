/* Moves one tile in each block of threads. A transposed tile passes through shared memory, so that
 * both its loads and its stores are contiguous.
 *
 * TW_WORD is the type of a word, and TW_ADDS says whether it is a number. */
#include "reshape/kernels/block.h"
#include "runtime/kernels/intrinsics.h"

typedef struct TW_GPU_ALIGNED(16) {
    unsigned long long halves[2];
} tw_wide_word;

enum { EACH = TW_MOVE_WORDS / TW_MOVE_THREADS };

TW_KERNEL(tw_move, TW_MOVE_THREADS, 4, tw_move_args)
{
    const tw_move_tile tile = tw_find_tile(&args, tw_block());
    if (tw_is_in_place(&args, &tile))
        return;
    const tw_move_block *block = tile.block;
    const tw_block_side from = block->from, to = block->to;
    const bool transposed = block->transposed;
    const int width = block->width;
    int rows[EACH], columns[EACH];
    TW_WORD words[EACH] = {0};
    TW_UNROLL
    for (int i = 0; i < EACH; i++) {
        const int word = i * TW_MOVE_THREADS + (int)tw_thread();
        rows[i] = word / width;
        columns[i] = word % width;
        const int row = transposed ? columns[i] : rows[i],
                  column = transposed ? rows[i] : columns[i];
        if (args.op != TW_MOVE_CLEAR && row < tile.height && column < tile.width)
            words[i] = *(const TW_WORD *)tw_word_at(tile.from, &from, row, column);
    }
    if (transposed) {
        TW_WORD *shared = (TW_WORD *)tw_shared_memory();
        TW_UNROLL
        for (int i = 0; i < EACH; i++) {
            if (rows[i] < width)
                shared[rows[i] * (width + 1) + columns[i]] = words[i];
        }
        tw_barrier_wait(0, TW_MOVE_THREADS);
        TW_UNROLL
        for (int i = 0; i < EACH; i++) {
            if (rows[i] < width)
                words[i] = shared[columns[i] * (width + 1) + rows[i]];
        }
    }
    TW_UNROLL
    for (int i = 0; i < EACH; i++) {
        if (rows[i] >= tile.height || columns[i] >= tile.width)
            continue;
        TW_WORD *word = (TW_WORD *)tw_word_at(tile.to, &to, rows[i], columns[i]);
#if TW_ADDS
        if (args.op == TW_MOVE_ADD)
            words[i] += *word;
        else if (args.op == TW_MOVE_CLEAR)
            words[i] = (TW_WORD)-0.0;
#endif
        *word = words[i];
    }
}
