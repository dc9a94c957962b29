/* Transforms in the usual layouts and between users' boxes, and the boxes that are refused. */
#include <stdlib.h>
#include <string.h>

#include "support/trial.h"

static const setup layouts[] = {
    {.problem = "r2c f32 5x6x7 ranks=4 layout=pencil"},
    {.problem = "c2c f64 8x6x4 ranks=4 layout=pencil place=out", .devices = "03"},
    {.problem = "r2c f32 8x8x10 ranks=8 layout=brick"}, /* a border between two reals of a pair */
    {.problem = "r2c f64 8x8x12 ranks=8 layout=brick place=out", .route = TW_ROUTE_STAGED},
    {.problem = "c2c f32 8192 ranks=2"},                 /* folded */
    {.problem = "r2c f64 4100 ranks=3 place=out"},       /* into runs that end within rows */
    {.problem = "c2c f64 4757 ranks=2", .devices = "1"}, /* into columns of 67, a large prime */
    {.problem = "c2c f32 4096x8 ranks=2",
     .devices = "1"},                          /* columns that reach the peers in two passes */
    {.problem = "c2c f32 64 batch=4 ranks=2"}, /* each rank takes whole lines */
};

TEST(usual_layouts, .parts = TW_LENGTH(layouts))
{
    check_fft(layouts[part]);
}

TEST(usual_layouts_between_processes, .parts = 2, .processes = 4)
{
    tw_team *team = open_team("0", (tw_route)part);
    check_fft((setup){.problem = "r2c f32 5x6x7 layout=pencil", .team = team});
    check_fft((setup){.problem = "r2c f32 5x6x7 layout=brick", .team = team});
    tw_team_destroy(team);
}

static const struct {
    const char *problem;
    tw_box input[4], output[4];
    int64_t distances[2];
} given[] = {
    /* All planes on rank 0, and the spectrum on rank 1. */
    {"c2c f32 6x5x4 ranks=2", .input = {{.upper = {6, 5, 4}}},
     .output = {[1] = {.upper = {6, 5, 4}}}},
    /* Two lines, interleaved; and the batch innermost. */
    {"c2c f64 4096 batch=2",
     {{.upper = {4096}, .stride = {2}}},
     {{.upper = {4096}, .stride = {2}}},
     {1, 1}},
    {"c2c f64 4x4x4 batch=3 place=out",
     {{.upper = {4, 4, 4}, .stride = {48, 12, 3}}},
     {{.upper = {4, 4, 4}}},
     {1, 0}},
    {"r2c f64 4 batch=2 place=out",
     {{.upper = {4}, .stride = {2}}},
     {{.upper = {3}, .stride = {2}}},
     {1, 1}},
    /* One layer of ghost cells round real data. */
    {"r2c f32 6x16x32 place=out", .input = {{.upper = {6, 16, 32}, .stride = {612, 34, 1}}},
     .output = {{.upper = {6, 16, 17}}}},
    /* Transposed in place. */
    {"c2c f32 12x10", .input = {{.upper = {12, 10}}},
     .output = {{.upper = {12, 10}, .stride = {1, 12}}}},
    /* Long columns whose owners' rows differ in length. */
    {"c2c f64 4096x6 ranks=3",
     .input = {{.upper = {4096, 2}},
               {.lower = {0, 2}, .upper = {4096, 4}},
               {.lower = {0, 4}, .upper = {4096, 6}}},
     .output = {{.upper = {64, 6}},
                {.lower = {64, 0}, .upper = {4096, 2}},
                {.lower = {64, 2}, .upper = {4096, 6}}}},
    /* XY pencils to Z slabs, as in GROMACS. */
    {"r2c f32 8x10x6 ranks=4",
     .input = {{.upper = {4, 5, 6}},
               {.lower = {0, 5}, .upper = {4, 10, 6}},
               {.lower = {4, 0}, .upper = {8, 5, 6}},
               {.lower = {4, 5}, .upper = {8, 10, 6}}},
     .output = {{.upper = {8, 10, 1}},
                {.lower = {0, 0, 1}, .upper = {8, 10, 2}},
                {.lower = {0, 0, 2}, .upper = {8, 10, 3}},
                {.lower = {0, 0, 3}, .upper = {8, 10, 4}}}},
};

TEST(given_boxes, .parts = TW_LENGTH(given))
{
    for (int skewed = 0; skewed < 2; skewed++)
        check_fft((setup){given[part].problem, .skewed = skewed, .input = given[part].input,
                          .output = given[part].output, .input_distance = given[part].distances[0],
                          .output_distance = given[part].distances[1]});
}

TEST(pencils_and_bricks_are_the_even_splits, .on = ON_CPU)
{
    static const struct {
        const char *problem;
        int ranks, input[3], output[3];
    } expected[] = {
        {"c2c f32 8x9x10 ranks=6 layout=pencil", 6, {2, 3, 1}, {1, 2, 3}},
        {"c2c f32 8x9x10 ranks=8 layout=brick", 8, {2, 2, 2}, {2, 2, 2}},
        {"c2c f32 8x9x10 ranks=8", 8, {8, 1, 1}, {1, 8, 1}},
        {"c2c f32 8x9x10 ranks=9", 9, {3, 3, 1}, {1, 3, 3}},
        {"c2c f32 8x9x10 ranks=9 layout=slab", 9, {9, 1, 1}, {1, 9, 1}},
        {"c2c f32 8x1x10 ranks=8", 8, {8, 1, 1}, {1, 1, 8}},
    };
    for (int i = 0; i < TW_LENGTH(expected); i++) {
        fixture f = fixture_open((setup){.problem = expected[i].problem});
        for (int rank = 0; rank < expected[i].ranks; rank++) {
            const tw_fft_part own = tw_fft_part_of(f.fft, rank);
            tw_box box;
            assert_ok(
                tw_box_split(3, f.desc.shape, expected[i].input, expected[i].ranks, rank, &box));
            assert_memory_equal(&own.input, &box, sizeof box);
            assert_ok(
                tw_box_split(3, f.desc.shape, expected[i].output, expected[i].ranks, rank, &box));
            assert_memory_equal(&own.output, &box, sizeof box);
        }
        fixture_close(&f);
    }
}

TEST(a_bad_box_is_refused_on_every_rank, .processes = 2)
{
    static const tw_box halves[] = {{.upper = {2, 6}}, {.lower = {2, 0}, .upper = {4, 6}}};
    static const struct {
        tw_box box;
        int64_t distance;
        const char *words;
    } bad[] = {
        {{.lower = {3, 0}, .upper = {4, 6}},
         0,
         "output boxes leave a gap: no rank holds [2, 3) x [0, 6)"},
        {{.lower = {1, 0}, .upper = {4, 6}}, 0, "ranks 0 and 1 overlap in [1, 2) x [0, 6)"},
        {{.lower = {2, 0}, .upper = {INT64_MAX, 6}}, 0, "reaches outside"},
        {{.lower = {2, 0}, .upper = {4, 6}, .stride = {5, 1}},
         0,
         "rank 1, [2, 4) x [0, 6), has strides that alias"},
        {{.lower = {2, 0}, .upper = {4, 6}}, 11, "the strides are 6, 1 and the distance 11"},
        {{.lower = {2, 0}, .upper = {4, 6}}, -12, "not positive"},
        {{.lower = {2, 0}, .upper = {4, 6}}, INT64_MAX, "2^52 bytes"},
    };
    tw_team *team = open_team("0", TW_ROUTE_MAPPED);
    const int rank = tw_team_rank(team);
    tw_fft_desc desc = describe_problem("c2c f32 4x6 batch=2", team);
    tw_fft *fft;
    int64_t bytes;
    for (int i = 0; i < TW_LENGTH(bad); i++) {
        desc.output = rank ? &bad[i].box : halves;
        desc.output_distance = rank ? bad[i].distance : 0;
        assert_fails(tw_fft_create(&desc, &fft), TW_ERR_ARGUMENT, bad[i].words);
        assert_fails(tw_fft_scratch_needed(&desc, &bytes), TW_ERR_ARGUMENT, bad[i].words);
    }
    desc.output = rank ? NULL : halves;
    assert_fails(tw_fft_create(&desc, &fft), TW_ERR_ARGUMENT, "no boxes");
    desc.output_distance = 0;
    assert_fails(tw_fft_create(&desc, &fft), TW_ERR_MISMATCH, "given boxes");
    desc.output = NULL;
    desc.layout = rank ? TW_FFT_LAYOUT_BRICK : TW_FFT_LAYOUT_SLAB;
    assert_fails(tw_fft_create(&desc, &fft), TW_ERR_MISMATCH, "in bricks");
    tw_team_destroy(team);
}

TEST(ranks_may_not_share_buffers)
{
    fixture f = fixture_open((setup){.problem = "c2c f32 8x8 ranks=2 place=out"});
    trial t = trial_open(&f, FORWARD, 0);
    assert_fails(tw_fft_forward_all(f.fft, t.from, (void *[]){t.to[0], t.from[0]}, NULL),
                 TW_ERR_ARGUMENT, "overlap");
    assert_fails(tw_fft_forward_all(f.fft, t.from, (void *[]){t.to[0], t.to[0]}, NULL),
                 TW_ERR_ARGUMENT, "same destination");
    trial_close(&t);
    fixture_close(&f);
}
