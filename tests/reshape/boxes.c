/* The usual splits, the order of a sum, and the boxes that a reshape refuses. */
#include "support/fixture.h"

TEST(splits_give_slabs_pencils_and_bricks, .on = ON_CPU)
{
    static const int64_t shape[] = {10, 12, 7};
    static const struct {
        int parts[3], ranks, rank;
        tw_box box;
    } splits[] = {
        {{0, 1, 1}, 4, 2, {{6, 0, 0, 0}, {8, 12, 7, 1}, {84, 7, 1, 1}}},
        {{0, 0, 1}, 6, 4, {{5, 4, 0, 0}, {10, 8, 7, 1}, {28, 7, 1, 1}}},
        {{0, 0, 0}, 12, 11, {{5, 8, 4, 0}, {10, 12, 7, 1}, {12, 3, 1, 1}}},
        {{0, 0, 1}, 120, 119, {{9, 11, 0, 0}, {10, 12, 7, 1}, {7, 7, 1, 1}}},
        {{1, 1, 0}, 9, 8, {{0, 0, 7, 0}, {10, 12, 7, 1}, {12, 1, 1, 1}}},
    };
    tw_box box;
    for (int i = 0; i < TW_LENGTH(splits); i++) {
        assert_ok(tw_box_split(3, shape, splits[i].parts, splits[i].ranks, splits[i].rank, &box));
        assert_memory_equal(&box, &splits[i].box, sizeof box);
    }
    assert_fails(tw_box_split(3, shape, (int[]){4, 0, 1}, 6, 0, &box), TW_ERR_ARGUMENT, "multiply");
    assert_fails(tw_box_split(3, shape, (int[]){2, 1, 1}, 6, 0, &box), TW_ERR_ARGUMENT, "multiply");
    assert_fails(tw_box_split(3, shape, NULL, 6, 6, &box), TW_ERR_ARGUMENT, "no rank 6");
}

static const tw_box halves[] = {{.upper = {2, 6}}, {.lower = {2, 0}, .upper = {4, 6}}};

static tw_reshape_desc halves_on(tw_team *team)
{
    const tw_box *own = &halves[tw_team_rank(team)];
    return (tw_reshape_desc){
        .team = team, .ndim = 2, .shape = {4, 6}, .element_size = 4, .from = own, .to = own};
}

TEST(a_bad_box_is_refused_on_every_rank, .processes = 2)
{
    static const struct {
        tw_box box;
        const char *words;
    } bad[] = {
        {{.lower = {3, 0}, .upper = {4, 6}}, "no rank holds [2, 3) x [0, 6)"},
        {{.lower = {1, 0}, .upper = {4, 6}}, "ranks 0 and 1 overlap in [1, 2) x [0, 6)"},
        {{.lower = {2, 0}, .upper = {5, 6}}, "rank 1, [2, 5) x [0, 6), reaches outside"},
        {{.lower = {4, 0}, .upper = {2, 6}}, "upper corner"},
        {{.lower = {2, 0}, .upper = {4, 6}, .stride = {5, 1}}, "alias"},
        {{.lower = {2, 0}, .upper = {4, 6}, .stride = {6, -1}}, "not positive"},
        {{.lower = {2, 0}, .upper = {4, 6}, .stride = {INT64_MAX, 1}}, "2^52 bytes"},
    };
    tw_team *team = open_team("0", TW_ROUTE_MAPPED);
    tw_reshape *reshape;
    for (int i = 0; i < TW_LENGTH(bad); i++) {
        tw_reshape_desc desc = halves_on(team);
        desc.from = tw_team_rank(team) ? &bad[i].box : desc.from;
        assert_fails(tw_reshape_create(&desc, &reshape), TW_ERR_ARGUMENT, bad[i].words);
    }
    tw_reshape_desc desc = halves_on(team);
    desc.element_size += tw_team_rank(team);
    assert_fails(tw_reshape_create(&desc, &reshape), TW_ERR_MISMATCH, "element size");
    desc.element_size = tw_team_rank(team);
    assert_fails(tw_reshape_create(&desc, &reshape), TW_ERR_ARGUMENT, "element size is 0");
    tw_team_destroy(team);
}

TEST(x_slabs_become_y_slabs_exactly)
{
    enum { RANKS = 3, X = 5, Y = 7, Z = 4 };
    static const int64_t shape[] = {X, Y, Z};
    tw_team *team = open_team("012", TW_ROUTE_MAPPED);
    tw_box from[RANKS], to[RANKS];
    int numbers[X][Y][Z], result[X * Y * Z];
    void *sources[RANKS], *results[RANKS];
    for (int i = 0; i < X * Y * Z; i++)
        numbers[i / (Y * Z)][i / Z % Y][i % Z] = i;
    for (int r = 0; r < RANKS; r++) {
        assert_ok(tw_box_split(3, shape, (int[]){0, 1, 1}, RANKS, r, &from[r]));
        assert_ok(tw_box_split(3, shape, (int[]){1, 0, 1}, RANKS, r, &to[r]));
        assert_ok(tw_alloc(test_device(r), sizeof numbers, &sources[r]));
        assert_ok(tw_alloc(test_device(r), sizeof numbers, &results[r]));
        assert_ok(tw_copy(test_device(r), sources[r], numbers[from[r].lower[0]],
                          tw_box_points(from[r]) * (int64_t)sizeof(int), NULL));
        assert_ok(tw_stream_sync(test_device(r), NULL));
    }
    const tw_reshape_desc desc = {
        team, .ndim = 3, .shape = {X, Y, Z}, .element_size = sizeof(int), .from = from, .to = to};
    tw_reshape *reshape;
    assert_ok(tw_reshape_create(&desc, &reshape));
    assert_ok(tw_reshape_run_all(reshape, sources, results, NULL));
    assert_ok(tw_stream_sync(test_device(0), NULL));
    for (int r = 0; r < RANKS; r++) {
        assert_ok(tw_copy(test_device(r), result, results[r], sizeof result, NULL));
        assert_ok(tw_stream_sync(test_device(r), NULL));
        for (int x = 0; x < X; x++)
            assert_memory_equal(&result[x * to[r].stride[0]], numbers[x][to[r].lower[1]],
                                (size_t)to[r].stride[0] * sizeof(int));
        tw_free(test_device(r), results[r]);
        tw_free(test_device(r), sources[r]);
    }
    tw_reshape_destroy(reshape);
    tw_team_destroy(team);
}

TEST(a_bad_buffer_is_refused)
{
    const tw_box rows = {.upper = {4, 4}}, columns = {.upper = {4, 4}, .stride = {1, 4}};
    const tw_reshape_desc desc = {.device = test_device(0),
                                  .ndim = 2,
                                  .shape = {4, 4},
                                  .element_size = 4,
                                  .from = &rows,
                                  .to = &columns};
    tw_reshape *reshape;
    void *data;
    assert_ok(tw_reshape_create(&desc, &reshape));
    assert_ok(tw_alloc(desc.device, 64, &data));
    assert_fails(tw_reshape_run(reshape, NULL, data, NULL), TW_ERR_ARGUMENT,
                 "source buffer is NULL");
    assert_fails(tw_reshape_run(reshape, data, data, NULL), TW_ERR_ARGUMENT, "overlap");
    tw_free(desc.device, data);
    tw_reshape_destroy(reshape);
}

/* In f32, (2^24 + 1) - 2^24 is 0, and the other two orders give 1. */
TEST(a_sum_starts_with_the_receiver_on_every_route, .parts = 3)
{
    static const char *const devices[] = {"000", "012", "030"};
    const float values[] = {0x1p24f, 1, -0x1p24f}, expected[] = {0, 1, 1};
    const tw_box boxes[] = {{.upper = {1}}, {.upper = {1}}, {.upper = {1}}};
    tw_team *team = open_team(devices[part], part == 1 ? TW_ROUTE_STAGED : TW_ROUTE_MAPPED);
    const tw_reshape_desc desc = {.team = team,
                                  .ndim = 1,
                                  .shape = {1},
                                  .element_size = 4,
                                  .from = boxes,
                                  .to = boxes,
                                  .sum = true,
                                  .type = TW_F32};
    tw_reshape *reshape;
    void *from[3], *to[3];
    assert_ok(tw_reshape_create(&desc, &reshape));
    for (int r = 0; r < 3; r++) {
        tw_device *device = test_device(devices[part][r] - '0');
        assert_ok(tw_alloc(device, 2 * sizeof(float), &from[r]));
        assert_ok(tw_copy(device, from[r], &values[r], sizeof(float), NULL));
        assert_ok(tw_stream_sync(device, NULL));
        to[r] = (float *)from[r] + 1;
    }
    assert_fails(tw_reshape_run_all(reshape, from, from, NULL), TW_ERR_ARGUMENT, "overlap");
    if (part == 0)
        assert_fails(tw_reshape_run_all(reshape, from, (void *[]){to[0], to[1], from[0]}, NULL),
                     TW_ERR_ARGUMENT, "overlaps rank 0");
    assert_ok(tw_reshape_run_all(reshape, from, to, NULL));
    assert_ok(tw_stream_sync(test_device(0), NULL));
    for (int r = 0; r < 3; r++) {
        tw_device *device = test_device(devices[part][r] - '0');
        float sum;
        assert_ok(tw_copy(device, &sum, to[r], sizeof sum, NULL));
        assert_ok(tw_stream_sync(device, NULL));
        assert_true(sum == expected[r]);
        tw_free(device, from[r]);
    }
    tw_reshape_destroy(reshape);
    tw_team_destroy(team);
}
