/* Moves one tile in each block of threads, with its images in shared memory. Global memory is
 * accessed in aligned vectors wherever the buffers start, and only the ends of a run are stored
 * word by word. Loads are asynchronous, so a whole tile is in flight at once.
 *
 * TW_WORD is the type of a word, and TW_ADDS says whether it is a number. */
#include "reshape/kernels/block.h"
#include "runtime/kernels/intrinsics.h"

enum {
    THREADS = TW_MOVE_THREADS,
    OCCUPANCY = 5,
    WORD = sizeof(TW_WORD),
    VECTOR = TW_MOVE_VECTOR,
    CACHE_LINE = 128,
    BANK = sizeof(unsigned),
    VECTOR_BATCH = 2, /* unrolled accesses to global memory */
    WORD_BATCH = 4,   /* and to shared memory */
};

/* A thread's share of a line: every `lanes`th item from `lane` on. */
typedef struct {
    long long offset[2];
    int count; /* 0 for a line past the end of a last tile */
    int lane, lanes;
} line;

/* Each line has a *slot* for each of its lanes, and threads take the slots in turn. */
TW_FN int slots_of(const tw_walk *walk)
{
    return walk->lines << walk->lane_bits;
}

TW_FN line line_of(const tw_move_tile *tile, const tw_walk *walk, int slot)
{
    const int lanes = 1 << walk->lane_bits;
    line own = {{0, 0}, tw_count_in(tile, &walk->inner), slot & (lanes - 1), lanes};
    unsigned index = (unsigned)slot >> walk->lane_bits;
    TW_UNROLL
    for (int i = 0; i < TW_BLOCK_AXES - 1; i++) {
        if (i == walk->depth)
            break;
        const tw_loop *loop = &walk->outer[i];
        const unsigned rest = (unsigned)((unsigned long long)index * loop->reciprocal >> 32),
                       step = index - rest * loop->count;
        own.offset[0] += step * loop->stride[0];
        own.offset[1] += step * loop->stride[1];
        own.count = (int)step < tw_count_in(tile, loop) ? own.count : 0;
        index = rest;
    }
    return own;
}

TW_FN int past_boundary(const char *address, int alignment)
{
    return (int)(unsigned long long)address & (alignment - 1);
}

TW_FN int to_boundary(const char *address, int alignment)
{
    return -past_boundary(address, alignment) & (alignment - 1);
}

/* A thread's first vector, which may lie before the run: lanes line up with cache lines, so that no
 * sector is split between two accesses. */
TW_FN int first_vector(const line *run, const char *memory)
{
    const int width = run->lanes * VECTOR;
    return run->lane * VECTOR - past_boundary(memory, width < CACHE_LINE ? width : CACHE_LINE);
}

/* The bytes of a line that are moved in aligned units, after its head. */
typedef struct {
    int head, bytes;
} body;

TW_FN body body_of(const char *to, int bytes, int unit)
{
    const int head = to_boundary(to, unit);
    const body own = {head, bytes > head ? (bytes - head) & -unit : 0};
    return own;
}

TW_FN void copy_ends(const line *own, const char *from, char *to, int bytes, body middle)
{
    TW_NO_UNROLL
    for (int i = own->lane * WORD; i < bytes - middle.bytes; i += own->lanes * WORD) {
        const int at = i < middle.head ? i : i + middle.bytes;
        *(TW_WORD *)(to + at) = *(const TW_WORD *)(from + at);
    }
}

/* A run's first vector is loaded whole, and the bytes before the run are ignored. */
TW_FN void load_run(const line *run, const char *from, char *to)
{
    TW_NO_UNROLL
    for (int at = first_vector(run, from); at < run->count;) {
        TW_UNROLL
        for (int i = 0; i < VECTOR_BATCH; i++, at += run->lanes * VECTOR) {
            const int left = run->count - at;
            if (at > -VECTOR && left > 0)
                tw_copy_start(to + at, from + at, left < VECTOR ? left : VECTOR);
        }
    }
}

TW_FN void load_image(const tw_move_tile *tile, int side, char *image)
{
    const tw_walk walk = tile->block->runs[side];
    TW_NO_UNROLL
    for (int slot = (int)tw_thread(); slot < slots_of(&walk); slot += THREADS) {
        const line run = line_of(tile, &walk, slot);
        if (run.count > 0)
            load_run(&run, tile->corner[side] + run.offset[TW_IN_MEMORY],
                     image + (int)run.offset[TW_IN_IMAGE]);
    }
}

TW_FN void store_run(const line *run, const char *from, char *to, int bytes)
{
    const body middle = body_of(to, bytes, VECTOR);
    const int end = middle.head + middle.bytes;
    TW_NO_UNROLL
    for (int at = first_vector(run, to); at < end;) {
        TW_UNROLL
        for (int i = 0; i < VECTOR_BATCH; i++, at += run->lanes * VECTOR) {
            if (at >= middle.head && at < end)
                TW_STORE((int4 *)(to + at), *(const int4 *)(from + at), TW_HINT_NONE);
        }
    }
    copy_ends(run, from, to, bytes, middle);
}

TW_FN void store_image(const tw_move_tile *tile, const char *image)
{
    const tw_walk walk = tile->block->runs[TW_TO];
    const int overlap = tile->block->overlap, step = walk.inner.count - overlap;
    const unsigned cut = overlap ? walk.inner.axis : 0;
    TW_NO_UNROLL
    for (int slot = (int)tw_thread(); slot < slots_of(&walk); slot += THREADS) {
        const line run = line_of(tile, &walk, slot);
        const char *from = image + (int)run.offset[TW_IN_IMAGE];
        char *to = tile->corner[TW_TO] + run.offset[TW_IN_MEMORY];
        const int start = tile->later & cut ? to_boundary(to, TW_MOVE_SECTOR) : 0,
                  end =
                      ~tile->last & cut ? step + to_boundary(to + step, TW_MOVE_SECTOR) : run.count;
        if (run.count > 0)
            store_run(&run, from + start, to + start, end - start);
    }
}

TW_FN void put_word(tw_move_op op, char *to, TW_WORD word)
{
#if TW_ADDS
    if (op != TW_MOVE_STORE)
        word = op == TW_MOVE_ADD ? *(TW_WORD *)to + word : (TW_WORD)-0.0;
#endif
    *(TW_WORD *)to = word;
}

/* Words are loaded in batches, since the compiler cannot move a load past a store. */
TW_FN void shuffle_words(tw_move_op op, const line *own, const tw_loop *loop, const char *from,
                         char *to)
{
    const int from_stride = (int)loop->stride[TW_FROM], to_stride = (int)loop->stride[TW_TO];
    const int from_step = own->lanes * from_stride, to_step = own->lanes * to_stride;
    from += own->lane * from_stride;
    to += own->lane * to_stride;
    int left = own->count - own->lane;
    TW_NO_UNROLL
    for (; left > (WORD_BATCH - 1) * own->lanes; left -= WORD_BATCH * own->lanes) {
        TW_WORD words[WORD_BATCH];
        TW_UNROLL
        for (int i = 0; i < WORD_BATCH; i++, from += from_step)
            words[i] = *(const TW_WORD *)from;
        TW_UNROLL
        for (int i = 0; i < WORD_BATCH; i++, to += to_step)
            put_word(op, to, words[i]);
    }
    TW_NO_UNROLL
    for (; left > 0; left -= own->lanes, from += from_step, to += to_step)
        put_word(op, to, *(const TW_WORD *)from);
}

/* Small words that are contiguous on both sides move a bank at a time, however they are aligned. */
TW_FN void shuffle_banks(const line *own, const char *from, char *to)
{
    const body middle = body_of(to, own->count * WORD, BANK);
    const int skew = past_boundary(from + middle.head, BANK);
    const unsigned *source = (const unsigned *)(from + middle.head - skew);
    unsigned *target = (unsigned *)(to + middle.head);
    TW_NO_UNROLL
    for (int i = own->lane; i < middle.bytes / BANK; i += own->lanes)
        target[i] = (unsigned)(((unsigned long long)source[i + 1] << 32 | source[i]) >> 8 * skew);
    copy_ends(own, from, to, own->count * WORD, middle);
}

TW_FN void shuffle(tw_move_op op, const tw_move_tile *tile, char *const images[2])
{
    const tw_walk walk = tile->block->shuffle;
    const bool widens =
        WORD < BANK && walk.inner.stride[TW_FROM] == WORD && walk.inner.stride[TW_TO] == WORD;
    TW_NO_UNROLL
    for (int slot = (int)tw_thread(); slot < slots_of(&walk); slot += THREADS) {
        const line own = line_of(tile, &walk, slot);
        const char *from = images[TW_FROM] + (int)own.offset[TW_FROM];
        char *to = images[TW_TO] + (int)own.offset[TW_TO];
        if (widens)
            shuffle_banks(&own, from, to);
        else
            shuffle_words(op, &own, &walk.inner, from, to);
    }
}

TW_FN void barrier(void)
{
    tw_barrier_wait(0, THREADS);
}

/* Copies the block that has a seat to shared memory. Loads from global memory queue behind other
 * tiles even when they hit the cache, so there are only two in a row. */
TW_FN const tw_move_block *fetch_block(const tw_move_args *args, unsigned seat)
{
    tw_move_block *block = (tw_move_block *)tw_shared_memory();
    int *found = (int *)(block + 1), index = 0;
    if (args->count > 1) {
        TW_NO_UNROLL
        for (int i = (int)tw_thread(); i < args->count; i += THREADS) {
            if (seat - args->blocks[i].first_seat < args->blocks[i].seats)
                *found = i;
        }
        barrier();
        index = *found;
    }
    if (tw_thread() < sizeof *block / VECTOR)
        ((int4 *)block)[tw_thread()] = ((const int4 *)&args->blocks[index])[tw_thread()];
    barrier();
    return block;
}

/* The images follow the block. */
TW_FN char *image_of(const tw_move_tile *tile, int side)
{
    return (char *)(tile->block + 1) + side * tile->block->image_bytes +
           past_boundary(tile->corner[side], VECTOR);
}

TW_KERNEL(tw_move, THREADS, OCCUPANCY, tw_move_args)
{
    const unsigned round = tw_block() / args.seats, place = tw_block() % args.seats,
                   seat = place < args.gap_start ? place : place + args.gap;
    const tw_move_block *block = fetch_block(&args, seat);
    const unsigned index = (unsigned)(round * block->pace >> 32) + seat - block->first_seat,
                   end = (unsigned)((round + 1) * block->pace >> 32);
    const tw_move_tile tile = tw_find_tile(&args, block, index);
    char *const images[] = {image_of(&tile, TW_FROM), image_of(&tile, TW_TO)};
    tw_await_earlier_kernel();
    tw_admit_next_kernel();
    if (index >= end || tw_is_in_place(args.op, tile))
        return;
    if (args.op != TW_MOVE_CLEAR)
        load_image(&tile, TW_FROM, images[TW_FROM]);
    if (TW_ADDS && args.op == TW_MOVE_ADD)
        load_image(&tile, TW_TO, images[TW_TO]);
    tw_copies_wait();
    barrier();
    shuffle(args.op, &tile, images);
    barrier();
    store_image(&tile, images[TW_TO]);
}
