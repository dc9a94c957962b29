/* Seeded random moves that span many tiles, against a loop over their bytes. An array is cut along
 * one axis, and each part comes from a buffer of its own. All the buffers start anywhere that their
 * words allow, and the destination's padding must stay as it was. */
#include <stdlib.h>
#include <string.h>

#include "reshape/mover.h"
#include "support/boxes.h"

enum { MOST_PARTS = TW_MOVE_SOURCES + 3, GUARD = 64 };

/* The box's lower corner lies `corner` bytes into the memory. */
typedef struct {
    tw_box box;
    int64_t corner, bytes;
    char *host, *device;
} buffer;

typedef struct {
    uint64_t state;
    tw_mover mover;
    tw_move_op op;
    tw_box whole;
} problem;

static int below(problem *p, int64_t count)
{
    return random_below(&p->state, (int)count);
}

static int64_t extent(const tw_box *box, int axis)
{
    return box->upper[axis] - box->lower[axis];
}

static void draw_words(problem *p)
{
    static const int sizes[] = {1, 1, 2, 3, 4, 4, 6, 7, 8, 12, 16, 17, 24, 33, 64, 200};
    tw_mover_desc *desc = &p->mover.desc;
    desc->adds = below(p, 4) == 0;
    p->op = desc->adds ? (tw_move_op)below(p, 3) : TW_MOVE_STORE;
    if (desc->adds) {
        desc->word_size = 4 << below(p, 2);
        desc->element_size = desc->word_size * (1 + below(p, 3));
    } else {
        desc->element_size = sizes[below(p, TW_LENGTH(sizes))];
        desc->word_size = tw_min(desc->element_size & -desc->element_size, TW_MOVE_VECTOR);
    }
}

/* Stretches random axes until the array has about so many bytes. */
static void draw_shape(problem *p, int64_t bytes)
{
    const int ndim = 1 + below(p, TW_MAX_NDIM), odd = below(p, 3) > 0;
    p->whole = (tw_box){.upper = {1, 1, 1, 1}};
    while (tw_box_points(p->whole) * p->mover.desc.element_size < bytes / 2) {
        int64_t *length = &p->whole.upper[below(p, ndim)];
        *length = 2 * *length + (odd ? below(p, 3) - 1 : 0);
    }
}

/* Sums get small integers. */
static buffer draw_buffer(problem *p, tw_box box)
{
    const tw_mover_desc *desc = &p->mover.desc;
    memset(box.stride, 0, sizeof box.stride);
    random_strides(&p->state, TW_MAX_NDIM, &box);
    int64_t last = 0;
    for (int d = 0; d < TW_MAX_NDIM; d++)
        last += (extent(&box, d) - 1) * box.stride[d];
    buffer b = {box, .corner = GUARD + desc->word_size * below(p, 2) * below(p, GUARD)};
    b.bytes = b.corner + (last + 1) * desc->element_size + GUARD;
    b.host = host_array(b.bytes, 1);
    for (int64_t at = 0; at < b.bytes; at += desc->adds ? desc->word_size : 1) {
        if (!desc->adds)
            b.host[at] = (char)random_bits(&p->state);
        else if (desc->word_size == sizeof(float))
            *(float *)(b.host + at) = (float)below(p, 1000);
        else
            *(double *)(b.host + at) = below(p, 1000);
    }
    assert_ok(tw_alloc(desc->device, b.bytes, (void **)&b.device));
    assert_ok(tw_copy(desc->device, b.device, b.host, b.bytes, NULL));
    assert_ok(tw_stream_sync(desc->device, NULL));
    return b;
}

static void release(const problem *p, buffer *b)
{
    tw_free(p->mover.desc.device, b->device);
    free(b->host);
}

static void expect_word(const problem *p, const char *from, char *to)
{
    const bool adds = p->op == TW_MOVE_ADD;
    if (p->op == TW_MOVE_STORE)
        memcpy(to, from, (size_t)p->mover.desc.word_size);
    else if (p->mover.desc.word_size == sizeof(float))
        *(float *)to = adds ? *(float *)to + *(const float *)from : -0.0f;
    else
        *(double *)to = adds ? *(double *)to + *(const double *)from : -0.0;
}

/* Moves a part on the host. */
static void expect_part(const problem *p, const buffer *from, buffer *to)
{
    const int64_t size = p->mover.desc.element_size, points = tw_box_points(from->box);
    for (int64_t i = 0; i < points; i++) {
        int64_t source = from->corner, destination = to->corner, rest = i;
        for (int d = 0; d < TW_MAX_NDIM; rest /= extent(&from->box, d++)) {
            const int64_t step = rest % extent(&from->box, d);
            source += step * from->box.stride[d] * size;
            destination += (from->box.lower[d] + step) * to->box.stride[d] * size;
        }
        for (int64_t at = 0; at < size; at += p->mover.desc.word_size)
            expect_word(p, from->host + source + at, to->host + destination + at);
    }
}

/* Either side may have a fixed base. */
static void add_part(problem *p, int source, const buffer *from, const buffer *to)
{
    tw_move move = {.region = from->box,
                    .from = {below(p, 8) ? NULL : from->device + from->corner, 0, from->box.stride},
                    .to = {below(p, 2) ? NULL : to->device + to->corner,
                           tw_box_offset(&to->box, from->box.lower), to->box.stride},
                    .op = p->op,
                    .source = source};
    if (p->op == TW_MOVE_CLEAR)
        move.from = move.to;
    assert_ok(tw_mover_add(&p->mover, &move));
}

static void check_moves(problem *p, int64_t bytes)
{
    draw_words(p);
    draw_shape(p, bytes);
    const int cut = below(p, TW_MAX_NDIM);
    const int64_t length = p->whole.upper[cut];
    const int parts = (int)tw_min(length, below(p, 4) ? 1 + below(p, 3) : MOST_PARTS);
    buffer to = draw_buffer(p, p->whole), from[MOST_PARTS];
    void *sources[MOST_PARTS];
    for (int i = 0; i < parts; i++) {
        tw_box part = p->whole;
        part.lower[cut] = length * i / parts;
        part.upper[cut] = length * (i + 1) / parts;
        from[i] = draw_buffer(p, part);
        sources[i] = from[i].device + from[i].corner;
        add_part(p, i, &from[i], &to);
        expect_part(p, &from[i], &to);
    }
    tw_device *device = p->mover.desc.device;
    char *actual = host_array(to.bytes, 1);
    assert_ok(tw_mover_load(&p->mover));
    assert_ok(tw_mover_run(&p->mover, sources, to.device + to.corner, NULL));
    assert_ok(tw_copy(device, actual, to.device, to.bytes, NULL));
    assert_ok(tw_stream_sync(device, NULL));
    assert_true(memcmp(actual, to.host, (size_t)to.bytes) == 0);
    free(actual);
    for (int i = 0; i < parts; i++)
        release(p, &from[i]);
    release(p, &to);
    tw_mover_destroy(&p->mover);
}

/* The largest size takes several rounds on a GPU, and streams on the CPU. */
TEST(many_tiles, .random = true, .parts = 16)
{
    const int64_t sizes[] = {2 * TW_KIB, 40 * TW_KIB, 300 * TW_KIB,
                             target == ON_EMU ? 600 * TW_KIB : 8 * TW_MIB};
    problem p = {.state = test_seed * 7919 + (uint64_t)part};
    for (int i = 0; i < TW_LENGTH(sizes); i++) {
        p.mover =
            (tw_mover){.desc = {.device = test_device(below(&p, 3)), .threads = 1 + below(&p, 3)}};
        check_moves(&p, sizes[i]);
    }
}
