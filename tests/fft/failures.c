/* A process that is lost gives its peers an error, never a hang or a wrong result. */
#include <signal.h>
#include <unistd.h>

#include "support/trial.h"

#define PROBLEM "r2c f32 12x10x18"

enum { PROCESSES = 3, VICTIM = 1, LATE_MICROSECONDS = 200000 };

typedef struct {
    fixture fixture;
    trial trial;
    tw_stream stream;
    pid_t pids[PROCESSES];
} job;

/* Returns once every process has had a good run, and is ready for another. */
static void start(job *j, const char *problem, tw_route route)
{
    j->fixture = fixture_open((setup){problem, .route = route});
    assert_ok(tw_stream_create(j->fixture.devices[0], &j->stream));
    check_both_ways(&j->fixture, j->stream);
    j->trial = trial_open(&j->fixture, FORWARD, 0);
    assert_ok(tw_team_allgather(j->fixture.desc.team, &(pid_t){getpid()}, j->pids, sizeof(pid_t)));
}

static void finish(job *j)
{
    tw_stream_destroy(j->fixture.devices[0], j->stream);
    trial_close(&j->trial);
    fixture_close(&j->fixture);
}

static void run_without_victim(const job *j, const char *words)
{
    for (int i = 0; i < 3; i++)
        trial_enqueue(&j->trial, j->stream); /* may or may not know yet */
    assert_fails(tw_stream_sync(j->fixture.devices[0], j->stream), TW_ERR_PEER, words);
    assert_fails(tw_team_status(j->fixture.desc.team), TW_ERR_PEER, "rank 1");
    assert_fails(trial_enqueue(&j->trial, j->stream), TW_ERR_PEER, words);
    assert_fails(tw_team_agree(j->fixture.desc.team, TW_OK, NULL), TW_ERR_PEER, words);
}

TEST(a_rank_is_killed_while_its_peers_wait, .parts = 2, .processes = PROCESSES, .kills = true)
{
    job j;
    start(&j, PROBLEM, (tw_route)part);
    if (j.fixture.first_rank == VICTIM) {
        usleep(LATE_MICROSECONDS);
        raise(SIGKILL);
    }
    run_without_victim(&j, "exited");
    finish(&j);
    /* With the team gone, the device is healthy again. */
    assert_ok(tw_stream_sync(test_device(0), NULL));
}

TEST(a_rank_leaves_before_a_run, .processes = PROCESSES)
{
    job j;
    start(&j, PROBLEM, TW_ROUTE_MAPPED);
    if (j.fixture.first_rank != VICTIM) {
        usleep(LATE_MICROSECONDS);
        run_without_victim(&j, "exited");
    }
    finish(&j);
}

TEST(a_rank_exits_before_a_plan_is_made, .processes = PROCESSES)
{
    const tw_fft_desc desc = describe_problem(PROBLEM, open_team("0", TW_ROUTE_MAPPED));
    tw_fft *fft;
    if (tw_team_rank(desc.team) == VICTIM)
        _exit(0);
    assert_fails(tw_fft_create(&desc, &fft), TW_ERR_PEER, "1 has exited");
    tw_team_destroy(desc.team);
}

TEST(a_rank_stops, .processes = PROCESSES)
{
    job j;
    test_setenv("TILEWAVE_TIMEOUT", "1");
    start(&j, PROBLEM, TW_ROUTE_MAPPED);
    if (j.fixture.first_rank == VICTIM)
        raise(SIGSTOP);
    /* Once it is woken, the victim too learns that the team gave up on it. */
    run_without_victim(&j, "TILEWAVE_TIMEOUT");
    finish(&j);
    /* The leak checker would stop the process at exit, and hang when a SIGCONT undoes that. */
    if (j.fixture.first_rank == VICTIM)
        _exit(0);
    /* On a loaded machine the victim may be given up before it has even stopped. */
    while (kill(j.pids[VICTIM], SIGCONT) == 0)
        usleep(1000);
}

/* The whole spectrum is rank 0's, so it is still at work when the others are done. */
TEST(a_rank_that_finishes_early_fails_nobody, .parts = 2, .processes = PROCESSES)
{
    job j;
    start(&j, "c2c f32 1024x1x64", (tw_route)part);
    assert_ok(trial_enqueue(&j.trial, j.stream));
    if (j.fixture.first_rank == VICTIM) {
        assert_ok(tw_stream_sync(j.fixture.devices[0], j.stream));
        _exit(0);
    }
    while (kill(j.pids[VICTIM], 0) == 0)
        usleep(1000);
    usleep(LATE_MICROSECONDS);
    trial_check(&j.trial, j.stream);
    assert_ok(tw_team_status(j.fixture.desc.team));
    finish(&j);
}

TEST(ranks_that_make_different_calls_are_told, .parts = 3, .processes = PROCESSES)
{
    job j;
    tw_fft *other;
    start(&j, "c2c f32 6x6x6 place=in", TW_ROUTE_MAPPED);
    tw_team *team = j.fixture.desc.team;
    void *data = j.trial.from[0];
    assert_ok(tw_fft_create(&j.fixture.desc, &other));
    if (j.fixture.first_rank != VICTIM)
        trial_enqueue(&j.trial, j.stream);
    else if (part == 0)
        tw_fft_inverse(j.fixture.fft, data, data, j.stream);
    else if (part == 1)
        tw_fft_forward(other, data, data, j.stream);
    else
        tw_team_agree(team, TW_ERR_MEMORY, "the caller's own failure");
    assert_fails(tw_stream_sync(j.fixture.devices[0], j.stream), TW_ERR_MISMATCH, "disagree");
    tw_fft_destroy(other);
    finish(&j);
}
