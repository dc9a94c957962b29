/* The CPU's inner loops: moving contiguous *pieces* of one size, over a nest of strided loops. */
#ifndef TW_RESHAPE_PIECES_H
#define TW_RESHAPE_PIECES_H

#include <tilewave/core.h>

#include "reshape/kernels/block.h"

enum { TW_CACHE_LINE = 64 };

typedef enum {
    TW_PIECES_COPY,
    TW_PIECES_STREAM, /* a copy past the caches, which tw_pieces_flush completes */
    TW_PIECES_ADD_F32,
    TW_PIECES_ADD_F64,
    TW_PIECES_CLEAR_F32,
    TW_PIECES_CLEAR_F64
} tw_pieces_op;

typedef struct {
    int64_t count, from, to;
} tw_pieces_loop;

typedef struct {
    tw_pieces_op op;
    int64_t bytes;
    tw_pieces_loop loops[TW_BLOCK_AXES - 1]; /* from the destination's innermost */
} tw_pieces;

/* The two sides must not overlap. */
void tw_pieces_move(tw_pieces pieces, const char *from, char *to);
void tw_pieces_flush(void);

#endif
