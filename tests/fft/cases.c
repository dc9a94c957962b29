/* Inputs that have broken other FFT libraries. Each stands for a kind of fault. */
#include <stdlib.h>
#include <string.h>

#include "support/gate.h"
#include "support/trial.h"

static const char *const awkward_splits[] = {
    "c2c f32 2x2x16384 ranks=2",                   /* one long axis */
    "c2c f64 98x1 place=out ranks=2",              /* an axis of length 1 */
    "r2c f64 4x1",                                 /* a real axis of length 1 */
    "r2c f64 4x1 place=out ranks=3",               /* and split */
    "c2c f32 1x5x4 ranks=2",                       /* all planes on rank 0 */
    "c2c f64 8x8x1 ranks=4",                       /* nothing to do along Z */
    "c2c f32 3x3x3 place=out ranks=8 layout=slab", /* more ranks than planes */
    "c2c f64 5x7x4 place=out ranks=3",             /* uneven slabs on both sides */
    "c2c f64 4096 batch=2",                        /* a batch of long lines */
    "r2c f32 2x4 place=out",                       /* the inverse must keep its 2x3 input */
    "c2c f32 12 place=out ranks=3",                /* a short line is gathered */
    "r2c f32 1x1x1 place=out ranks=2",             /* nothing to do at all */
};

TEST(awkward_shapes, .parts = TW_LENGTH(awkward_splits))
{
    check_fft((setup){.problem = awkward_splits[part]});
}

static void check_known_result(const char *problem, direction d, const exact *source,
                               size_t source_bytes, const whole_array *expected)
{
    fixture f = fixture_open((setup){.problem = problem, .norm = TW_FFT_NORM_NONE});
    trial t = trial_open(&f, d, 0);
    memset(t.source.points, 0, (size_t)oracle_points(&t.source) * sizeof(exact));
    memcpy(t.source.points, source, source_bytes);
    trial_load(&t);
    assert_ok(trial_enqueue(&t, NULL));
    trial_expect(&t, NULL, expected);
    trial_close(&t);
    fixture_close(&f);
}

TEST(short_real_lines_have_their_known_spectra)
{
    const exact lines[] = {{2, 0}, {3, 0}, {-1, 0}, {4, 0}, {7, 0}, {-21, 0}, {11, 0}, {1, 0}};
    exact spectra[] = {{8, 0}, {3, 1}, {-6, 0}, {-2, 0}, {-4, 22}, {38, 0}};
    check_known_result("r2c f64 4 batch=2 place=out", FORWARD, lines, sizeof lines,
                       &(whole_array){2, {3, 1, 1}, spectra});
}

TEST(the_imaginary_part_of_the_mean_is_ignored)
{
    enum { LENGTH = 8192 };
    const whole_array ones = {1, {LENGTH, 1, 1}, host_array(LENGTH, sizeof(exact))};
    for (int i = 0; i < LENGTH; i++)
        ones.points[i].re = 1;
    check_known_result("r2c f32 8192 place=out", INVERSE, &(exact){1, 100}, sizeof(exact), &ones);
    free(ones.points);
}

TEST(large_primes_are_right_on_every_run, .parts = 2)
{
    fixture f = fixture_open((setup){.problem = part ? "c2c f64 4099" : "c2c f32 524"});
    for (int run = 0; run < 3; run++)
        check_both_ways(&f, NULL);
    fixture_close(&f);
}

TEST(a_copy_follows_a_run_on_a_busy_stream)
{
    enum { POINTS = 16 * 12 * 10, BYTES = POINTS * sizeof(double[2]) };
    fixture f = fixture_open((setup){.problem = "c2c f64 16x12x10 place=out"});
    trial t = trial_open(&f, FORWARD, 0);
    char *early = host_array(BYTES, 1), *late = host_array(BYTES, 1);
    gate g;
    gate_create(&g, f.devices[0]);
    gate_shut(&g);
    assert_ok(trial_enqueue(&t, g.stream));
    gate_open(&g);
    assert_ok(tw_copy(f.devices[0], early, t.to[0], BYTES, g.stream));
    trial_check(&t, g.stream);
    assert_ok(tw_copy(f.devices[0], late, t.to[0], BYTES, g.stream));
    assert_ok(tw_stream_sync(f.devices[0], g.stream));
    assert_memory_equal(early, late, BYTES);
    gate_destroy(&g);
    free(late);
    free(early);
    trial_close(&t);
    fixture_close(&f);
}

TEST(sizes_beyond_32_bits_are_reported_whole)
{
    const tw_fft_desc desc = describe_problem("c2c f64 2048x1024x1024", NULL);
    char *text = NULL;
    assert_ok(tw_fft_preview(&desc, 1, &text));
    assert_non_null(strstr(text, "32 GiB"));
    free(text);
}
