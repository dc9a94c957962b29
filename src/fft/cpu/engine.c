/* The CPU's engine: it decides what fits a tile and a cache, and turns a pass into sweeps. */
#include "fft/engine.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fft/cpu/routine.h"
#include "fft/map.h"
#include "runtime/cpu/cpu.h"

#define MAX_SCRATCH (24 * TW_MIB)
#define MAX_TILE TW_MIB            /* longer lines are split */
#define MAX_PLANE (4 * TW_MIB)     /* larger ones do not stay in a thread's share of the cache */
#define SMALL_PLANE (128 * TW_KIB) /* the second cache holds a copy besides */
#define BYTES_PER_THREAD (64 * TW_KIB) /* less is not worth waking a thread for */

enum {
    ALWAYS_FITS = 32,
    PLANES_PER_THREAD = 4, /* fewer leave threads idle, unless they divide evenly */
    SCRATCH_ALIGNMENT = 256
};

static tw_status find_kernels(tw_type type, const tw_cpu_kernels **kernels)
{
    static const tw_cpu_kernels *const table[TW_ISA_AVX512 + 1][2] = {
        [TW_ISA_BASELINE] = {[TW_F32] = &tw_cpu_baseline_f32, [TW_F64] = &tw_cpu_baseline_f64},
#ifdef __x86_64__
        [TW_ISA_AVX2] = {[TW_F32] = &tw_cpu_avx2_f32, [TW_F64] = &tw_cpu_avx2_f64},
        [TW_ISA_AVX512] = {[TW_F32] = &tw_cpu_avx512_f32, [TW_F64] = &tw_cpu_avx512_f64},
#endif
    };
    tw_isa isa;
    TW_TRY(tw_cpu_isa(&isa));
    *kernels = table[isa][type];
    return TW_OK;
}

static int64_t count_planes(const tw_pass *pass)
{
    return tw_step_lines(pass->step) / pass->step->count[0];
}

static int64_t data_bytes(const tw_target *target, const tw_step *step, int64_t lines)
{
    return lines * step->n * tw_complex_size(target->type);
}

static int useful_threads(const tw_target *target, const tw_step *step)
{
    const int64_t bytes = data_bytes(target, step, tw_step_lines(step));
    return (int)tw_max(1, tw_min(target->threads, bytes / BYTES_PER_THREAD));
}

static bool cpu_fits(const tw_target *target, const tw_step *step)
{
    const tw_cpu_kernels *kernels;
    if (step->n <= ALWAYS_FITS || find_kernels(target->type, &kernels) != TW_OK)
        return true; /* `create` reports a bad setting */
    if (data_bytes(target, step, kernels->lanes) > MAX_TILE)
        return false;
    /* Splitting fills idle lanes, but adds a pass, and for real data a map as well. */
    const int64_t lanes = kernels->lanes;
    const bool plain = step->src.view.form == step->dst.view.form;
    const int64_t least_to_split = (plain ? 2 : 4) * lanes * lanes;
    return 2 * tw_step_lines(step) > lanes || step->n < least_to_split || step->twist;
}

static bool cpu_fuses(const tw_target *target, const tw_pass *pass)
{
    const tw_cpu_kernels *kernels;
    if (find_kernels(target->type, &kernels) != TW_OK)
        return false;
    const tw_step *step = pass->step;
    const int64_t planes = count_planes(pass), threads = useful_threads(target, step);
    const bool fills_lanes = tw_min(step[0].count[0], step[1].count[0]) >= kernels->lanes;
    const bool fills_threads = planes % threads == 0 || planes >= PLANES_PER_THREAD * threads;
    const int64_t bytes = data_bytes(target, step, step->count[0]);
    return fills_lanes && fills_threads && bytes <= tw_min(MAX_PLANE, MAX_SCRATCH / 2 / threads);
}

/* One thread that transforms a large plane in place is better off without a copy to crowd the
 * cache. For several, writing the array twice measures slower. */
static bool wants_own_plane(const tw_cpu_routine *routine, const tw_step step[2])
{
    return routine->threads > 1 || !tw_cpu_is_in_place(&step[0]) || !tw_cpu_is_in_place(&step[1]) ||
           data_bytes(&routine->base.target, step, step->count[0]) <= SMALL_PLANE;
}

/* Moves the middle of a pass over planes into scratch, and returns its size. Its rows are an odd
 * number of cache lines apart, so a column spreads over all the cache's sets. */
static int64_t use_own_plane(tw_type type, tw_step step[2])
{
    /* The rows come first unless they end up real. */
    const int rows = step[1].src.view.form == TW_FORM_COMPLEX ? 0 : 1;
    tw_view *middle[2] = {&step[0].dst.view, &step[1].src.view};
    const int64_t per_line = TW_CPU_CACHE_LINE / tw_complex_size(type);
    const int64_t pitch = (tw_ceil_div(step[!rows].count[0], per_line) | 1) * per_line;
    step[0].dst.buffer = step[1].src.buffer = TW_BUFFER_NONE;
    *middle[rows] = (tw_view){.form = middle[rows]->form, .step = 1, .stride = {pitch}};
    *middle[!rows] = (tw_view){.form = TW_FORM_COMPLEX, .step = pitch, .stride = {1}};
    return step[rows].count[0] * pitch * tw_complex_size(type);
}

static void plan_sweeps(tw_cpu_routine *routine)
{
    const tw_pass *pass = &routine->base.pass;
    const tw_type type = routine->base.target.type;
    const bool planes = pass->kind == TW_PASS_PLANES;
    tw_step step[2] = {pass->step[0], pass->step[1]};
    if (planes && wants_own_plane(routine, step))
        routine->plane_bytes = tw_round_up(use_own_plane(type, step), SCRATCH_ALIGNMENT);
    routine->sweeps = tw_pass_steps(pass);
    for (int s = 0; s < routine->sweeps; s++) {
        tw_cpu_sweep *sweep = &routine->sweep[s];
        *sweep = (tw_cpu_sweep){.kernels = routine->kernels,
                                .type = type,
                                .step = step[s],
                                .inverse = pass->inverse,
                                .scale = s + 1 == routine->sweeps ? pass->scale : 1,
                                .role = !planes  ? TW_CPU_ALONE
                                        : s == 0 ? TW_CPU_STARTS_PLANE
                                                 : TW_CPU_ENDS_PLANE,
                                .threads = routine->threads};
        tw_cpu_sweep_plan(sweep);
        routine->work_bytes =
            tw_max(routine->work_bytes, tw_round_up(sweep->work_bytes, SCRATCH_ALIGNMENT));
        routine->base.table_bytes += tw_cpu_sweep_tables(sweep, NULL);
        if (step[s].dst.buffer == TW_BUFFER_PEERS)
            routine->peers_bytes = tw_round_up(tw_form_elements(step[s].dst.view.form, step[s].n) *
                                                   (int64_t)sizeof(tw_cpu_address),
                                               SCRATCH_ALIGNMENT);
    }
    routine->tasks = planes ? count_planes(pass) : routine->sweep->panels;
    const int64_t affordable = tw_max(1, MAX_SCRATCH / tw_cpu_thread_bytes(routine));
    routine->threads = (int)tw_min(routine->threads, tw_min(routine->tasks, affordable));
    routine->base.scratch_bytes = routine->threads * tw_cpu_thread_bytes(routine);
}

TW_PRINTF(2) static void describe(tw_cpu_routine *routine, const char *format, ...)
{
    char *method = routine->base.method;
    const size_t used = strlen(method);
    va_list args;
    va_start(args, format);
    vsnprintf(method + used, sizeof routine->base.method - used, format, args);
    va_end(args);
}

static void describe_method(tw_cpu_routine *routine)
{
    for (int s = 0; s < routine->sweeps; s++) {
        const tw_cpu_sweep *sweep = &routine->sweep[s];
        describe(routine, "%sradix %d", s ? "then " : "", sweep->stage[0].radix);
        for (int i = 1; i < sweep->stages && sweep->stage[i].radix > 1; i++)
            describe(routine, "x%d", sweep->stage[i].radix);
        describe(routine, " on %d lines at a time, ",
                 sweep->tile_bytes ? (int)tw_min(sweep->width, sweep->run) : sweep->kernels->lanes);
    }
    describe(routine, "%d lanes, %d thread%s", routine->kernels->lanes, routine->threads,
             routine->threads == 1 ? "" : "s");
}

static tw_status cpu_create(const tw_target *target, const tw_pass *pass, tw_routine **made)
{
    const tw_cpu_kernels *kernels;
    TW_TRY(find_kernels(target->type, &kernels));
    tw_cpu_routine *routine = calloc(1, sizeof *routine);
    if (!routine)
        return tw_fail_memory();
    routine->base = (tw_routine){.target = *target, .pass = *pass};
    routine->kernels = kernels;
    routine->threads = useful_threads(target, pass->step);
    if (pass->kind == TW_PASS_MAP)
        routine->tasks = tw_map_arguments(pass, &(tw_operands){0}).results;
    else
        plan_sweeps(routine);
    describe_method(routine);
    *made = &routine->base;
    return TW_OK;
}

static tw_status cpu_load(tw_routine *base)
{
    tw_cpu_routine *routine = (tw_cpu_routine *)base;
    if (base->table_bytes == 0)
        return TW_OK;
    char *table = routine->tables = aligned_alloc(TW_CPU_CACHE_LINE, (size_t)base->table_bytes);
    if (!table)
        return tw_fail_memory();
    for (int s = 0; s < routine->sweeps; s++)
        table += tw_cpu_sweep_tables(&routine->sweep[s], table);
    return TW_OK;
}

static void cpu_destroy(tw_routine *routine)
{
    free(((tw_cpu_routine *)routine)->tables);
    free(routine);
}

const tw_engine tw_cpu_engine = {
    .fits = cpu_fits,
    .fuses = cpu_fuses,
    .create = cpu_create,
    .load = cpu_load,
    .run = tw_cpu_routine_run,
    .destroy = cpu_destroy,
};
