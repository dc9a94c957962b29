/* Bad input gets a prompt error that names the cause, on every rank, and leaks nothing. */
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "support/trial.h"

#define PROBLEM "r2c f32 12x10x18"

#define HUGE_LENGTH ((int64_t)1 << 32)

static const struct {
    tw_fft_desc desc;
    const char *words;
} bad_descriptions[] = {
    {{.ndim = 0}, "ndim"},
    {{.ndim = 4, .shape = {2, 2, 2}}, "ndim"},
    {{.ndim = 1, .shape = {0}}, "length"},
    {{.ndim = 3, .shape = {4, -4, 4}}, "length"},
    {{.ndim = 1, .shape = {4}, .batch = -1}, "batch"},
    {{.ndim = 1, .shape = {4}, .threads = -1}, "threads"},
    {{.ndim = 1, .shape = {4}, .type = (tw_type)9}, "type"},
    {{.ndim = 1, .shape = {4}, .kind = (tw_fft_kind)9}, "kind"},
    {{.ndim = 1, .shape = {4}, .norm = (tw_fft_norm)9}, "norm"},
    {{.ndim = 1, .shape = {INT64_MAX}}, "points"},
    {{.ndim = 2, .shape = {HUGE_LENGTH, HUGE_LENGTH}}, "points"}, /* the product wraps to 0 */
    {{.ndim = 1, .shape = {HUGE_LENGTH}, .batch = HUGE_LENGTH}, "points"},
};

TEST(a_bad_description_is_refused)
{
    tw_fft *fft = NULL;
    char *text = NULL;
    for (int i = 0; i < TW_LENGTH(bad_descriptions); i++) {
        tw_fft_desc desc = bad_descriptions[i].desc;
        desc.device = test_device(0);
        assert_fails(tw_fft_create(&desc, &fft), TW_ERR_ARGUMENT, bad_descriptions[i].words);
        assert_fails(tw_fft_preview(&desc, 2, &text), TW_ERR_ARGUMENT, bad_descriptions[i].words);
    }
    const tw_fft_desc good = describe_problem(PROBLEM, NULL);
    assert_fails(tw_fft_create(NULL, &fft), TW_ERR_ARGUMENT, "NULL");
    assert_fails(tw_fft_create(&good, NULL), TW_ERR_ARGUMENT, "NULL");
    assert_fails(tw_fft_forward(NULL, &fft, &fft, NULL), TW_ERR_ARGUMENT, "NULL");
    assert_fails(tw_fft_preview(&good, 0, &text), TW_ERR_ARGUMENT, "rank");
    assert_null(fft);
    assert_null(text);
}

/* Memory that the device cannot use: the host's for a GPU, and for the CPU a mapping without
 * access, which is how a GPU's memory looks to it. */
static void *foreign_memory(void)
{
    const int access = target == ON_CPU ? PROT_NONE : PROT_READ | PROT_WRITE;
    return mmap(NULL, TW_MIB, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

TEST(a_bad_buffer_is_refused_and_the_plan_goes_on)
{
    fixture f = fixture_open((setup){.problem = PROBLEM " place=out"});
    trial t = trial_open(&f, FORWARD, 0);
    char *from = t.from[0], *to = t.to[0], *foreign = foreign_memory();
    const int misalignment = target == ON_CPU ? 1 : sizeof(float);
    assert_fails(tw_fft_forward(f.fft, NULL, to, NULL), TW_ERR_ARGUMENT, "NULL");
    assert_fails(tw_fft_inverse(f.fft, to, NULL, NULL), TW_ERR_ARGUMENT, "NULL");
    assert_fails(tw_fft_forward(f.fft, from, to + misalignment, NULL), TW_ERR_ARGUMENT, "align");
    assert_fails(tw_fft_forward(f.fft, to, to, NULL), TW_ERR_ARGUMENT, "overlap");
    assert_fails(tw_fft_forward(f.fft, to + 64, to, NULL), TW_ERR_ARGUMENT, "overlap");
    assert_fails(tw_fft_forward(f.fft, foreign, to, NULL), TW_ERR_ARGUMENT, "memory");
    assert_fails(tw_fft_forward(f.fft, from, foreign, NULL), TW_ERR_ARGUMENT, "memory");
    assert_ok(trial_enqueue(&t, NULL));
    trial_check(&t, NULL);
    munmap(foreign, TW_MIB);
    trial_close(&t);
    fixture_close(&f);
}

TEST(the_buffers_must_suit_the_plan)
{
    fixture f = fixture_open((setup){.problem = PROBLEM " ranks=3"});
    trial t = trial_open(&f, FORWARD, 0), other = trial_open(&f, FORWARD, 1);
    assert_fails(tw_fft_forward_all(f.fft, t.from, other.to, NULL), TW_ERR_ARGUMENT, "in place");
    assert_fails(tw_fft_forward_all(f.fft, NULL, t.to, NULL), TW_ERR_ARGUMENT, "NULL");
    assert_fails(tw_fft_forward(f.fft, t.from[0], t.to[0], NULL), TW_ERR_ARGUMENT, "_all");
    assert_ok(trial_enqueue(&t, NULL));
    trial_check(&t, NULL);
    trial_close(&other);
    trial_close(&t);
    fixture_close(&f);
}

TEST(another_gpus_memory_is_refused, .on = ON_EMU)
{
    fixture f = fixture_open((setup){.problem = PROBLEM " ranks=3", .devices = "030"});
    trial t = trial_open(&f, FORWARD, 0);
    void *swapped[] = {t.from[1], t.from[0], t.from[2]};
    assert_fails(tw_fft_forward_all(f.fft, swapped, swapped, NULL), TW_ERR_ARGUMENT, "memory");
    trial_close(&t);
    fixture_close(&f);
}

TEST(a_bad_buffer_is_reported_on_every_rank, .parts = 2, .processes = 3)
{
    const char *words = part ? "memory" : "NULL";
    fixture f = fixture_open((setup){.problem = PROBLEM});
    trial t = trial_open(&f, FORWARD, 0);
    /* The others may learn of it as early as the end of this barrier, or only once they wait. */
    tw_team_agree(f.desc.team, TW_OK, NULL);
    if (f.first_rank == 1) {
        void *bad = part ? foreign_memory() : NULL;
        assert_fails(tw_fft_forward(f.fft, bad, bad, NULL), TW_ERR_ARGUMENT, words);
    } else {
        trial_enqueue(&t, NULL);
    }
    assert_fails(tw_stream_sync(f.devices[0], NULL), TW_ERR_PEER, words);
    assert_fails(tw_team_status(f.desc.team), TW_ERR_PEER, "rank 1");
    assert_fails(trial_enqueue(&t, NULL), TW_ERR_PEER, words);
    trial_close(&t);
    fixture_close(&f);
}

TEST(ranks_that_disagree_are_told_so, .processes = 3)
{
    static const char *const dissent[] = {
        "r2c f32 12x10x16", "r2c f32 10x12x18", "r2c f32 12x10",     "r2c f64 12x10x18",
        "c2c f32 12x10x18", PROBLEM " batch=2", PROBLEM " place=out"};
    tw_team *team = open_team("0", TW_ROUTE_MAPPED);
    const bool dissenter = tw_team_rank(team) == 2;
    tw_fft_desc desc;
    tw_fft *fft = NULL;
    for (int i = 0; i < TW_LENGTH(dissent); i++) {
        desc = describe_problem(dissenter ? dissent[i] : PROBLEM, team);
        assert_fails(tw_fft_create(&desc, &fft), TW_ERR_MISMATCH, "disagree");
    }
    desc = describe_problem(PROBLEM, team);
    desc.norm = dissenter ? TW_FFT_NORM_ORTHO : TW_FFT_NORM_NONE;
    assert_fails(tw_fft_create(&desc, &fft), TW_ERR_MISMATCH, "disagree");
    desc.shape[0] = dissenter ? 0 : 12;
    assert_fails(tw_fft_create(&desc, &fft), TW_ERR_ARGUMENT, "length");
    assert_null(fft);
    check_fft((setup){dissenter ? PROBLEM " threads=2" : PROBLEM " threads=1", .team = team});
    tw_team_destroy(team);
}

/* Its windows would take terabytes. */
static void run_out_of_memory(tw_team *team)
{
    tw_fft_desc desc = describe_problem("r2c f32 12x10x18 batch=4000000000", team);
    tw_fft *fft;
    assert_fails(tw_fft_create(&desc, &fft), TW_ERR_MEMORY, "memory");
}

static void use_a_team(const char *problem, const char *devices, tw_route route)
{
    tw_team *team = open_team(devices, route);
    run_out_of_memory(team);
    check_fft((setup){problem, devices, .team = team});
    tw_team_destroy(team);
}

static int open_descriptors(void)
{
    glob_t found;
    assert_int_equal(glob("/proc/self/fd/*", GLOB_NOSORT, NULL, &found), 0);
    const int count = (int)found.gl_pathc;
    globfree(&found);
    return count;
}

static int shared_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    int count = 0;
    for (char line[512]; fgets(line, sizeof line, maps);)
        count += strstr(line, "/memfd:") != NULL;
    fclose(maps);
    return count;
}

/* The first round lets the drivers open what they keep for good. */
static void check_for_leaks(const char *problem, const char *devices, tw_route route)
{
    use_a_team(problem, devices, route);
    const int descriptors = open_descriptors(), mappings = shared_mappings();
    use_a_team(problem, devices, route);
    assert_int_equal(open_descriptors(), descriptors);
    assert_int_equal(shared_mappings(), mappings);
}

TEST(a_small_plan_follows_one_too_large_and_nothing_leaks, .parts = 2)
{
    check_for_leaks(PROBLEM " ranks=3", "202", (tw_route)part);
}

TEST(the_same_holds_between_processes, .parts = 2, .processes = 3)
{
    check_for_leaks(PROBLEM, "0", (tw_route)part);
}

/* Each window is a quarter of the machine's memory. */
TEST(the_scratch_of_all_ranks_must_fit_together, .on = ON_CPU, .parts = 2, .processes = 2)
{
    tw_team *team = open_team("00000000", (tw_route)part);
    const int64_t planes = 4 * tw_device_describe(NULL).memory / (16 * TW_MIB);
    const tw_fft_desc desc = {.team = team,
                              .type = TW_F64,
                              .ndim = 2,
                              .shape = {1024, 1024},
                              .batch = planes,
                              .in_place = true};
    tw_fft *fft;
    assert_fails(tw_fft_create(&desc, &fft), TW_ERR_MEMORY, "out of host memory");
    tw_team_destroy(team);
}
