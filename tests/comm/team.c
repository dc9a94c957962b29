/* Teams: numbering, routes and the collectives on the host. */
#include <stdlib.h>
#include <unistd.h>

#include "support/fixture.h"

TEST(no_team_is_one_rank)
{
    int gathered = 0;
    assert_int_equal(tw_team_size(NULL), 1);
    assert_int_equal(tw_team_rank(NULL), 0);
    assert_ok(tw_team_status(NULL));
    assert_ok(tw_team_allgather(NULL, &(int){7}, &gathered, sizeof gathered));
    assert_int_equal(gathered, 7);
    assert_fails(tw_team_agree(NULL, TW_ERR_SYSTEM, "no disk"), TW_ERR_SYSTEM, "no disk");
}

TEST(ranks_are_numbered_process_by_process, .processes = 3)
{
    static const char *const devices[] = {"00", "0", "010"};
    static const int first_ranks[] = {0, 2, 3};
    const int process = test_bootstrap().process;
    tw_team *team = open_team(devices[process], TW_ROUTE_MAPPED);
    assert_int_equal(tw_team_size(team), 6);
    assert_int_equal(tw_team_rank(team), first_ranks[process]);
    tw_team_destroy(team);
}

TEST(a_gather_may_exceed_a_socket_buffer, .processes = 3)
{
    enum { WORDS = 300000, PROCESSES = 3 };
    int *mine = host_array(WORDS, sizeof(int));
    int *all = host_array((int64_t)PROCESSES * WORDS, sizeof(int));
    tw_team *team = open_team("0", TW_ROUTE_MAPPED);
    for (int i = 0; i < WORDS; i++)
        mine[i] = tw_team_rank(team) * WORDS + i;
    assert_ok(tw_team_allgather(team, mine, all, WORDS * sizeof(int)));
    for (int i = 0; i < PROCESSES * WORDS; i++)
        assert_int_equal(all[i], i);
    tw_team_destroy(team);
    free(all);
    free(mine);
}

TEST(all_learn_of_the_first_failure, .processes = 3)
{
    static const tw_status statuses[] = {TW_OK, TW_ERR_MEMORY, TW_ERR_SYSTEM};
    static const char *const messages[] = {NULL, "no room", "no disk"};
    tw_team *team = open_team("0", TW_ROUTE_MAPPED);
    const int rank = tw_team_rank(team);
    assert_fails(tw_team_agree(team, statuses[rank], messages[rank]), TW_ERR_MEMORY,
                 "rank 1: no room");
    assert_ok(tw_team_agree(team, TW_OK, NULL));
    tw_team_destroy(team);
}

static void assert_route(const tw_team *team, int from, int to, tw_route expected)
{
    const char *why = NULL;
    assert_int_equal(tw_team_route(team, from, to, &why), expected);
    assert_int_equal(*why != '\0', expected == TW_ROUTE_STAGED);
}

TEST(staging_can_be_forced_by_the_descriptor_or_a_setting, .parts = 3, .processes = 2)
{
    test_setenv("TILEWAVE_ROUTE", part == 1 ? "staged" : NULL);
    tw_team *team = open_team("0", part == 2 ? TW_ROUTE_STAGED : TW_ROUTE_MAPPED);
    const int rank = tw_team_rank(team);
    assert_route(team, rank, 1 - rank, part == 0 ? TW_ROUTE_MAPPED : TW_ROUTE_STAGED);
    assert_route(team, rank, rank, TW_ROUTE_MAPPED);
    tw_team_destroy(team);
}

TEST(only_the_pairs_that_cannot_map_are_staged, .on = ON_EMU)
{
    test_setenv("TILEWAVE_ROUTE", NULL);
    tw_team *team = open_team("0233", TW_ROUTE_MAPPED);
    for (int from = 0; from < 4; from++)
        for (int to = 0; to < 4; to++)
            assert_route(team, from, to, from / 2 == to / 2 ? TW_ROUTE_MAPPED : TW_ROUTE_STAGED);
    tw_team_destroy(team);
}

TEST(a_bad_description_is_refused)
{
    tw_team *team = NULL;
    assert_fails(tw_team_create(NULL, &team), TW_ERR_ARGUMENT, "NULL");
    assert_fails(tw_team_create(&(tw_team_desc){.ndevices = -1}, &team), TW_ERR_ARGUMENT, "-1");
    assert_fails(tw_team_create(&(tw_team_desc){.ndevices = TW_MAX_RANKS + 1}, &team),
                 TW_ERR_ARGUMENT, "513");
    assert_fails(tw_team_create(&(tw_team_desc){.route = (tw_route)9}, &team), TW_ERR_ARGUMENT,
                 "route");
    assert_fails(tw_team_create(&(tw_team_desc){.bootstrap = {.processes = 2}}, &team),
                 TW_ERR_ARGUMENT, "");
    assert_null(team);
}

TEST(one_bad_setting_fails_every_process, .processes = 3)
{
    const tw_team_desc desc = {.bootstrap = test_bootstrap()};
    tw_team *team;
    if (desc.bootstrap.process == 2)
        test_setenv("TILEWAVE_ROUTE", "scenic");
    assert_fails(tw_team_create(&desc, &team), TW_ERR_ARGUMENT, "TILEWAVE_ROUTE");
}

TEST(devices_are_of_one_kind, .on = ON_GPUS, .processes = 2)
{
    tw_device *const devices[] = {test_device(0), NULL};
    const tw_bootstrap bootstrap = test_bootstrap();
    const tw_team_desc within = {.devices = devices, .ndevices = 2};
    const tw_team_desc across = {.bootstrap = bootstrap, .devices = &devices[bootstrap.process]};
    tw_team *team;
    assert_fails(tw_team_create(&within, &team), TW_ERR_ARGUMENT, "kind");
    assert_fails(tw_team_create(&across, &team), TW_ERR_MISMATCH, "kind");
}

TEST(a_process_that_never_joins_is_not_waited_for, .processes = 3)
{
    const tw_team_desc desc = {.bootstrap = test_bootstrap()};
    tw_team *team;
    if (desc.bootstrap.process != 1)
        assert_fails(tw_team_create(&desc, &team), TW_ERR_PEER, "");
}

TEST(a_slow_process_is_not_a_lost_one, .on = ON_CPU, .processes = 2)
{
    test_setenv("TILEWAVE_TIMEOUT", "1");
    tw_team *team = open_team("0", TW_ROUTE_MAPPED);
    if (tw_team_rank(team) == 1)
        sleep(2);
    assert_ok(tw_team_agree(team, TW_OK, NULL));
    tw_team_destroy(team);
}
