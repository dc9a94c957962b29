/* Transforms on teams, and the ordering of runs. Most share one shape, and so their kernels. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/gate.h"
#include "support/trial.h"

#define PROBLEM "r2c f32 12x10x18"

/* Repeated, reordered and distinct devices. On the emulator, 1 is planned for differently and 3
 * cannot map the others. */
static const char *const device_lists[] = {"000", "202", "210", "030", "313"};

TEST(several_ranks_in_one_process, .parts = 2 * TW_LENGTH(device_lists))
{
    check_fft((setup){PROBLEM " ranks=3", device_lists[part / 2], .route = (tw_route)(part % 2)});
}

TEST(a_rank_in_each_process, .parts = 2, .processes = 3)
{
    tw_team *team = open_team("0", (tw_route)part);
    check_fft((setup){.problem = PROBLEM, .team = team});
    check_fft((setup){.problem = "c2c f64 2x9 batch=3 place=out", .team = team});
    check_fft((setup){.problem = "c2c f32 12 place=out", .team = team});
    tw_team_destroy(team);
}

TEST(several_ranks_in_each_process, .parts = 2, .processes = 2)
{
    const bool first = test_bootstrap().process == 0;
    check_fft((setup){first ? PROBLEM " ranks=2" : PROBLEM " ranks=3", first ? "20" : "030",
                      .route = (tw_route)part});
}

TEST(only_one_process_asks_for_staging, .processes = 3)
{
    const bool asks = test_bootstrap().process == 1;
    check_fft((setup){PROBLEM, .route = asks ? TW_ROUTE_STAGED : TW_ROUTE_MAPPED});
}

TEST(parts_are_the_documented_slabs)
{
    static const int64_t x_starts[] = {0, 4, 8, 12}, y_starts[] = {0, 4, 7, 10};
    fixture f = fixture_open((setup){.problem = PROBLEM " ranks=3"});
    for (int rank = 0; rank < 3; rank++) {
        const tw_fft_part p = tw_fft_part_of(f.fft, rank);
        const int64_t rows = y_starts[rank + 1] - y_starts[rank];
        const tw_box input = {
            {x_starts[rank], 0, 0, 0}, {x_starts[rank + 1], 10, 18, 1}, {200, 20, 1, 1}};
        const tw_box output = {
            {0, y_starts[rank], 0, 0}, {12, y_starts[rank + 1], 10, 1}, {rows * 10, 10, 1, 1}};
        assert_memory_equal(&p.input, &input, sizeof input);
        assert_memory_equal(&p.output, &output, sizeof output);
        assert_int_equal(p.input_bytes, 8 * tw_max(400, 120 * rows));
        assert_int_equal(p.output_bytes, p.input_bytes);
    }
    assert_int_equal(tw_box_points(tw_fft_input_box(f.fft)), 4 * 10 * 18);
    assert_int_equal(tw_box_points(tw_fft_output_box(f.fft)), 12 * 4 * 10);
    assert_int_equal(tw_box_points(tw_fft_part_of(f.fft, 3).input), 0);
    assert_int_equal(tw_fft_part_of(f.fft, -1).output_bytes, 0);
    fixture_close(&f);
}

enum { RUNS = 8, LATE_MICROSECONDS = 30000 };

/* Runs with different data, in an irregular order of directions. */
static void open_runs(const fixture *f, trial runs[RUNS])
{
    for (int i = 0; i < RUNS; i++)
        runs[i] = trial_open(f, i % 3 == 2 ? INVERSE : FORWARD, (uint64_t)i);
}

static void check_runs(trial runs[RUNS], tw_stream stream)
{
    for (int i = 0; i < RUNS; i++) {
        trial_check(&runs[i], stream);
        trial_close(&runs[i]);
    }
}

/* In the second shape the whole spectrum is rank 0's, so it is still reading its window when the
 * others are ready to fill it again. */
TEST(back_to_back_runs_with_a_late_process, .parts = 4, .processes = 3)
{
    const char *problem = part < 2 ? PROBLEM : "c2c f32 1024x1x64";
    fixture f = fixture_open((setup){problem, .route = (tw_route)(part % 2)});
    trial runs[RUNS];
    tw_stream stream;
    open_runs(&f, runs);
    assert_ok(tw_stream_create(f.devices[0], &stream));
    assert_ok(tw_team_agree(f.desc.team, TW_OK, NULL));
    for (int i = 0; i < RUNS; i++) {
        if (f.first_rank == i % 4)
            usleep(LATE_MICROSECONDS);
        assert_ok(trial_enqueue(&runs[i], stream));
    }
    check_runs(runs, stream);
    tw_stream_destroy(f.devices[0], stream);
    fixture_close(&f);
}

/* If a run waited for its peers on the host, process 0 would never reach the gather. */
TEST(a_run_is_enqueued_before_its_peers_start, .processes = 3)
{
    fixture f = fixture_open((setup){.problem = PROBLEM});
    trial t = trial_open(&f, FORWARD, 0);
    tw_stream stream;
    assert_ok(tw_stream_create(f.devices[0], &stream));
    if (f.first_rank == 0)
        assert_ok(trial_enqueue(&t, stream));
    const tw_bootstrap bootstrap = test_bootstrap();
    char all[3];
    assert_int_equal(bootstrap.allgather(bootstrap.context, "", all, 1), 0);
    if (f.first_rank != 0)
        assert_ok(trial_enqueue(&t, stream));
    trial_check(&t, stream);
    tw_stream_destroy(f.devices[0], stream);
    trial_close(&t);
    fixture_close(&f);
}

static const setup sharing_scratch[] = {
    {.problem = PROBLEM " ranks=3"},
    {.problem = PROBLEM " ranks=3", .devices = "202"},
    {.problem = PROBLEM " ranks=3", .route = TW_ROUTE_STAGED},
    {.problem = "c2c f32 65536"},
};

/* Both streams are let go at once, with runs pending that share the plan's scratch. */
TEST(one_plan_on_two_streams, .parts = TW_LENGTH(sharing_scratch))
{
    fixture f = fixture_open(sharing_scratch[part]);
    trial runs[RUNS];
    gate gates[2];
    open_runs(&f, runs);
    gate_create(&gates[0], f.devices[0]);
    gate_create(&gates[1], f.devices[0]);
    gate_shut(&gates[0]);
    gate_shut(&gates[1]);
    for (int i = 0; i < RUNS; i++) {
        assert_ok(trial_enqueue(&runs[i], gates[i % 2].stream));
        if (i == 1) {
            gate_open(&gates[1]);
            gate_open(&gates[0]);
        }
    }
    assert_ok(tw_stream_sync(f.devices[0], gates[0].stream));
    check_runs(runs, gates[1].stream);
    gate_destroy(&gates[1]);
    gate_destroy(&gates[0]);
    fixture_close(&f);
}

TEST(destroying_a_plan_waits_for_its_runs)
{
    const setup s = {PROBLEM " ranks=3", .devices = "202"};
    fixture doomed = fixture_open(s), kept = fixture_open(s);
    trial t = trial_open(&doomed, FORWARD, 0);
    tw_stream stream;
    assert_ok(tw_stream_create(kept.devices[0], &stream));
    assert_ok(trial_enqueue(&t, stream));
    fixture_close(&doomed);
    t.fixture = &kept;
    trial_check(&t, NULL);
    tw_stream_destroy(kept.devices[0], stream);
    trial_close(&t);
    fixture_close(&kept);
}

TEST(two_live_teams_are_independent, .processes = 3)
{
    fixture small = fixture_open((setup){.problem = PROBLEM});
    for (int round = 0; round < 2; round++) {
        fixture large = fixture_open((setup){.problem = PROBLEM " ranks=2"});
        trial first = trial_open(&small, FORWARD, 1), second = trial_open(&large, INVERSE, 2);
        assert_ok(trial_enqueue(&first, NULL));
        assert_ok(trial_enqueue(&second, NULL));
        trial_check(&first, NULL);
        trial_check(&second, NULL);
        trial_close(&second);
        trial_close(&first);
        fixture_close(&large);
    }
    check_both_ways(&small, NULL);
    fixture_close(&small);
}

TEST(a_plan_explains_itself_as_its_preview_does)
{
    fixture f = fixture_open((setup){.problem = PROBLEM " ranks=3"});
    const tw_fft_desc desc = describe_problem(PROBLEM, NULL);
    char *described = NULL, *previewed = NULL;
    assert_ok(tw_fft_describe(f.fft, &described));
    assert_ok(tw_fft_preview(&desc, 3, &previewed));
    assert_non_null(strstr(described, "scratch"));
    assert_string_equal(described, previewed);
    free(previewed);
    free(described);
    fixture_close(&f);
}

TEST(scratch_is_at_most_one_local_array, .on = ON_CPU | ON_CUDA)
{
    fixture alone = fixture_open((setup){.problem = "c2c f32 512x512x512"});
    assert_in_range(tw_fft_scratch_bytes(alone.fft), 0, 32 * TW_MIB);
    fixture_close(&alone);
    fixture split = fixture_open((setup){.problem = "c2c f32 512x512x512 ranks=4"});
    assert_in_range(tw_fft_scratch_bytes(split.fft), 256 * TW_MIB, (256 + 32) * TW_MIB);
    fixture_close(&split);
}
