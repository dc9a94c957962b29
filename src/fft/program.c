#include "fft/program.h"

#include <stdlib.h>

#include "fft/map.h"
#include "runtime/thread.h"

static bool same_factors(const tw_pass *a, const tw_pass *b)
{
    return a->map.factors == b->map.factors && a->map.length == b->map.length;
}

static tw_status add_stage(tw_program *program, const tw_pass *pass)
{
    tw_stage *stage = &program->stages[program->legs[4]];
    TW_TRY(program->target.engine->create(&program->target, pass, &stage->routine));
    program->legs[4]++;
    if (pass->map.factors != TW_FACTORS_NONE) {
        tw_stage *holder = program->stages;
        while (!same_factors(&holder->routine->pass, pass))
            holder++;
        stage->factors_at = &holder->factors;
        if (holder == stage)
            stage->factor_bytes =
                tw_map_factors_count(pass) * tw_complex_size(program->target.type);
    }
    program->scratch_bytes = tw_max(program->scratch_bytes, stage->routine->scratch_bytes);
    program->table_bytes += stage->routine->table_bytes + stage->factor_bytes;
    program->stateful |= stage->routine->stateful || tw_program_memory(program) > 0;
    return TW_OK;
}

tw_status tw_program_create(const tw_problem *problem, tw_device *device, int threads, int rank,
                            tw_program *program)
{
    const tw_engine *engine = tw_device_is_gpu(device) ? &tw_gpu_engine : &tw_cpu_engine;
    *program = (tw_program){.target = {engine, device, problem->type, threads}, .rank = rank};
    tw_pass_list *list = malloc(sizeof *list);
    tw_status status = list ? TW_OK : tw_fail_memory();
    for (ptrdiff_t inverse = 0; inverse < 2 && status == TW_OK; inverse++) {
        tw_plan_passes(problem, &program->target, rank, inverse, list);
        program->legs[2 * inverse] = program->legs[4];
        program->legs[2 * inverse + 1] = program->legs[4] + list->before_exchange;
        program->work_bytes = tw_max(program->work_bytes, list->work_bytes);
        for (int i = 0; i < list->count && status == TW_OK; i++)
            status = add_stage(program, &list->passes[i]);
    }
    free(list);
    return status;
}

void tw_program_destroy(tw_program *program)
{
    for (tw_stage *stage = program->stages; stage < program->stages + program->legs[4]; stage++) {
        tw_free(program->target.device, stage->factors);
        program->target.engine->destroy(stage->routine);
    }
}

static tw_status load_factors(const tw_target *target, tw_stage *stage)
{
    void *table;
    TW_TRY(tw_alloc(NULL, stage->factor_bytes, &table));
    tw_status status = tw_map_factors(&stage->routine->pass, target->type, table);
    if (status == TW_OK)
        status = tw_upload(target->device, table, stage->factor_bytes, &stage->factors);
    tw_free(NULL, table);
    return status;
}

static tw_status load_stage(void *context, int index)
{
    tw_program *program = context;
    tw_stage *stage = &program->stages[index];
    if (stage->factor_bytes > 0)
        TW_TRY(load_factors(&program->target, stage));
    return program->target.engine->load(stage->routine);
}

tw_status tw_program_load(tw_program *program)
{
    if (tw_device_is_gpu(program->target.device))
        return tw_run_jobs(program->legs[4], load_stage, program);
    for (int i = 0; i < program->legs[4]; i++)
        TW_TRY(load_stage(program, i));
    return TW_OK;
}

int64_t tw_program_footprint(const tw_program *program, const tw_problem *problem)
{
    const int64_t own = tw_program_memory(program) + program->table_bytes;
    if (!tw_problem_exchanges(problem))
        return own;
    const tw_exchange_shape shape = tw_problem_exchange(problem);
    return own + tw_exchange_window_bytes(&shape, program->rank) + tw_exchange_table_bytes(&shape);
}

static char *address(char *const buffers[TW_BUFFERS], const tw_place *place)
{
    return buffers[place->buffer] ? buffers[place->buffer] + place->offset : NULL;
}

tw_status tw_program_run(const tw_program *program, bool inverse, int leg,
                         char *const buffers[TW_BUFFERS], tw_stream stream, bool *after_peer)
{
    const int *bounds = &program->legs[2 * inverse + leg];
    for (int i = bounds[0]; i < bounds[1]; i++) {
        const tw_stage *stage = &program->stages[i];
        const tw_pass *pass = &stage->routine->pass;
        const tw_operands operands = {
            .src = address(buffers, &pass->step[0].src),
            .mid = pass->kind == TW_PASS_PLANES ? address(buffers, &pass->step[0].dst) : NULL,
            .dst = address(buffers, &pass->step[tw_pass_steps(pass) - 1].dst),
            .scratch = address(buffers, &(tw_place){TW_BUFFER_WORK, program->work_bytes, {0}}),
            .factors = stage->factors_at ? *stage->factors_at : NULL,
            .independent = i == bounds[0] && *after_peer,
        };
        TW_TRY(program->target.engine->run(stage->routine, &operands, stream));
        *after_peer = tw_program_memory(program) == 0;
    }
    return TW_OK;
}
