/* How a move is cut into tiles, and how each tile is walked. */
#ifndef TW_RESHAPE_TILING_H
#define TW_RESHAPE_TILING_H

#include "reshape/mover.h"

/* The room for a CPU's image: 64 KiB and its padding, which leaves most of L2 to the source. */
enum { TW_CPU_IMAGE_BYTES = 72 << 10 };

/* Fills in a block, apart from its source and its seats. Returns its number of tiles. */
int64_t tw_tile_move(const tw_mover_desc *desc, const tw_move *move, tw_move_block *block);

#endif
