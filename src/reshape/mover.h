/* A mover is one rank's list of blocks to move, in *sweeps*. A sweep is one launch: its blocks move
 * at once, and share their operation. */
#ifndef TW_RESHAPE_MOVER_H
#define TW_RESHAPE_MOVER_H

#include "reshape/box.h"
#include "reshape/kernels/block.h"
#include "runtime/kernel.h"

/* A word is the unit that is moved: a power of two of bytes, which divides an element. */
typedef struct {
    tw_device *device;
    int64_t element_size, word_size;
    bool adds; /* words are floating-point numbers */
    int threads;
} tw_mover_desc;

/* One side of a region: the address of its lower corner, and its strides in elements. */
typedef struct {
    char *base; /* NULL: a user's buffer */
    int64_t offset;
    const int64_t *stride;
} tw_move_place;

typedef struct {
    tw_box region;
    tw_move_place from, to;
    tw_move_op op;
    int source; /* the local rank whose buffer is read, if `from` has no base */
    bool waits; /* for the moves before it */
} tw_move;

typedef struct {
    int first, count;
    tw_move_op op;
    int sources[TW_MOVE_SOURCES], source_count;
    int64_t tiles;
    int largest; /* the block with the most tiles */
    int image_bytes;
    unsigned rounds, seats;
} tw_sweep;

typedef struct {
    tw_mover_desc desc;
    tw_move_block *blocks, *uploaded;
    tw_sweep *sweeps;
    int count, sweep_count, capacity;
    int64_t bytes; /* in all its moves */
    tw_kernel *kernel;
} tw_mover;

/* A mover starts as zeros and its `desc`. Add its moves, load it once, and run it. */
tw_status tw_mover_add(tw_mover *mover, const tw_move *move);
tw_status tw_mover_load(tw_mover *mover);
tw_status tw_mover_run(const tw_mover *mover, void *const from[], void *to, tw_stream stream);
void tw_mover_destroy(tw_mover *mover);

/* The GPU kernel for a kind of word. */
typedef struct {
    char text[128];
} tw_mover_source;

tw_mover_source tw_mover_source_of(const tw_mover_desc *desc);

/* Enqueues a sweep on the CPU. */
void tw_move_on_cpu(const tw_mover *mover, const tw_move_args *args, tw_stream stream);

#endif
