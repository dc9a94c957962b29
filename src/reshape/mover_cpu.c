/* A sweep on the CPU. Each thread takes its share of every block's tiles. It shuffles a tile from
 * the source into an image on its stack, and stores the image's runs. */
#include "reshape/mover.h"

#include "core/size.h"
#include "reshape/pieces.h"
#include "reshape/tiling.h"
#include "runtime/cpu/cpu.h"

/* The bytes of a mover that are worth waking other threads for, and streaming past the caches. That
 * pays sooner for short runs in a window, where the cores' prefetchers take each other's lines. */
enum {
    LEAST_SHARED = 256 * TW_KIB,
    LEAST_STREAMED = 3 * TW_MIB,
    LEAST_STREAMED_CONTESTED = 128 * TW_KIB,
};

typedef struct {
    tw_move_args args;
    int64_t bytes;
    int threads;
    bool single; /* the precision of a sum */
} task;

/* A walk's inner loop is contiguous, and so is a piece. It reads the side `from`. */
static tw_pieces pieces_of(const tw_move_tile *tile, const tw_walk *walk, int from, tw_pieces_op op)
{
    tw_pieces pieces = {.op = op,
                        .bytes = tw_count_in(tile, &walk->inner) * walk->inner.stride[from]};
    for (int i = 0; i < TW_LENGTH(pieces.loops); i++) {
        const tw_loop *loop = &walk->outer[i];
        pieces.loops[i] = (tw_pieces_loop){i < walk->depth ? tw_count_in(tile, loop) : 1,
                                           loop->stride[from], loop->stride[!from]};
    }
    return pieces;
}

static void move_tile(const tw_move_tile *tile, tw_pieces_op op)
{
    const tw_move_block *block = tile->block;
    char *from = tile->corner[TW_FROM], *to = tile->corner[TW_TO];
    _Alignas(TW_CACHE_LINE) char image[TW_CPU_IMAGE_BYTES];
    if (block->direct) {
        tw_pieces_move(pieces_of(tile, &block->shuffle, TW_FROM, op), from, to);
    } else {
        tw_pieces_move(pieces_of(tile, &block->shuffle, TW_FROM, TW_PIECES_COPY), from, image);
        tw_pieces_move(pieces_of(tile, &block->runs[TW_TO], TW_IN_IMAGE, op), image, to);
    }
}

static tw_pieces_op op_of(const task *work, const tw_move_block *block)
{
    if (work->args.op == TW_MOVE_ADD)
        return work->single ? TW_PIECES_ADD_F32 : TW_PIECES_ADD_F64;
    if (work->args.op == TW_MOVE_CLEAR)
        return work->single ? TW_PIECES_CLEAR_F32 : TW_PIECES_CLEAR_F64;
    const bool contested = block->base[TW_TO] && !block->direct;
    return work->bytes < (contested ? LEAST_STREAMED_CONTESTED : LEAST_STREAMED) ? TW_PIECES_COPY
                                                                                 : TW_PIECES_STREAM;
}

static void move_share(const task *work, int share)
{
    const tw_move_args *args = &work->args;
    for (const tw_move_block *block = args->blocks; block < args->blocks + args->count; block++) {
        const bool in_place = tw_is_in_place(args->op, tw_find_tile(args, block, 0));
        const int64_t tiles = in_place ? 0 : block->tile_count,
                      end = tiles * (share + 1) / work->threads;
        for (int64_t i = tiles * share / work->threads; i < end; i++) {
            const tw_move_tile tile = tw_find_tile(args, block, (unsigned)i);
            move_tile(&tile, op_of(work, block));
        }
    }
    tw_pieces_flush();
}

static void run(const void *argument)
{
    const task *work = argument;
    if (work->threads == 1) { /* even one thread of OpenMP takes a microsecond to start */
        move_share(work, 0);
        return;
    }
#ifdef _OPENMP
#pragma omp parallel for num_threads(work->threads)
#endif
    for (int share = 0; share < work->threads; share++)
        move_share(work, share);
}

void tw_move_on_cpu(const tw_mover *mover, const tw_move_args *args, tw_stream stream)
{
    const task work = {*args, mover->bytes, mover->bytes < LEAST_SHARED ? 1 : mover->desc.threads,
                       mover->desc.word_size == sizeof(float)};
    tw_cpu_enqueue(stream, run, &work, sizeof work);
}
