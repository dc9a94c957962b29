/* A block is a box of words to move, cut into equal *tiles*. A tile passes through *images* in fast
 * memory: its contiguous *runs* are loaded into an image of the source, its words are shuffled into
 * an image of the destination, and the runs of that are stored. So memory is accessed in long runs
 * on both sides, whatever the size of a word and the order of the axes.
 *
 * Each of those steps is a nest of loops with constant strides, which tiling.c works out. */
#ifndef TW_RESHAPE_KERNELS_BLOCK_H
#define TW_RESHAPE_KERNELS_BLOCK_H

#include "runtime/kernels/prelude.h"

enum {
    TW_BLOCK_AXES = 5,     /* an array's axes, and the words of an element */
    TW_MOVE_SOURCES = 16,  /* the most buffers that one launch reads */
    TW_MOVE_THREADS = 192, /* that move a tile on a GPU */
    /* A GPU accesses runs in aligned vectors, and a byte has the same place in its vector in an
     * image as in memory. */
    TW_MOVE_VECTOR = 16,
    TW_MOVE_SECTOR = 32 /* the least that a GPU's cache writes at full speed */
};

/* The two sides of a move, and those of a load or a store. */
enum { TW_FROM, TW_TO };
enum { TW_IN_MEMORY, TW_IN_IMAGE };

/* Clearing stores -0, the one number that changes nothing in a sum. */
typedef enum { TW_MOVE_STORE, TW_MOVE_ADD, TW_MOVE_CLEAR } tw_move_op;

typedef struct __attribute__((aligned(TW_MOVE_VECTOR))) {
    long long stride[2]; /* in bytes, by side */
    int count;
    int last_count;      /* in the last tile along its axis */
    unsigned axis;       /* as a bit */
    unsigned reciprocal; /* 2^32 / count, rounded up */
} tw_loop;

/* The outer loops pick a *line*, and the inner one runs along it. */
typedef struct {
    tw_loop inner, outer[TW_BLOCK_AXES - 1];
    int depth, lines;
    int lane_bits; /* on a GPU, 2^lane_bits threads share a line */
} tw_walk;

typedef struct {
    char *base[2]; /* null: a buffer that the run is given */
    long long offset[2];
    int source; /* which of those buffers */
    int depth;
    tw_loop tiles[TW_BLOCK_AXES];
    tw_walk runs[2]; /* their inner loops count bytes */
    tw_walk shuffle; /* its inner loop counts words */
    unsigned tile_count;
    int image_bytes;

    /* A CPU shuffles straight from memory, and a direct block straight to memory. */
    bool direct;

    /* On a GPU, the bytes by which the destination's runs reach into the next tile. Unless that is
     * 0, each run is cut where a sector ends. */
    int overlap;
    /* A launch moves its blocks in rounds, so that they all advance together and finish the sectors
     * that they share while those are in the cache. Each block of threads has a seat in a round. */
    unsigned first_seat, seats;
    unsigned long long pace; /* tiles in a round, times 2^32 */
} tw_move_block;

typedef struct {
    const tw_move_block *blocks;
    int count;
    tw_move_op op;
    unsigned seats;          /* in a round */
    unsigned gap_start, gap; /* seats that the launch leaves out */
    char *from[TW_MOVE_SOURCES], *to;
} tw_move_args;

typedef struct {
    const tw_move_block *block;
    char *corner[2];
    unsigned later, last; /* the axes along which it is not the first tile, and is the last */
} tw_move_tile;

TW_FN tw_move_tile tw_find_tile(const tw_move_args *args, const tw_move_block *block,
                                unsigned index)
{
    char *from = block->base[TW_FROM] ? block->base[TW_FROM] : args->from[block->source],
         *to = block->base[TW_TO] ? block->base[TW_TO] : args->to;
    tw_move_tile tile = {block, {from + block->offset[TW_FROM], to + block->offset[TW_TO]}, 0, 0};
    TW_NO_UNROLL
    for (int i = 0; i < block->depth; i++) {
        const tw_loop loop = block->tiles[i];
        const unsigned count = (unsigned)loop.count, step = index % count;
        index /= count;
        tile.corner[TW_FROM] += step * loop.stride[TW_FROM];
        tile.corner[TW_TO] += step * loop.stride[TW_TO];
        tile.later |= step > 0 ? loop.axis : 0;
        tile.last |= step + 1 == count ? loop.axis : 0;
    }
    return tile;
}

/* With ghost cells in place, the inner points are already where they belong. */
TW_FN bool tw_is_in_place(tw_move_op op, tw_move_tile tile)
{
    return op == TW_MOVE_STORE && tile.corner[TW_FROM] == tile.corner[TW_TO];
}

TW_FN int tw_count_in(const tw_move_tile *tile, const tw_loop *loop)
{
    return tile->last & loop->axis ? loop->last_count : loop->count;
}

#endif
