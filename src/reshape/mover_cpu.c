/* A sweep on the CPU: threads take runs of tiles, and write each tile row by row. */
#include <string.h>

#include "reshape/mover.h"
#include "runtime/cpu/cpu.h"

/* Fewer tiles than this are moved before another thread has woken. */
enum { SHARED_TILES = 8 };

enum { PADDING = 64 }; /* a cache line */

typedef struct {
    tw_mover_desc desc;
    tw_move_args args;
    int64_t tiles;
} task;

/* `op` and `size` are constants, so each use is a loop of single loads and stores. */
TW_FN void move_words(const tw_move_tile *tile, tw_move_op op, size_t size)
{
    const tw_block_side from = tile->block->from, to = tile->block->to;
    const int height = tile->height, width = tile->width;
    for (int row = 0; row < height; row++) {
        const char *source = tw_word_at(tile->from, &from, row, 0);
        char *word = tw_word_at(tile->to, &to, row, 0);
        for (int column = 0; column < width; column++) {
            if (op == TW_MOVE_STORE)
                memcpy(word, source, size);
            else if (size == sizeof(float))
                *(float *)word =
                    op == TW_MOVE_CLEAR ? -0.0f : *(float *)word + *(const float *)source;
            else
                *(double *)word =
                    op == TW_MOVE_CLEAR ? -0.0 : *(double *)word + *(const double *)source;
            source += from.stride[TW_COLUMNS];
            word += to.stride[TW_COLUMNS];
        }
    }
}

TW_FN void move_numbers(const tw_move_tile *tile, tw_move_op op, int64_t size)
{
    if (size == sizeof(float))
        move_words(tile, op, sizeof(float));
    else
        move_words(tile, op, sizeof(double));
}

static void store(const tw_move_tile *tile, int64_t size)
{
    const tw_block_side *from = &tile->block->from, *to = &tile->block->to;
    if (from->stride[TW_COLUMNS] == size && to->stride[TW_COLUMNS] == size) {
        for (int row = 0; row < tile->height; row++)
            memcpy(tw_word_at(tile->to, to, row, 0), tw_word_at(tile->from, from, row, 0),
                   (size_t)(tile->width * size));
    } else if (size == 1) {
        move_words(tile, TW_MOVE_STORE, 1);
    } else if (size == 2) {
        move_words(tile, TW_MOVE_STORE, 2);
    } else if (size == 16) {
        move_words(tile, TW_MOVE_STORE, 16);
    } else {
        move_numbers(tile, TW_MOVE_STORE, size);
    }
}

/* Read in place, the columns of a transposed tile would evict each other when their stride is a
 * power of two. So they are first copied, whole, to a padded buffer. */
static void store_transposed(tw_move_tile tile, int64_t size)
{
    _Alignas(PADDING) char columns[TW_CPU_MOVE_SIDE * (TW_CPU_MOVE_RUN + PADDING)];
    tw_move_block block = *tile.block;
    const int64_t run = tile.height * size, pitch = TW_CPU_MOVE_RUN + PADDING;
    for (int column = 0; column < tile.width; column++)
        memcpy(columns + column * pitch, tw_word_at(tile.from, &block.from, 0, column),
               (size_t)run);
    block.from.stride[TW_COLUMNS] = pitch;
    tile.block = &block;
    tile.from = columns;
    store(&tile, size);
}

static void run(const void *argument)
{
    const task *work = argument;
    const int64_t size = work->desc.word_size;
#ifdef _OPENMP
#pragma omp parallel for num_threads(work->desc.threads) if (work->tiles >= SHARED_TILES)
#endif
    for (int64_t index = 0; index < work->tiles; index++) {
        const tw_move_tile tile = tw_find_tile(&work->args, index);
        if (work->args.op == TW_MOVE_ADD)
            move_numbers(&tile, TW_MOVE_ADD, size);
        else if (work->args.op == TW_MOVE_CLEAR)
            move_numbers(&tile, TW_MOVE_CLEAR, size);
        else if (tw_is_in_place(&work->args, &tile))
            continue;
        else if (tile.block->transposed && tile.block->from.stride[TW_ROWS] == size)
            store_transposed(tile, size);
        else
            store(&tile, size);
    }
}

void tw_move_on_cpu(const tw_mover_desc *desc, tw_move_args args, int64_t tiles, tw_stream stream)
{
    const task work = {*desc, args, tiles};
    tw_cpu_enqueue(stream, run, &work, sizeof work);
}
