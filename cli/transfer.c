/* A box is halved until its tiles fit a small staging buffer. A tile moves between the file and
 * that buffer in the longest runs that the file allows, and between the buffer and memory in lines
 * that are contiguous in memory. In Fortran order those lines cross the file's slowest axis, so the
 * halving leaves that axis some depth, and each tile is a transposition within the cache. */
#include "transfer.h"

#include <stdlib.h>

#include "error.h"

enum {
    AXES = 3,
    STAGE_BYTES = 1 << 19,
    LINE_POINTS = 32,      /* a line is halved only if it is longer */
    SKEW_BYTES = 64,       /* keeps a line's points out of one cache set */
    READ_GAP_BYTES = 4096, /* reading through less than a page costs less than another call */
};

/* Axes are in the file's order, the slowest first. Strides are in bytes. */
typedef struct tile {
    int64_t count[AXES];
    int64_t offset; /* in the file */
    char *memory;
} tile;

typedef struct transfer {
    file file;
    bool writing;
    dtype stored, held;
    int64_t file_stride[AXES], memory_stride[AXES];
    int line_axis; /* the one that is contiguous in memory */
    char *stage;
} transfer;

/* How a tile lies in the staging buffer: as runs, each a copy of one stretch of the file. */
typedef struct staging {
    int64_t runs[AXES]; /* along each axis; 1 for an axis that a run spans */
    int64_t stride[AXES];
    int64_t run_bytes, bytes;
} staging;

static staging stage_tile(const transfer *self, const tile *part)
{
    const int64_t longest_gap = self->writing ? 0 : READ_GAP_BYTES;
    staging layout = {.run_bytes = dtype_bytes(self->stored)};
    int axis = AXES - 1;
    for (; axis >= 0 && self->file_stride[axis] - layout.run_bytes <= longest_gap; axis--) {
        layout.runs[axis] = 1;
        layout.stride[axis] = self->file_stride[axis];
        layout.run_bytes += (part->count[axis] - 1) * self->file_stride[axis];
    }
    for (layout.bytes = layout.run_bytes; axis >= 0; axis--) {
        layout.runs[axis] = part->count[axis];
        layout.stride[axis] = layout.bytes + (axis == self->line_axis ? SKEW_BYTES : 0);
        layout.bytes = layout.stride[axis] * part->count[axis];
    }
    return layout;
}

static bool move_runs(const transfer *self, const tile *part, const staging *layout)
{
    for (int64_t i = 0; i < layout->runs[0]; i++) {
        for (int64_t j = 0; j < layout->runs[1]; j++) {
            char *run = self->stage + i * layout->stride[0] + j * layout->stride[1];
            const int64_t at = part->offset + i * self->file_stride[0] + j * self->file_stride[1];
            if (!(self->writing ? file_write(self->file, run, layout->run_bytes, at)
                                : file_read(self->file, run, layout->run_bytes, at)))
                return false;
        }
    }
    return true;
}

static void move_line(const transfer *self, char *staged, int64_t stride, char *held, int64_t count)
{
    const int64_t held_stride = self->memory_stride[self->line_axis];
    for (int scalar = 0; scalar < self->stored.scalars; scalar++) {
        if (self->writing)
            self->stored.convert(held, held_stride, staged, stride, count);
        else
            self->stored.convert(staged, stride, held, held_stride, count);
        staged += self->stored.scalar_bytes;
        held += self->held.scalar_bytes;
    }
}

static void move_lines(const transfer *self, const tile *part, const staging *layout)
{
    const int line = self->line_axis, slow = line == 0 ? 1 : 0, fast = line == 2 ? 1 : 2;
    for (int64_t i = 0; i < part->count[slow]; i++) {
        char *staged = self->stage + i * layout->stride[slow];
        char *held = part->memory + i * self->memory_stride[slow];
        for (int64_t j = 0; j < part->count[fast]; j++)
            move_line(self, staged + j * layout->stride[fast], layout->stride[line],
                      held + j * self->memory_stride[fast], part->count[line]);
    }
}

static bool move_tile(const transfer *self, const tile *part, const staging *layout)
{
    if (self->writing) {
        move_lines(self, part, layout);
        return move_runs(self, part, layout);
    }
    if (!move_runs(self, part, layout))
        return false;
    if (self->stored.swapped)
        dtype_swap(self->stored, self->stage, layout->bytes);
    move_lines(self, part, layout);
    return true;
}

static bool move_halves(const transfer *self, tile part)
{
    const staging layout = stage_tile(self, &part);
    if (layout.bytes <= STAGE_BYTES)
        return move_tile(self, &part, &layout);

    int axis = 0;
    while (axis < AXES - 1 && part.count[axis] <= (axis == self->line_axis ? LINE_POINTS : 1))
        axis++;
    tile rest = part;
    part.count[axis] /= 2;
    rest.count[axis] -= part.count[axis];
    rest.offset += part.count[axis] * self->file_stride[axis];
    rest.memory += part.count[axis] * self->memory_stride[axis];
    return move_halves(self, part) && move_halves(self, rest);
}

static bool move_box(transfer self, const npy_array *array, tw_box box, void *memory)
{
    if (tw_box_points(box) == 0)
        return true;
    tile whole = {.count = {1, 1, 1}, .offset = array->offset, .memory = memory};
    int64_t stride = dtype_bytes(self.stored);
    for (int i = 0; i < array->ndim; i++) {
        const int in_file = AXES - 1 - i;
        const int axis = array->fortran_order ? i : array->ndim - 1 - i;
        whole.count[in_file] = box.upper[axis] - box.lower[axis];
        whole.offset += box.lower[axis] * stride;
        self.file_stride[in_file] = stride;
        self.memory_stride[in_file] = box.stride[axis] * dtype_bytes(self.held);
        stride *= array->shape[axis];
    }
    self.line_axis = array->fortran_order ? AXES - array->ndim : AXES - 1;

    self.stage = malloc(STAGE_BYTES);
    const bool ok = self.stage ? move_halves(&self, whole) : fail("out of memory");
    free(self.stage);
    return ok;
}

bool transfer_read(file from, const npy_array *array, tw_box box, dtype held, void *memory)
{
    const transfer self = {.file = from, .stored = array->type, .held = held};
    return move_box(self, array, box, memory);
}

bool transfer_write(file to, const npy_array *array, tw_box box, void *memory)
{
    const transfer self = {.file = to, .writing = true, .stored = array->type, .held = array->type};
    return move_box(self, array, box, memory);
}
