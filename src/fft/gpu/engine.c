/* The GPU's engine: one kernel launch for each pass. */
#include <stdlib.h>

#include "fft/gpu/config.h"
#include "fft/map.h"
#include "runtime/kernel.h"

static int64_t roots_bytes(const tw_gpu_routine *routine)
{
    return routine->config.roots * tw_complex_size(routine->base.target.type);
}

static tw_status gpu_create(const tw_target *target, const tw_pass *pass, tw_routine **result)
{
    const tw_gpu_choice choice = tw_gpu_choose(target, pass);
    const tw_gpu_config config = tw_gpu_lay_out(target, pass, &choice);
    if (config.grid.blocks > INT32_MAX)
        return tw_fail(TW_ERR_MEMORY, "the array is too large for one GPU's memory");
    tw_gpu_routine *routine = malloc(sizeof *routine);
    if (!routine)
        return tw_fail_memory();
    *routine = (tw_gpu_routine){.base = {.target = *target, .pass = *pass}, .config = config};
    tw_routine *base = &routine->base;
    base->scratch_bytes = config.ring_planes * config.ring_pitch * tw_complex_size(target->type);
    base->table_bytes = roots_bytes(routine) + config.counters * (int64_t)sizeof(unsigned);
    base->stateful = config.counters > 0;
    tw_gpu_method(target->type, &config, base->method, sizeof base->method);
    *result = base;
    return TW_OK;
}

static tw_status load_tables(tw_gpu_routine *routine)
{
    const tw_routine *base = &routine->base;
    if (base->table_bytes == 0)
        return TW_OK;
    void *tables = calloc(1, (size_t)base->table_bytes);
    if (!tables)
        return tw_fail_memory();
    tw_gpu_roots(base->target.type, &base->pass, &routine->config, tables);
    const tw_status status =
        tw_upload(base->target.device, tables, base->table_bytes, &routine->tables);
    free(tables);
    return status;
}

static tw_status gpu_load(tw_routine *base)
{
    tw_gpu_routine *routine = (tw_gpu_routine *)base;
    TW_TRY(load_tables(routine));
    char *source;
    TW_TRY(tw_gpu_source(base->target.type, &base->pass, &routine->config, &source));
    const tw_status status = tw_kernel_get(
        base->target.device, source, tw_gpu_entry(routine->config.choice.kernel), &routine->kernel);
    free(source);
    return status;
}

static tw_status gpu_run(const tw_routine *base, const tw_operands *operands, tw_stream stream)
{
    const tw_gpu_routine *routine = (const tw_gpu_routine *)base;
    const tw_gpu_config *config = &routine->config;
    if (config->choice.kernel == TW_GPU_MAP) {
        const tw_map_args args = tw_map_arguments(&base->pass, operands);
        return tw_kernel_launch(routine->kernel, &config->grid, &args, sizeof args, stream);
    }
    const tw_tile_args args = {
        .src = operands->src,
        .mid = config->choice.ring ? operands->scratch : operands->mid,
        .dst = operands->dst,
        .roots = routine->tables,
        .tickets = base->stateful ? (void *)((char *)routine->tables + roots_bytes(routine)) : NULL,
        .scale = base->pass.scale,
        .twist_first = base->pass.step[0].twist_first,
        .independent = operands->independent,
        .sections = (unsigned)config->choice.sections,
        .run = (unsigned)config->choice.run,
        .planes = (unsigned)config->planes,
        .first_kept = (unsigned)tw_max(config->planes - config->choice.kept, 0),
        .lead = (unsigned)config->lead,
        .ring_planes = (unsigned)config->ring_planes,
    };
    tw_grid grid = config->grid;
    grid.early |= operands->independent;
    return tw_kernel_launch(routine->kernel, &grid, &args, sizeof args, stream);
}

static void gpu_destroy(tw_routine *base)
{
    tw_gpu_routine *routine = (tw_gpu_routine *)base;
    tw_kernel_release(routine->kernel);
    tw_free(base->target.device, routine->tables);
    free(routine);
}

const tw_engine tw_gpu_engine = {.fits = tw_gpu_fits,
                                 .fuses = tw_gpu_fuses,
                                 .create = gpu_create,
                                 .load = gpu_load,
                                 .run = gpu_run,
                                 .destroy = gpu_destroy};
