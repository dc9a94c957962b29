/* The CPU's engine: it turns a pass into sweeps and shares their work among threads. */
#include "fft/engine.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/size.h"
#include "fft/cpu/sweep.h"
#include "fft/map.h"
#include "runtime/cpu/cpu.h"

enum { MAX_LENGTH = 4096, ALIGNMENT = 256, POINTS_PER_THREAD = 8192 };

typedef struct {
    tw_routine base;
    tw_cpu_sweep sweep;
    int threads;
    int64_t tasks, thread_bytes;
    char *tables;
} cpu_routine;

typedef struct {
    const cpu_routine *routine;
    tw_operands operands;
} cpu_run;

static tw_status find_kernels(tw_type type, const tw_cpu_kernels **kernels)
{
    static const tw_cpu_kernels *const table[][2] = {
        [TW_ISA_BASELINE] = {&tw_cpu_baseline_f64, &tw_cpu_baseline_f32},
#ifdef __x86_64__
        [TW_ISA_AVX2] = {&tw_cpu_avx2_f64, &tw_cpu_avx2_f32},
        [TW_ISA_AVX512] = {&tw_cpu_avx512_f64, &tw_cpu_avx512_f32},
#endif
    };
    tw_isa isa;
    TW_TRY(tw_cpu_isa(&isa));
    *kernels = table[isa][type == TW_F32];
    return TW_OK;
}

static bool cpu_fits(const tw_target *target, const tw_step *step)
{
    (void)target;
    return step->n <= MAX_LENGTH;
}

static bool cpu_fuses(const tw_target *target, const tw_pass *pass)
{
    (void)target;
    (void)pass;
    return false;
}

static tw_status cpu_create(const tw_target *target, const tw_pass *pass, tw_routine **made)
{
    const tw_cpu_kernels *kernels;
    TW_TRY(find_kernels(target->type, &kernels));
    cpu_routine *routine = calloc(1, sizeof *routine);
    if (!routine)
        return tw_fail_memory();
    routine->base = (tw_routine){.target = *target, .pass = *pass};
    const tw_step *step = pass->step;
    routine->threads =
        (int)tw_max(1, tw_min(target->threads, tw_step_lines(step) * step->n / POINTS_PER_THREAD));
    if (pass->kind != TW_PASS_MAP) {
        routine->sweep = (tw_cpu_sweep){.kernels = kernels,
                                        .type = target->type,
                                        .step = *step,
                                        .inverse = pass->inverse,
                                        .scale = pass->scale};
        tw_cpu_sweep_plan(&routine->sweep);
        routine->thread_bytes = tw_round_up(routine->sweep.work_bytes, ALIGNMENT);
        routine->base.scratch_bytes = routine->threads * routine->thread_bytes;
        routine->base.table_bytes = tw_cpu_sweep_tables(&routine->sweep, NULL);
    }
    snprintf(routine->base.method, sizeof routine->base.method, "%d lanes", kernels->lanes);
    *made = &routine->base;
    return TW_OK;
}

static tw_status cpu_load(tw_routine *base)
{
    cpu_routine *routine = (cpu_routine *)base;
    if (base->table_bytes == 0)
        return TW_OK;
    routine->tables = malloc((size_t)base->table_bytes);
    if (!routine->tables)
        return tw_fail_memory();
    tw_cpu_sweep_tables(&routine->sweep, routine->tables);
    return TW_OK;
}

static void run_share(const cpu_run *run, int thread)
{
    const cpu_routine *routine = run->routine;
    const tw_pass *pass = &routine->base.pass;
    const int threads = routine->threads;
    if (pass->kind == TW_PASS_MAP) {
        const tw_map_args map = tw_map_arguments(pass, &run->operands);
        (routine->base.target.type == TW_F32 ? tw_cpu_map_f32 : tw_cpu_map_f64)(
            &map, map.results * thread / threads, map.results * (thread + 1) / threads);
        return;
    }
    const bool peers = pass->step[0].dst.buffer == TW_BUFFER_PEERS;
    const tw_cpu_buffers buffers = {(tw_cpu_address)run->operands.src,
                                    peers ? 0 : (tw_cpu_address)run->operands.dst,
                                    peers ? run->operands.dst : NULL,
                                    (char *)run->operands.scratch + thread * routine->thread_bytes};
    const int64_t panels = routine->sweep.panels;
    tw_cpu_sweep_run(&routine->sweep, &buffers, panels * thread / threads,
                     panels * (thread + 1) / threads);
}

static void run_task(const void *args)
{
    const cpu_run *run = args;
    const int threads = run->routine->threads;
#ifdef _OPENMP
#pragma omp parallel for num_threads(threads) if (threads > 1)
#endif
    for (int thread = 0; thread < threads; thread++)
        run_share(run, thread);
}

static tw_status cpu_enqueue(const tw_routine *routine, const tw_operands *operands,
                             tw_stream stream)
{
    const cpu_run run = {(const cpu_routine *)routine, *operands};
    tw_cpu_enqueue(stream, run_task, &run, sizeof run);
    return TW_OK;
}

static void cpu_destroy(tw_routine *routine)
{
    free(((cpu_routine *)routine)->tables);
    free(routine);
}

const tw_engine tw_cpu_engine = {cpu_fits, cpu_fuses,   cpu_create,
                                 cpu_load, cpu_enqueue, cpu_destroy};
