/* A tile starts as one word, and doubles along the innermost unfinished axis of whichever side has
 * the shorter runs, until its images are full. That gives rows for a plain copy, squares for a
 * transpose, and boxes of up to five axes where the inner ones are short. */
#include "reshape/tiling.h"

#include <string.h>

#include "core/size.h"
#include "reshape/pieces.h"

typedef struct {
    int64_t tile_bytes, image_bytes; /* the most in a tile, without and with its padding */
    int64_t cut;                     /* tiles are cut at multiples of these bytes */
    int source_weight;               /* how much longer the source's runs should be */
} tuning;

/* With tiles near 16 KiB, five are in flight on a multiprocessor of an H100. */
static const tuning gpu_tuning = {21 * TW_KIB, 24 * TW_KIB, TW_MOVE_SECTOR, 1};
static const tuning cpu_tuning = {TW_CPU_IMAGE_BYTES, TW_CPU_IMAGE_BYTES, TW_CACHE_LINE, 4};

enum {
    GAP_WEIGHT = 4,      /* a side whose runs have ended gains less by growing */
    OVERLAP_SHARE = 4,   /* tiles overlap by at most a quarter */
    RUN_LANES = 8,       /* a cache line of vectors */
    SHUFFLE_LANES = 4,   /* a warp then covers 4 by 8 words, in different banks on both sides */
    LEAST_WIDENED = 16,  /* the contiguous bytes that are worth moving a bank at a time */
    BYTES_PER_LANE = 32, /* of those */
    LEAST_DIRECT = 256,  /* the contiguous bytes that a CPU moves without an image */
};

typedef struct {
    int64_t extent, stride[2]; /* in words, and in bytes */
    int64_t tile, pitch[2];    /* the same for a tile and its images */
    int64_t overlap;           /* words that are also in the next tile */
} axis;

/* The axes are in the destination's order. Axis 0 holds the words that are contiguous on both
 * sides, even if that is just one. */
typedef struct {
    bool gpu;
    tuning limits;
    int64_t word_size;
    int count;
    axis axes[TW_BLOCK_AXES];
    int order[2][TW_BLOCK_AXES]; /* of each side, from the innermost axis outwards */
    int run_axes[2];             /* how many of those lie inside a run */
} tiling;

/* Joins the axes that are contiguous on both sides. */
static void list_axes(tiling *self, int64_t element_size, const tw_move *move)
{
    tw_box destination = move->region;
    memcpy(destination.stride, move->to.stride, sizeof destination.stride);
    int order[TW_MAX_NDIM];
    tw_box_order(&destination, order);
    const int64_t word = self->word_size;
    self->axes[self->count++] = (axis){element_size / word, {word, word}, .tile = 1};
    for (int i = TW_MAX_NDIM - 1; i >= 0; i--) {
        const int d = order[i];
        const axis next = {destination.upper[d] - destination.lower[d],
                           {move->from.stride[d] * element_size, move->to.stride[d] * element_size},
                           .tile = 1};
        axis *last = &self->axes[self->count - 1];
        if (next.stride[TW_FROM] == last->stride[TW_FROM] * last->extent &&
            next.stride[TW_TO] == last->stride[TW_TO] * last->extent)
            last->extent *= next.extent;
        else if (next.extent > 1)
            self->axes[self->count++] = next;
    }
}

static void order_axes(tiling *self, int side)
{
    int *order = self->order[side];
    for (int a = 0; a < self->count; a++) {
        int i = a;
        for (; i > 0 && self->axes[order[i - 1]].stride[side] > self->axes[a].stride[side]; i--)
            order[i] = order[i - 1];
        order[i] = a;
    }
}

/* The pitch of an axis that steps over `bytes`. An odd number of vectors spreads it over a GPU's
 * banks, and an odd number of cache lines over a CPU's sets. */
static int64_t padded(const tiling *self, int64_t bytes, int64_t stride)
{
    const int64_t line = self->limits.cut, vector = TW_MOVE_VECTOR;
    if (!self->gpu)
        return bytes < line ? bytes : tw_round_up(bytes, line) | line;
    const int64_t least = bytes + vector - self->word_size; /* no two runs share a vector */
    const int64_t pitch = least + ((stride - least) & (vector - 1));
    return pitch + ((pitch + vector / 2) / vector % 2 ? 0 : vector);
}

/* Lays out one side's image, and returns its bytes. */
static int64_t lay_out(tiling *self, int side)
{
    int64_t bytes = self->word_size;
    bool contiguous = true;
    for (int i = 0; i < self->count; i++) {
        axis *own = &self->axes[self->order[side][i]];
        contiguous &= own->stride[side] == bytes;
        if (contiguous)
            self->run_axes[side] = i + 1;
        own->pitch[side] = contiguous ? bytes : padded(self, bytes, own->stride[side]);
        contiguous &= own->tile == own->extent;
        bytes += (own->tile - 1) * own->pitch[side];
    }
    /* The first and the last vector stick out. */
    return tw_round_up(bytes, TW_MOVE_VECTOR) + 2 * (int64_t)TW_MOVE_VECTOR;
}

static int64_t lay_out_images(tiling *self)
{
    const int64_t from = self->gpu ? lay_out(self, TW_FROM) : 0;
    return tw_max(from, lay_out(self, TW_TO));
}

/* The outermost axis of a side's runs. */
static int top_of_run(const tiling *self, int side)
{
    return self->order[side][self->run_axes[side] - 1];
}

static bool try_tile(tiling *self, axis *own, int64_t tile)
{
    const int64_t before = own->tile;
    own->tile = tw_min(tile, own->extent);
    int64_t bytes = self->word_size;
    for (int a = 0; a < self->count; a++)
        bytes *= self->axes[a].tile;
    if (bytes <= self->limits.tile_bytes && lay_out_images(self) <= self->limits.image_bytes)
        return true;
    own->tile = before;
    return false;
}

/* A side's innermost axis that the tile does not cover, or NULL. `*span` is multiplied by the
 * tile's words up to there. */
static axis *open_axis(tiling *self, int side, int64_t *span)
{
    int64_t words = 1;
    for (int i = 0; i < self->count; i++) {
        axis *own = &self->axes[self->order[side][i]];
        const bool contiguous = own->stride[side] == words * self->word_size;
        words *= own->tile;
        if (own->tile < own->extent) {
            *span *= contiguous ? words : words * GAP_WEIGHT;
            return own;
        }
    }
    return NULL;
}

static bool grow(tiling *self)
{
    int64_t spans[] = {[TW_FROM] = 1, [TW_TO] = self->limits.source_weight};
    axis *open[] = {open_axis(self, TW_FROM, &spans[TW_FROM]),
                    open_axis(self, TW_TO, &spans[TW_TO])};
    const int side = spans[TW_FROM] < spans[TW_TO] ? TW_FROM : TW_TO;
    return open[side] && open[!side] &&
           (try_tile(self, open[side], 2 * open[side]->tile) ||
            try_tile(self, open[!side], 2 * open[!side]->tile));
}

/* Where the destination's runs start in the middle of a sector, a GPU's tiles overlap, so that each
 * run can be cut at the end of one. */
static void overlap_tiles(tiling *self, int64_t offset)
{
    lay_out(self, TW_TO);
    for (int i = self->run_axes[TW_TO]; i < self->count; i++)
        offset |= self->axes[self->order[TW_TO][i]].stride[TW_TO];
    axis *top = &self->axes[top_of_run(self, TW_TO)];
    const int64_t overlap = tw_ceil_div(TW_MOVE_SECTOR - self->word_size, top->stride[TW_TO]);
    if (offset % TW_MOVE_SECTOR != 0 && overlap * OVERLAP_SHARE <= top->tile)
        top->overlap = overlap;
}

/* Evens out the tiles along an axis, and saves one if the others have room: 257 words make 4 tiles
 * and not 5. Cuts stay aligned where the rows are. */
static void balance(tiling *self, axis *own)
{
    const int64_t strides = own->stride[TW_FROM] | own->stride[TW_TO],
                  aligned = tw_ceil_div(self->limits.cut, strides & -strides),
                  unit = own->overlap ? 1 : tw_min(aligned, own->tile),
                  length = own->extent - own->overlap,
                  most = tw_ceil_div(length, own->tile - own->overlap);
    const int64_t counts[] = {tw_max(length / own->tile, 1), tw_ceil_div(length, own->tile), most};
    for (int i = 0; i < TW_LENGTH(counts); i++) {
        if (try_tile(self, own, tw_round_up(tw_ceil_div(length, counts[i]), unit) + own->overlap))
            break;
    }
    if (own->tile == own->extent)
        own->overlap = 0;
}

static int64_t tiles_along(const axis *own)
{
    return tw_ceil_div(own->extent - own->overlap, own->tile - own->overlap);
}

static tw_loop loop_over(const tiling *self, int a, int64_t first_stride, int64_t second_stride)
{
    const axis *own = &self->axes[a];
    return (tw_loop){.stride = {first_stride, second_stride},
                     .count = (int)own->tile,
                     .last_count =
                         (int)(own->extent - (tiles_along(own) - 1) * (own->tile - own->overlap)),
                     .axis = 1u << a,
                     .reciprocal = (unsigned)tw_ceil_div((int64_t)1 << 32, own->tile)};
}

static void add_outer(tw_walk *walk, tw_loop loop)
{
    if (loop.count > 1)
        walk->outer[walk->depth++] = loop;
    walk->lines *= loop.count;
}

/* Gives a line the `wanted` lanes, or more if threads would be idle, but none without an item. */
static void share_lines(tw_walk *walk, int64_t items, int64_t wanted)
{
    wanted = tw_max(wanted, TW_MOVE_THREADS / walk->lines / 2 + 1);
    while (1 << walk->lane_bits < tw_min(items, wanted))
        walk->lane_bits++;
}

static tw_walk walk_runs(const tiling *self, int side)
{
    const int top = top_of_run(self, side);
    tw_walk walk = {.inner = loop_over(self, top, 1, 1), .lines = 1};
    walk.inner.count *= (int)self->axes[top].stride[side];
    walk.inner.last_count *= (int)self->axes[top].stride[side];
    for (int i = self->run_axes[side]; i < self->count; i++) {
        const int a = self->order[side][i];
        add_outer(&walk, loop_over(self, a, self->axes[a].stride[side], self->axes[a].pitch[side]));
    }
    share_lines(&walk, tw_ceil_div(walk.inner.count, TW_MOVE_VECTOR), RUN_LANES);
    return walk;
}

/* The bytes of a tile that are contiguous on both sides. */
static int64_t piece_bytes(const tiling *self)
{
    return self->axes[0].tile * self->word_size;
}

/* A GPU's lines follow the tile's longest axis, to spread the cost of finding them, unless small
 * words can be widened along axis 0. */
static int choose_line(const tiling *self)
{
    int along = 0;
    if (!self->gpu ||
        (self->word_size < (int64_t)sizeof(unsigned) && piece_bytes(self) >= LEAST_WIDENED))
        return along;
    for (int a = 1; a < self->count; a++)
        along = self->axes[a].tile > self->axes[along].tile ? a : along;
    return along;
}

static int64_t shuffle_lanes(const tiling *self, int along)
{
    if (along == 0)
        return tw_min(piece_bytes(self) / BYTES_PER_LANE, TW_WARP);
    /* The words of a piece are lines of their own, and take some of the warp. */
    return self->axes[0].tile > 1 ? SHUFFLE_LANES / 2 : SHUFFLE_LANES;
}

static tw_walk walk_shuffle(const tiling *self, bool direct)
{
    const int along = choose_line(self);
    tw_walk walk = {.lines = 1};
    for (int a = 0; a < self->count; a++) {
        const axis *own = &self->axes[a];
        const tw_loop loop = loop_over(self, a, (self->gpu ? own->pitch : own->stride)[TW_FROM],
                                       (direct ? own->stride : own->pitch)[TW_TO]);
        if (a == along)
            walk.inner = loop;
        else
            add_outer(&walk, loop);
    }
    share_lines(&walk, walk.inner.count, shuffle_lanes(self, along));
    return walk;
}

/* Takes the axes from the two sides in turn, so that tiles that move at the same time are
 * neighbours on both. Returns the number of tiles. */
static int64_t number_tiles(const tiling *self, tw_move_block *block)
{
    int64_t total = 1;
    unsigned taken = 0;
    for (int turn = 0; turn < self->count; turn++) {
        for (int i = 0; i < self->count; i++) {
            const int a = self->order[turn % 2 ? TW_FROM : TW_TO][i];
            const axis *own = &self->axes[a];
            const int64_t tiles = tiles_along(own), step = own->tile - own->overlap;
            if (tiles == 1 || taken & 1u << a)
                continue;
            block->tiles[block->depth++] =
                (tw_loop){.stride = {step * own->stride[TW_FROM], step * own->stride[TW_TO]},
                          .count = (int)tiles,
                          .axis = 1u << a};
            taken |= 1u << a;
            total *= tiles;
            break;
        }
    }
    return total;
}

static tiling choose_tile(const tw_mover_desc *desc, const tw_move *move)
{
    const bool gpu = tw_device_is_gpu(desc->device);
    tiling self = {
        .gpu = gpu, .limits = gpu ? gpu_tuning : cpu_tuning, .word_size = desc->word_size};
    if (gpu) {
        const int64_t room = desc->device->gpu.shared_per_block - (int64_t)sizeof(tw_move_block);
        self.limits.image_bytes = tw_min(self.limits.image_bytes, room / 2);
    }
    list_axes(&self, desc->element_size, move);
    order_axes(&self, TW_FROM);
    order_axes(&self, TW_TO);
    while (grow(&self))
        continue;
    if (gpu)
        overlap_tiles(&self, move->to.offset * desc->element_size);
    for (int a = 0; a < self.count; a++)
        balance(&self, &self.axes[a]);
    return self;
}

int64_t tw_tile_move(const tw_mover_desc *desc, const tw_move *move, tw_move_block *block)
{
    tiling self = choose_tile(desc, move);
    const int64_t size = desc->element_size, image_bytes = lay_out_images(&self);
    const axis *top = &self.axes[top_of_run(&self, TW_TO)];
    *block = (tw_move_block){.base = {move->from.base, move->to.base},
                             .offset = {move->from.offset * size, move->to.offset * size},
                             .runs[TW_TO] = walk_runs(&self, TW_TO),
                             .image_bytes = (int)image_bytes,
                             .overlap = (int)(top->overlap * top->stride[TW_TO])};
    if (self.gpu)
        block->runs[TW_FROM] = walk_runs(&self, TW_FROM);
    else /* An image helps only if it joins short pieces into longer runs. */
        block->direct =
            piece_bytes(&self) >= tw_min(LEAST_DIRECT, block->runs[TW_TO].inner.count) ||
            move->op == TW_MOVE_CLEAR;
    block->shuffle = walk_shuffle(&self, block->direct);
    return number_tiles(&self, block);
}
