#include "reshape/mover.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/size.h"

/* The bytes of a CPU's tile that is copied by rows. */
enum { CPU_TILE = 64 << 10 };

/* The words of a tile that is worth finding, and the shorter side of one that is worth transposing.
 */
enum { LEAST_TILE = 64, LEAST_TRANSPOSED = 4 };

typedef struct {
    int64_t extent, from, to;
} axis;

/* Lists a move's axes from the destination's innermost outwards, joining those that are contiguous
 * on both sides. Returns their number. */
static int list_axes(const tw_mover_desc *desc, const tw_move *move, axis axes[TW_BLOCK_AXES])
{
    const int64_t size = desc->element_size;
    tw_box destination = move->region;
    for (int d = 0; d < TW_MAX_NDIM; d++)
        destination.stride[d] = move->to.stride[d];
    int order[TW_MAX_NDIM], count = size > desc->word_size;
    tw_box_order(&destination, order);
    axes[0] = (axis){size / desc->word_size, desc->word_size, desc->word_size};
    for (int i = TW_MAX_NDIM - 1; i >= 0; i--) {
        const int d = order[i];
        const axis next = {destination.upper[d] - destination.lower[d], move->from.stride[d] * size,
                           move->to.stride[d] * size};
        axis *last = &axes[count ? count - 1 : 0];
        if (count > 0 && next.from == last->from * last->extent &&
            next.to == last->to * last->extent)
            last->extent *= next.extent;
        else if (next.extent > 1)
            axes[count++] = next;
    }
    return count;
}

static int power_of_two_for(int64_t extent, int64_t most)
{
    int side = 1;
    while (side < extent && side < most)
        side *= 2;
    return side;
}

static int64_t shared_bytes(const tw_mover_desc *desc, int64_t side)
{
    return side * (side + 1) * desc->word_size;
}

static int transposed_side(const tw_mover_desc *desc)
{
    if (!tw_device_is_gpu(desc->device))
        return (int)tw_min(TW_CPU_MOVE_SIDE, TW_CPU_MOVE_RUN / desc->word_size);
    int side = TW_MOVE_SIDE;
    while (shared_bytes(desc, side) > desc->device->gpu.shared_per_block)
        side /= 2;
    return side;
}

static void choose_tile(const tw_mover_desc *desc, tw_move_block *block)
{
    const bool gpu = tw_device_is_gpu(desc->device);
    const int64_t words = gpu ? TW_MOVE_WORDS : CPU_TILE / desc->word_size;
    if (block->transposed) {
        block->height = block->width = transposed_side(desc);
    } else {
        block->width = power_of_two_for(block->extent[TW_COLUMNS], words);
        block->height = (int)(words / block->width);
    }
}

/* A tile's columns follow the destination's innermost axis. Its rows follow the source's if that is
 * another, or else the next axis that is long enough. */
static int choose_rows(const axis *axes, int count, bool *transposed)
{
    int inner = 0, rows = 1;
    for (int i = 1; i < count; i++) {
        inner = axes[i].from < axes[inner].from ? i : inner;
        if (axes[0].extent * axes[rows].extent < LEAST_TILE && axes[i].extent > axes[rows].extent)
            rows = i;
    }
    *transposed = inner > 0 && tw_min(axes[0].extent, axes[inner].extent) >= LEAST_TRANSPOSED &&
                  axes[0].extent * axes[inner].extent >= LEAST_TILE;
    return *transposed ? inner : rows;
}

static tw_move_block block_of(const tw_mover_desc *desc, const tw_move *move)
{
    axis axes[TW_BLOCK_AXES];
    const int count = list_axes(desc, move, axes);
    tw_move_block block = {
        .from = {.base = move->from.base, .offset = move->from.offset * desc->element_size},
        .to = {.base = move->to.base, .offset = move->to.offset * desc->element_size}};
    if (count > 1) {
        const int chosen = choose_rows(axes, count, &block.transposed);
        const axis rows = axes[chosen];
        axes[chosen] = axes[1];
        axes[1] = rows;
    }
    for (int i = 0; i < TW_BLOCK_AXES; i++) {
        const axis own = i < count ? axes[i] : (axis){1, 0, 0};
        block.extent[TW_COLUMNS - i] = own.extent;
        block.from.stride[TW_COLUMNS - i] = own.from;
        block.to.stride[TW_COLUMNS - i] = own.to;
    }
    choose_tile(desc, &block);
    return block;
}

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

tw_status tw_mover_add(tw_mover *mover, const tw_move *move)
{
    TW_TRY(make_room(mover));
    tw_sweep *sweep = &mover->sweeps[tw_max(mover->sweep_count - 1, 0)];
    if (mover->sweep_count == 0 || move->waits || move->op != sweep->op ||
        (!move->from.base && move->source != sweep->source)) {
        sweep = &mover->sweeps[mover->sweep_count++];
        *sweep = (tw_sweep){.first = mover->count, .source = move->source, .op = move->op};
    }
    tw_move_block *block = &mover->blocks[mover->count++];
    *block = block_of(&mover->desc, move);
    block->first_tile = sweep->tiles;
    int64_t tiles = 1;
    for (int a = 0; a < TW_BLOCK_AXES; a++)
        tiles *= tw_tiles_along(block, a);
    sweep->count++;
    sweep->tiles += tiles;
    if (tw_device_is_gpu(mover->desc.device) && sweep->tiles > INT32_MAX)
        return tw_fail(TW_ERR_MEMORY, "the array is too large for one GPU's memory");
    return TW_OK;
}

tw_mover_source tw_mover_source_of(const tw_mover_desc *desc)
{
    static const char *const copied[] = {
        [1] = "char", [2] = "short", [4] = "int", [8] = "long long", [16] = "tw_wide_word"};
    const char *number = desc->word_size == sizeof(float) ? "float" : "double";
    tw_mover_source source;
    snprintf(source.text, sizeof source.text,
             "#define TW_WORD %s\n#define TW_ADDS %d\n#include \"reshape/kernels/move.c\"\n",
             desc->adds ? number : copied[desc->word_size], desc->adds);
    return source;
}

tw_status tw_mover_load(tw_mover *mover)
{
    tw_device *device = mover->desc.device;
    if (mover->count == 0 || !tw_device_is_gpu(device))
        return TW_OK;
    TW_TRY(tw_upload(device, mover->blocks, mover->count * (int64_t)sizeof *mover->blocks,
                     (void **)&mover->uploaded));
    return tw_kernel_get(device, tw_mover_source_of(&mover->desc).text, "tw_move", &mover->kernel);
}

tw_status tw_mover_run(const tw_mover *mover, void *const from[], void *to, tw_stream stream)
{
    const tw_move_block *blocks = mover->kernel ? mover->uploaded : mover->blocks;
    for (int i = 0; i < mover->sweep_count; i++) {
        const tw_sweep *sweep = &mover->sweeps[i];
        const tw_move_args args = {blocks + sweep->first, sweep->count, sweep->op,
                                   sweep->op == TW_MOVE_CLEAR ? to : from[sweep->source], to};
        const tw_grid grid = {.blocks = sweep->tiles,
                              .threads = TW_MOVE_THREADS,
                              .shared_bytes =
                                  shared_bytes(&mover->desc, transposed_side(&mover->desc))};
        if (mover->kernel)
            TW_TRY(tw_kernel_launch(mover->kernel, &grid, &args, sizeof args, stream));
        else
            tw_move_on_cpu(&mover->desc, args, sweep->tiles, stream);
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
