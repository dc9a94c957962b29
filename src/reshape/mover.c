#include "reshape/mover.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/size.h"
#include "reshape/tiling.h"

enum {
    /* A round has at least so many seats in all, and on average for each block: a block's last seat
     * is sometimes empty. */
    LEAST_SEATS = 64,
    SEATS_PER_BLOCK = 8,
    MOST_TILES = 1 << 30,
    /* A mover of more than so many times L2 takes too long to gain by an early start. */
    EARLY_SHARE = 6,
};

static tw_status make_room(tw_mover *mover)
{
    if (mover->count < mover->capacity)
        return TW_OK;
    const size_t capacity = 2 * (size_t)mover->capacity + 8;
    tw_move_block *blocks = realloc(mover->blocks, capacity * sizeof *blocks);
    if (!blocks)
        return tw_fail_memory();
    mover->blocks = blocks;
    tw_sweep *sweeps = realloc(mover->sweeps, capacity * sizeof *sweeps);
    if (!sweeps)
        return tw_fail_memory();
    mover->sweeps = sweeps;
    mover->capacity = (int)capacity;
    return TW_OK;
}

/* The place of a move's source among a sweep's, or the next free one. */
static int place_of_source(const tw_sweep *sweep, const tw_move *move)
{
    int place = 0;
    while (!move->from.base && place < sweep->source_count && sweep->sources[place] != move->source)
        place++;
    return place;
}

static tw_sweep *sweep_for(tw_mover *mover, const tw_move *move)
{
    tw_sweep *sweep = &mover->sweeps[tw_max(mover->sweep_count - 1, 0)];
    if (mover->sweep_count == 0 || move->waits || move->op != sweep->op ||
        place_of_source(sweep, move) == TW_MOVE_SOURCES) {
        sweep = &mover->sweeps[mover->sweep_count++];
        *sweep = (tw_sweep){.first = mover->count, .op = move->op, .largest = mover->count};
    }
    return sweep;
}

tw_status tw_mover_add(tw_mover *mover, const tw_move *move)
{
    TW_TRY(make_room(mover));
    tw_sweep *sweep = sweep_for(mover, move);
    tw_move_block *block = &mover->blocks[mover->count++];
    const int64_t tiles = tw_tile_move(&mover->desc, move, block);
    block->tile_count = (unsigned)tiles;
    block->source = place_of_source(sweep, move);
    if (!move->from.base && block->source == sweep->source_count)
        sweep->sources[sweep->source_count++] = move->source;
    if (tiles > mover->blocks[sweep->largest].tile_count)
        sweep->largest = mover->count - 1;
    sweep->image_bytes = (int)tw_max(sweep->image_bytes, block->image_bytes);
    sweep->count++;
    sweep->tiles += tiles;
    mover->bytes += tw_box_points(move->region) * mover->desc.element_size;
    if (sweep->tiles > MOST_TILES)
        return tw_fail(TW_ERR_MEMORY, "the array is too large for one rank's memory");
    return TW_OK;
}

tw_mover_source tw_mover_source_of(const tw_mover_desc *desc)
{
    static const char *const copied[] = {
        [1] = "char", [2] = "short", [4] = "int", [8] = "long long", [16] = "int4"};
    const char *number = desc->word_size == sizeof(float) ? "float" : "double";
    tw_mover_source source;
    snprintf(source.text, sizeof source.text,
             "#define TW_WORD %s\n#define TW_ADDS %d\n#include \"reshape/kernels/move.c\"\n",
             desc->adds ? number : copied[desc->word_size], desc->adds);
    return source;
}

static void seat_blocks(tw_sweep *sweep, tw_move_block *blocks)
{
    const int64_t seats = tw_max(LEAST_SEATS, SEATS_PER_BLOCK * (int64_t)sweep->count);
    sweep->rounds = (unsigned)tw_ceil_div(sweep->tiles, seats);
    for (tw_move_block *block = blocks; block < blocks + sweep->count; block++) {
        block->first_seat = sweep->seats;
        block->seats = (unsigned)tw_ceil_div(block->tile_count, sweep->rounds);
        block->pace = (uint64_t)tw_ceil_div((int64_t)block->tile_count << 32, sweep->rounds);
        sweep->seats += block->seats;
    }
}

tw_status tw_mover_load(tw_mover *mover)
{
    tw_device *device = mover->desc.device;
    if (mover->count == 0 || !tw_device_is_gpu(device))
        return TW_OK;
    for (tw_sweep *sweep = mover->sweeps; sweep < mover->sweeps + mover->sweep_count; sweep++)
        seat_blocks(sweep, &mover->blocks[sweep->first]);
    TW_TRY(tw_upload(device, mover->blocks, mover->count * (int64_t)sizeof *mover->blocks,
                     (void **)&mover->uploaded));
    return tw_kernel_get(device, tw_mover_source_of(&mover->desc).text, "tw_move", &mover->kernel);
}

static tw_status launch(const tw_mover *mover, const tw_sweep *sweep, tw_move_args args,
                        tw_stream stream)
{
    /* Around ghost cells in place, most blocks of threads would start only to find nothing to do.
     */
    const tw_move_block *largest = &mover->blocks[sweep->largest];
    if (tw_is_in_place(args.op, tw_find_tile(&args, largest, 0))) {
        args.gap_start = largest->first_seat;
        args.gap = largest->seats;
    }
    args.blocks = mover->uploaded + sweep->first;
    args.seats = sweep->seats - args.gap;
    const tw_grid grid = {.blocks = (int64_t)sweep->rounds * args.seats,
                          .threads = TW_MOVE_THREADS,
                          .shared_bytes =
                              (int64_t)sizeof(tw_move_block) + 2 * (int64_t)sweep->image_bytes,
                          .early = mover->bytes <= EARLY_SHARE * mover->desc.device->gpu.l2_bytes};
    return grid.blocks ? tw_kernel_launch(mover->kernel, &grid, &args, sizeof args, stream) : TW_OK;
}

tw_status tw_mover_run(const tw_mover *mover, void *const from[], void *to, tw_stream stream)
{
    for (int i = 0; i < mover->sweep_count; i++) {
        const tw_sweep *sweep = &mover->sweeps[i];
        tw_move_args args = {mover->blocks + sweep->first, sweep->count, sweep->op, .to = to};
        for (int place = 0; place < sweep->source_count; place++)
            args.from[place] = sweep->op == TW_MOVE_CLEAR ? to : from[sweep->sources[place]];
        if (mover->kernel)
            TW_TRY(launch(mover, sweep, args, stream));
        else
            tw_move_on_cpu(mover, &args, stream);
    }
    return TW_OK;
}

void tw_mover_destroy(tw_mover *mover)
{
    tw_kernel_release(mover->kernel);
    tw_free(mover->desc.device, mover->uploaded);
    free(mover->sweeps);
    free(mover->blocks);
}
