/* NVRTC compiles the kernels that the planner chooses for each generation of GPU. It needs none. */
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "fft/gpu/config.h"
#include "fft/program.h"
#include "runtime/cuda/nvrtc.h"
#include "support/test.h"

enum { NEWEST_NVRTC = 13 };

/* T4, A100, H100, B200 and RTX 5090. */
static const tw_gpu_limits gpus[] = {
    {75, 40, 1024, 64 * TW_KIB, 64 * TW_KIB, 4 * TW_MIB},
    {80, 108, 2048, 163 * TW_KIB, 164 * TW_KIB, 40 * TW_MIB},
    {90, 132, 2048, 227 * TW_KIB, 228 * TW_KIB, 50 * TW_MIB},
    {100, 148, 2048, 227 * TW_KIB, 228 * TW_KIB, 126 * TW_MIB},
    {120, 170, 1536, 99 * TW_KIB, 100 * TW_KIB, 96 * TW_MIB},
};

/* Between them: every kernel, both types and every form, a twist, a ring and stores to peers. */
static const struct {
    tw_fft_desc desc;
    int ranks;
} problems[] = {
    {{.type = TW_F32, .kind = TW_FFT_REAL, .ndim = 3, .shape = {1024, 256, 384}, .in_place = true},
     2},
    {{.type = TW_F64, .kind = TW_FFT_REAL, .ndim = 2, .shape = {280, 150}, .batch = 512}, 1},
    {{.type = TW_F64, .kind = TW_FFT_REAL, .ndim = 2, .shape = {26, 33}, .batch = 1000}, 1},
    {{.type = TW_F32, .ndim = 1, .shape = {32771}}, 1},
    {{.type = TW_F32,
      .kind = TW_FFT_REAL,
      .ndim = 1,
      .shape = {64},
      .input = &(tw_box){.upper = {64}}},
     1},
};

/* Returns the kernel's bit. */
static unsigned compile(const tw_gpu_routine *routine, const tw_gpu_limits *gpu)
{
    char *source;
    void *binary;
    size_t size;
    assert_true(routine->config.grid.shared_bytes <= gpu->shared_per_block);
    assert_true(routine->config.grid.threads * routine->config.choice.occupancy <=
                gpu->max_threads);
    assert_ok(
        tw_gpu_source(routine->base.target.type, &routine->base.pass, &routine->config, &source));
    assert_ok(tw_nvrtc_compile(source, gpu->arch, &binary, &size));
    const char *entry = tw_gpu_entry(routine->config.choice.kernel);
    assert_non_null(memmem(binary, size, entry, strlen(entry)));
    if (memcmp(binary, ELFMAG, SELFMAG) != 0)
        test_skip("this NVRTC is older than the architecture");
    free(binary);
    free(source);
    return 1u << routine->config.choice.kernel;
}

TEST(every_kernel_compiles, .parts = TW_LENGTH(gpus))
{
    if (tw_nvrtc_load(NEWEST_NVRTC) != TW_OK)
        test_skip(tw_last_error());
    tw_device device = {.gpu = gpus[part]};
    tw_program *program = host_array(1, sizeof *program);
    unsigned compiled = 0;
    for (int i = 0; i < TW_LENGTH(problems); i++) {
        tw_problem problem;
        tw_itinerary itinerary;
        assert_ok(tw_problem_create(&problems[i].desc, NULL, problems[i].ranks, &problem));
        assert_ok(tw_itinerary_create(&problem, &itinerary));
        assert_ok(tw_program_create(&itinerary, &device, 1, 0, program));
        /* A complex inverse has the forward kernels but for a sign. */
        for (int stage = 0;
             stage < (problem.real ? program->stage_count : program->legs[1]->plan.first); stage++)
            compiled |= compile((tw_gpu_routine *)program->stages[stage].routine, &gpus[part]);
        tw_program_destroy(program);
        tw_itinerary_destroy(&itinerary);
        tw_problem_destroy(&problem);
    }
    free(program);
    assert_int_equal(compiled, 1u << TW_GPU_MAP | 1u << TW_GPU_LINES | 1u << TW_GPU_RESIDENT |
                                   1u << TW_GPU_RELAY);
}
