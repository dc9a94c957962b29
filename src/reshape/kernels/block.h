/* A block is a box of words to move, with its strides on both sides. It is cut into tiles along its
 * last two axes, and the tiles of a list of blocks are numbered in order. */
#ifndef TW_RESHAPE_KERNELS_BLOCK_H
#define TW_RESHAPE_KERNELS_BLOCK_H

#include "runtime/kernels/prelude.h"

/* An array's axes, and the words of an element. */
enum { TW_BLOCK_AXES = 5, TW_ROWS = 3, TW_COLUMNS = 4 };

/* On a GPU, a tile has at most this many words, and one that is transposed is square. */
enum { TW_MOVE_THREADS = 256, TW_MOVE_SIDE = 32, TW_MOVE_WORDS = TW_MOVE_SIDE * TW_MOVE_SIDE };

/* Clearing stores -0, the one number that changes nothing in a sum. */
typedef enum { TW_MOVE_STORE, TW_MOVE_ADD, TW_MOVE_CLEAR } tw_move_op;

typedef struct {
    char *base;                              /* null: the buffer that a run is given */
    long long offset, stride[TW_BLOCK_AXES]; /* in bytes */
} tw_block_side;

typedef struct {
    tw_block_side from, to;
    long long extent[TW_BLOCK_AXES], first_tile;
    int height, width; /* of a tile; powers of two */
    bool transposed;   /* in the source, a tile's columns are closer to contiguous than its rows */
} tw_move_block;

typedef struct {
    const tw_move_block *blocks;
    int count;
    tw_move_op op;
    char *from, *to;
} tw_move_args;

typedef struct {
    const tw_move_block *block;
    char *from, *to;
    int height, width;
} tw_move_tile;

TW_FN long long tw_tile_extent(const tw_move_block *block, int axis)
{
    return axis == TW_COLUMNS ? block->width : axis == TW_ROWS ? block->height : 1;
}

TW_FN long long tw_tiles_along(const tw_move_block *block, int axis)
{
    return (block->extent[axis] - 1) / tw_tile_extent(block, axis) + 1;
}

TW_FN tw_move_tile tw_find_tile(const tw_move_args *args, long long index)
{
    const tw_move_block *block = args->blocks;
    for (int count = args->count; count > 1; count -= count / 2)
        block += block[count / 2].first_tile <= index ? count / 2 : 0;
    tw_move_tile tile = {block,
                         (block->from.base ? block->from.base : args->from) + block->from.offset,
                         (block->to.base ? block->to.base : args->to) + block->to.offset,
                         block->height, block->width};
    index -= block->first_tile;
    TW_UNROLL
    for (int axis = TW_COLUMNS; axis >= 0; axis--) {
        const long long tiles = tw_tiles_along(block, axis);
        const long long start = index % tiles * tw_tile_extent(block, axis),
                        left = block->extent[axis] - start;
        index /= tiles;
        tile.from += start * block->from.stride[axis];
        tile.to += start * block->to.stride[axis];
        if (axis == TW_ROWS && left < tile.height)
            tile.height = (int)left;
        if (axis == TW_COLUMNS && left < tile.width)
            tile.width = (int)left;
    }
    return tile;
}

/* With ghost cells in place, the inner points are already where they belong. */
TW_FN bool tw_is_in_place(const tw_move_args *args, const tw_move_tile *tile)
{
    return args->op == TW_MOVE_STORE && tile->from == tile->to;
}

TW_FN char *tw_word_at(char *corner, const tw_block_side *side, int row, int column)
{
    return corner + row * side->stride[TW_ROWS] + column * side->stride[TW_COLUMNS];
}

#endif
