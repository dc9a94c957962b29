/* From a layout's pieces to a mover's places. */
#ifndef TW_RESHAPE_PLACE_H
#define TW_RESHAPE_PLACE_H

#include "reshape/layout.h"
#include "reshape/mover.h"

/* A region of a piece, in the piece's buffer. */
static inline tw_move_place tw_place_in(const tw_piece *piece, const tw_box *region)
{
    return (tw_move_place){NULL, piece->offset + tw_box_offset(&piece->box, region->lower),
                           piece->box.stride};
}

#endif
