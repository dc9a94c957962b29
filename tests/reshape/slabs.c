/* Slabs, and the exchange between them on its own. Copies stand in for the FFT's kernels, so every
 * element must arrive exactly. */
#include <stdlib.h>

#include "reshape/box.h"
#include "reshape/exchange.h"
#include "support/fixture.h"

TEST(slabs_cover_an_axis_evenly, .on = ON_CPU)
{
    static const int64_t lengths[] = {1, 3, 8, 181, ((int64_t)1 << 40) + 1};
    for (int i = 0; i < TW_LENGTH(lengths); i++) {
        for (int ranks = 1; ranks <= 9; ranks++) {
            int64_t end = 0;
            for (int rank = 0; rank < ranks; rank++) {
                const tw_slab slab = tw_slab_of(lengths[i], ranks, rank);
                assert_int_equal(slab.start, end);
                assert_int_equal(slab.count, lengths[i] / ranks + (rank < lengths[i] % ranks));
                end += slab.count;
            }
            assert_int_equal(end, lengths[i]);
        }
    }
}

enum { X = 5, Y = 7, Z = 4, BATCH = 2 };

/* The Z elements at one X and Y, which move together. */
typedef struct {
    int64_t elements[Z];
} row;

typedef struct {
    tw_team *team;
    tw_exchange_shape shape;
    tw_exchange *exchange;
    int ranks; /* of this process */
    tw_device *devices[MAX_LOCAL_RANKS];
    row rows[BATCH][X][Y];
} exchange_test;

static tw_slab slab_of(const exchange_test *t, int local, int axis)
{
    return tw_slab_of(t->shape.length[axis], t->shape.ranks, tw_team_rank(t->team) + local);
}

/* The row with index `k` on the axis `split`, and `other` on the other. */
static row *row_at(exchange_test *t, int batch, int split, int64_t k, int64_t other)
{
    return split == 0 ? &t->rows[batch][k][other] : &t->rows[batch][other][k];
}

static void send_rows(exchange_test *t, int local, int split)
{
    tw_device *device = t->devices[local];
    tw_stream stream = tw_exchange_stream(t->exchange, local, NULL);
    const tw_window_strides strides = tw_exchange_strides(&t->shape, split);
    const tw_slab mine = slab_of(t, local, 1 - split);
    int64_t *table[Y];
    if (mine.count == 0)
        return;
    assert_ok(tw_copy(device, table, tw_exchange_table(t->exchange, local, split),
                      t->shape.length[split] * (int64_t)sizeof table[0], stream));
    assert_ok(tw_stream_sync(device, stream));
    for (int b = 0; b < BATCH; b++)
        for (int64_t k = 0; k < t->shape.length[split]; k++)
            for (int64_t i = 0; i < mine.count; i++)
                assert_ok(tw_copy(device,
                                  table[k] + b * strides.batch + i * strides.axis[1 - split],
                                  row_at(t, b, split, k, mine.start + i), sizeof(row), stream));
}

static void check_window(exchange_test *t, int local, int split)
{
    tw_device *device = t->devices[local];
    tw_stream stream = tw_exchange_stream(t->exchange, local, NULL);
    const tw_window_strides strides = tw_exchange_strides(&t->shape, split);
    const tw_slab mine = slab_of(t, local, split);
    const int64_t bytes = tw_exchange_window_bytes(&t->shape, tw_team_rank(t->team) + local);
    int64_t *window = host_array(bytes, 1);
    assert_ok(tw_copy(device, window, tw_exchange_window(t->exchange, local), bytes, stream));
    assert_ok(tw_stream_sync(device, stream));
    for (int b = 0; b < BATCH; b++)
        for (int64_t k = 0; k < mine.count; k++)
            for (int64_t i = 0; i < t->shape.length[1 - split]; i++)
                assert_memory_equal(window + b * strides.batch + k * strides.axis[split] +
                                        i * strides.axis[1 - split],
                                    row_at(t, b, split, mine.start + k, i), sizeof(row));
    free(window);
}

static void exchange_once(exchange_test *t, int split, uint64_t seed)
{
    for (int i = 0; i < BATCH * X * Y * Z; i++)
        ((int64_t *)t->rows)[i] = (int64_t)random_bits(&seed);
    assert_ok(tw_exchange_begin(t->exchange, split, NULL));
    for (int local = 0; local < t->ranks; local++)
        send_rows(t, local, split);
    assert_ok(tw_exchange_turn(t->exchange, split, NULL));
    for (int local = 0; local < t->ranks; local++)
        check_window(t, local, split);
    assert_ok(tw_exchange_end(t->exchange, NULL));
    assert_ok(tw_stream_sync(t->devices[0], NULL));
}

static void check_exchange(const char *devices, tw_route route)
{
    exchange_test t = {.team = open_team(devices, route)};
    for (; devices[t.ranks]; t.ranks++)
        t.devices[t.ranks] = test_device(devices[t.ranks] - '0');
    t.shape = (tw_exchange_shape){tw_team_size(t.team), BATCH, {X, Y}, Z, sizeof(int64_t)};
    assert_ok(tw_exchange_create(t.team, &t.shape, &t.exchange));
    for (int run = 0; run < 4; run++)
        exchange_once(&t, 1 - run % 2, (uint64_t)run);
    tw_exchange_destroy(t.exchange);
    tw_team_destroy(t.team);
}

TEST(an_exchange_within_a_process_is_exact, .parts = 2)
{
    check_exchange("000", (tw_route)part);
    check_exchange("213", (tw_route)part);
    check_exchange("01230123", (tw_route)part);
}

TEST(an_exchange_between_processes_is_exact, .parts = 2, .processes = 3)
{
    check_exchange("0", (tw_route)part);
}
