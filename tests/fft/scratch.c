/* Scratch that plans share, or that the caller supplies. */
#include <unistd.h>

#include "support/trial.h"

enum { PLANS = 2, RUNS = 6 };

static tw_scratch *scratch_for(tw_team *team, const char *const problems[PLANS])
{
    tw_scratch_desc desc = {.team = team};
    tw_scratch *scratch;
    for (int i = 0; i < PLANS; i++) {
        const tw_fft_desc plan = describe_problem(problems[i], team);
        int64_t bytes;
        assert_ok(tw_fft_scratch_needed(&plan, &bytes));
        desc.bytes = tw_max(desc.bytes, bytes);
    }
    assert_ok(tw_scratch_create(&desc, &scratch));
    return scratch;
}

/* Two plans take turns on two streams, and each process is late once. */
TEST(plans_share_scratch_across_streams, .parts = 2, .processes = 4)
{
    static const char *const problems[] = {"r2c f32 5x6x7 layout=pencil", "r2c f32 12x10x18"};
    tw_team *team = open_team("0", (tw_route)part);
    tw_scratch *scratch = scratch_for(team, problems);
    fixture plans[PLANS];
    tw_stream streams[PLANS];
    trial runs[RUNS];
    for (int i = 0; i < PLANS; i++) {
        plans[i] = fixture_open((setup){problems[i], .team = team, .scratch = scratch});
        assert_ok(tw_stream_create(test_device(0), &streams[i]));
    }
    for (int i = 0; i < RUNS; i++)
        runs[i] = trial_open(&plans[i % PLANS], i % 3 == 2 ? INVERSE : FORWARD, (uint64_t)i);
    for (int i = 0; i < RUNS; i++) {
        if (tw_team_rank(team) == i)
            usleep(20000);
        assert_ok(trial_enqueue(&runs[i], streams[i % PLANS]));
    }
    for (int i = 0; i < RUNS; i++) {
        trial_check(&runs[i], streams[i % PLANS]);
        trial_close(&runs[i]);
    }
    fixture_close(&plans[0]);
    check_both_ways(&plans[1], NULL);
    fixture_close(&plans[1]);
    for (int i = 0; i < PLANS; i++)
        tw_stream_destroy(test_device(0), streams[i]);
    tw_scratch_destroy(scratch);
    tw_team_destroy(team);
}

/* Rank 0 works on a line alone, in its scratch, while the others are ready for the next plan. */
TEST(a_plan_without_an_exchange_holds_its_peers_back, .on = ON_CPU | ON_CUDA, .processes = 2)
{
    static const tw_box alone[] = {{.upper = {100003}}, {.upper = {0}}};
    tw_team *team = open_team("0", TW_ROUTE_MAPPED);
    tw_scratch *scratch;
    assert_ok(tw_scratch_create(&(tw_scratch_desc){team, .bytes = 32 * TW_MIB}, &scratch));
    fixture line = fixture_open((setup){"c2c f64 100003", .team = team, .input = alone,
                                        .output = alone, .scratch = scratch});
    fixture cube = fixture_open((setup){"c2c f64 32x32x32", .team = team, .scratch = scratch});
    trial first = trial_open(&line, FORWARD, 0), second = trial_open(&cube, FORWARD, 1);
    assert_ok(tw_team_agree(team, TW_OK, NULL));
    if (tw_team_rank(team) == 1)
        usleep(2000);
    assert_ok(trial_enqueue(&first, NULL));
    assert_ok(trial_enqueue(&second, NULL));
    trial_check(&first, NULL);
    trial_check(&second, NULL);
    trial_close(&second);
    trial_close(&first);
    fixture_close(&cube);
    fixture_close(&line);
    tw_scratch_destroy(scratch);
    tw_team_destroy(team);
}

/* A large prime needs work memory of more than twice the array. */
TEST(the_caller_may_supply_the_memory)
{
    const char *problem = "c2c f64 4099";
    const tw_fft_desc plan = describe_problem(problem, NULL);
    void *memory;
    tw_scratch_desc desc = {.device = plan.device, .memory = &memory};
    tw_scratch *scratch;
    assert_ok(tw_fft_scratch_needed(&plan, &desc.bytes));
    assert_true(desc.bytes > tw_complex_size(TW_F64) * 2 * 4099);
    assert_ok(tw_alloc(desc.device, desc.bytes, &memory));
    assert_ok(tw_scratch_create(&desc, &scratch));
    fixture given = fixture_open((setup){problem, .scratch = scratch}),
            own = fixture_open((setup){.problem = problem});
    assert_int_equal(tw_fft_scratch_bytes(given.fft) + desc.bytes, tw_fft_scratch_bytes(own.fft));
    check_both_ways(&given, NULL);
    fixture_close(&own);
    fixture_close(&given);
    tw_scratch_destroy(scratch);
    tw_free(desc.device, memory);
}

TEST(unsuitable_scratch_is_refused_on_every_rank, .processes = 2)
{
    tw_team *team = open_team("0", TW_ROUTE_MAPPED), *other = open_team("0", TW_ROUTE_MAPPED);
    const int rank = tw_team_rank(team);
    tw_fft_desc plan = describe_problem("c2c f32 8x8", team);
    tw_scratch *small, *foreign;
    tw_fft *fft;
    int64_t bytes;
    assert_ok(tw_fft_scratch_needed(&plan, &bytes));
    assert_fails(tw_scratch_create(&(tw_scratch_desc){team, .bytes = -rank}, &small),
                 TW_ERR_ARGUMENT, "-1 bytes");
    assert_fails(tw_scratch_create(
                     &(tw_scratch_desc){team, .memory = rank ? &(void *){NULL} : NULL}, &small),
                 TW_ERR_ARGUMENT, "cannot reach");
    assert_ok(tw_scratch_create(&(tw_scratch_desc){team, .bytes = bytes - rank}, &small));
    assert_ok(tw_scratch_create(&(tw_scratch_desc){other, .bytes = bytes}, &foreign));
    plan.scratch = small;
    assert_fails(tw_fft_create(&plan, &fft), TW_ERR_ARGUMENT, "rank 1: the scratch has");
    plan.scratch = rank ? small : NULL;
    assert_fails(tw_fft_create(&plan, &fft), TW_ERR_MISMATCH, "the scratch");
    plan.scratch = foreign;
    assert_fails(tw_fft_create(&plan, &fft), TW_ERR_ARGUMENT, "another team");
    tw_scratch_destroy(foreign);
    tw_scratch_destroy(small);
    tw_team_destroy(other);
    tw_team_destroy(team);
}
