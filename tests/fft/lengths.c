/* Every way in which a length can be factorised, in every position that an axis can have. */
#include <stdio.h>

#include "support/trial.h"

enum { MAX_RADIX = 32 };

/* Compiling dominates on a GPU, so one plan covers a radix in each of its three positions, and the
 * kinds and types take turns. */
TEST(every_radix, .on = ON_GPUS, .parts = MAX_RADIX / 3 + 1)
{
    char problem[64];
    snprintf(problem, sizeof problem, "%s %s %dx%dx%d", part % 3 == 2 ? "r2c" : "c2c",
             part % 2 ? "f32" : "f64", MAX_RADIX - part, 11 + part, 1 + part);
    check_fft((setup){.problem = problem});
}

static const char *const instruction_sets[] = {"baseline", "avx2", "avx512"};

/* A set that the processor lacks gives way to the widest that it has. */
TEST(every_short_length, .on = ON_CPU, .parts = TW_LENGTH(instruction_sets))
{
    static const char *const forms[] = {"c2c f32", "c2c f64", "r2c f32", "r2c f64"};
    static const char *const layouts[][2] = {
        {"", ""}, {"", " batch=19"}, {"", "x37"}, {"2x", "x5"}};
    test_setenv("TILEWAVE_CPU_ISA", instruction_sets[part]);
    for (int length = 1; length <= 2 * MAX_RADIX + 6; length++) {
        for (int i = 0; i < TW_LENGTH(forms) * TW_LENGTH(layouts); i++) {
            const char *const *around = layouts[i / TW_LENGTH(forms)];
            char problem[64];
            snprintf(problem, sizeof problem, "%s %s%d%s place=%s", forms[i % TW_LENGTH(forms)],
                     around[0], length, around[1], (length / 2 + i) % 2 ? "in" : "out");
            check_fft((setup){.problem = problem});
        }
    }
}

static const char *const long_axes[] = {
    /* Several stages. */
    "c2c f32 1024 batch=5",
    "c2c f64 1001x6 place=out",
    "r2c f32 3x2310",
    "r2c f64 5x1125 place=out",
    /* Primes, alone and as factors. */
    "c2c f32 37x41 place=out",
    "r2c f64 3x251",
    "c2c f64 509x3",
    "r2c f32 2x374x6",
    "c2c f32 1009 batch=3",
    "c2c f64 10007 place=out",
    "c2c f32 1517x2", /* 37 * 41 */
    /* Too long for one pass. */
    "c2c f32 65536",
    "c2c f64 30030 batch=2 place=out",
    "c2c f32 20000x3",
    "c2c f64 2x12288x2 ranks=2",
    "c2c f32 40009", /* a prime */
    /* Long and real: even, twice an odd number, odd, twice a prime, a prime. */
    "r2c f32 65536",
    "r2c f64 2x39366 place=out",
    "r2c f32 50625 batch=2",
    "r2c f64 20014 place=out",
    "r2c f32 2x20011 ranks=2",
};

TEST(long_and_prime_axes, .parts = TW_LENGTH(long_axes))
{
    for (int i = 0; i < (target == ON_CPU ? TW_LENGTH(instruction_sets) : 1); i++) {
        test_setenv("TILEWAVE_CPU_ISA", instruction_sets[i]);
        check_fft((setup){.problem = long_axes[part]});
    }
}

/* The emulator's device 1 has so little shared memory that these take the paths of large shapes. */
static const char *const cramped[] = {
    "c2c f32 4x64x64",        "r2c f64 3x48x100 place=out", "r2c f32 5x60x75",
    "c2c f64 128x96 batch=2", "c2c f64 2048 batch=2",       "r2c f32 4x4096 place=out",
    "c2c f32 1200x5 ranks=2", "r2c f64 6x40x64 ranks=3",    "c2c f64 3x521",
};

TEST(little_shared_memory, .on = ON_EMU, .parts = TW_LENGTH(cramped))
{
    check_fft((setup){.problem = cramped[part], .devices = "1"});
}

/* Planes that outgrow one block's shared memory, then a cluster's, then the second-level cache. */
static const char *const planes[] = {
    "c2c f32 3x128x128",
    "c2c f64 2x128x160 place=out",
    "r2c f32 2x200x256",
};

TEST(planes_of_several_blocks, .parts = TW_LENGTH(planes))
{
    check_fft((setup){.problem = planes[part]});
}

static const char *const large[] = {
    "c2c f32 20x256x256",
    "r2c f64 9x300x300",
    "r2c f32 7x384x420 place=out",
    "c2c f64 5x512x512",
    "r2c f32 6x640x768 ranks=2",
    "c2c f32 3x1024x1024 place=out",
    "c2c f64 2x1024x1024",
    "r2c f64 2x1080x1920",
    "c2c f32 768x32x64",
    "c2c f64 1024x16x64 ranks=4",
    "r2c f32 181x217x45 ranks=3",
    "c2c f32 32x32x32 batch=64",
    "c2c f32 4194304",
    "r2c f64 2097152 place=out",
    "c2c f32 8192x256",
    "r2c f32 100x10000",
};

TEST(large_shapes, .on = ON_CUDA, .parts = TW_LENGTH(large))
{
    check_fft((setup){.problem = large[part]});
}

static const char *const beyond_the_cache[] = {"c2c f32 2x512x512", "r2c f64 2x300x1000 place=out",
                                               "c2c f64 1048576", "r2c f32 96x80x100"};

TEST(shapes_beyond_the_cache, .on = ON_CPU, .parts = TW_LENGTH(beyond_the_cache))
{
    check_fft((setup){.problem = beyond_the_cache[part]});
}

TEST(any_number_of_threads, .on = ON_CPU)
{
    static const char *const problems[] = {"r2c f32 20x36x50", "c2c f64 2x96x128 place=out",
                                           "c2c f32 32768", "c2c f64 3 batch=2"};
    static const int threads[] = {1, 2, 3, 7};
    for (int i = 0; i < TW_LENGTH(problems) * TW_LENGTH(threads); i++) {
        char problem[64];
        snprintf(problem, sizeof problem, "%s threads=%d", problems[i / TW_LENGTH(threads)],
                 threads[i % TW_LENGTH(threads)]);
        check_fft((setup){.problem = problem});
    }
}

TEST(every_normalisation, .parts = TW_FFT_NORM_ORTHO + 1)
{
    check_fft((setup){.problem = "c2c f64 6x10 batch=3", .norm = (tw_fft_norm)part});
    check_fft((setup){.problem = "r2c f32 4x5x6 ranks=2", .norm = (tw_fft_norm)part});
}
