/* Destinations in window memory. */
#include <unistd.h>

#include "support/fixture.h"

enum { BYTES = 2 * sizeof(int64_t) };

/* Each of two ranks gives its one number to the other. */
static tw_reshape_desc swap_on(tw_team *team)
{
    static const tw_box boxes[] = {{.upper = {1}}, {.lower = {1}, .upper = {2}}};
    const int rank = tw_team_rank(team);
    tw_reshape_desc desc = {.team = team,
                            .ndim = 1,
                            .shape = {2},
                            .element_size = sizeof(int64_t),
                            .from = &boxes[rank],
                            .to = &boxes[!rank],
                            .offset = sizeof(int64_t)};
    assert_ok(tw_window_create(team, BYTES, &desc.window));
    return desc;
}

/* Rank 1 is slow to read each result, while rank 0 is already in its next run. */
TEST(a_peer_stores_only_once_the_owner_has_started_the_run, .parts = 2, .processes = 2)
{
    tw_team *team = open_team("0", (tw_route)part);
    const int rank = tw_team_rank(team);
    const tw_reshape_desc desc = swap_on(team);
    tw_device *device = test_device(0);
    int64_t *own = tw_window_memory(desc.window, rank), bytes;
    tw_reshape *reshape;
    assert_null(tw_window_memory(desc.window, !rank));
    assert_ok(tw_reshape_scratch_needed(&desc, &bytes));
    assert_int_equal(bytes, part == TW_ROUTE_STAGED ? sizeof(int64_t) : 0);
    assert_ok(tw_reshape_create(&desc, &reshape));
    for (int64_t run = 0; run < 3; run++) {
        int64_t number = 10 * run + rank;
        assert_ok(tw_copy(device, own, &number, sizeof number, NULL));
        assert_ok(tw_reshape_run(reshape, own, own + 1, NULL));
        assert_ok(tw_stream_sync(device, NULL));
        usleep(30000 * rank);
        assert_ok(tw_copy(device, &number, own + 1, sizeof number, NULL));
        assert_ok(tw_stream_sync(device, NULL));
        assert_int_equal(number, 10 * run + !rank);
    }
    assert_ok(tw_team_agree(team, TW_OK, NULL));
    if (rank == 0)
        assert_fails(tw_reshape_run(reshape, own + 1, own, NULL), TW_ERR_ARGUMENT,
                     "place in the window");
    tw_reshape_destroy(reshape);
    tw_window_destroy(desc.window);
    tw_team_destroy(team);
}

TEST(a_bad_place_is_refused_on_every_rank, .processes = 2)
{
    tw_team *team = open_team("0", TW_ROUTE_MAPPED);
    const int64_t rank = tw_team_rank(team);
    tw_reshape_desc desc = swap_on(team);
    tw_window *window = desc.window;
    tw_reshape *reshape;
    desc.offset = rank * BYTES;
    assert_fails(tw_reshape_create(&desc, &reshape), TW_ERR_ARGUMENT,
                 "rank 1, 8 bytes at offset 16, is outside");
    desc.offset = rank * 4;
    assert_fails(tw_reshape_create(&desc, &reshape), TW_ERR_ARGUMENT,
                 "rank 1 is not a multiple of 8");
    desc.window = rank ? NULL : window;
    assert_fails(tw_reshape_create(&desc, &reshape), TW_ERR_MISMATCH, "the window");
    tw_window_destroy(window);
    assert_fails(tw_window_create(team, rank << 50, &window), TW_ERR_MEMORY, "memory");
    tw_team_destroy(team);
}
