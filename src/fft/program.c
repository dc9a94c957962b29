#include "fft/program.h"

#include <stdlib.h>

#include "fft/map.h"

static bool same_factors(const tw_pass *a, const tw_pass *b)
{
    return a->map.factors == b->map.factors && a->map.length == b->map.length;
}

static tw_status add_stage(tw_program *program, const tw_pass *pass, const tw_exchange *next)
{
    tw_stage *stage = &program->stages[program->stage_count];
    TW_TRY(program->target.engine->create(&program->target, pass, &stage->routine));
    program->stage_count++;
    if (pass->map.factors != TW_FACTORS_NONE) {
        tw_stage *holder = program->stages;
        while (!same_factors(&holder->routine->pass, pass))
            holder++;
        stage->factors_at = &holder->factors;
        if (holder == stage)
            stage->factor_bytes =
                tw_map_factors_count(pass) * tw_complex_size(program->target.type);
    }
    if (tw_last_step(pass)->dst.buffer == TW_BUFFER_PEERS)
        stage->exchange = next;
    program->scratch_bytes = tw_max(program->scratch_bytes, stage->routine->scratch_bytes);
    program->table_bytes += stage->routine->table_bytes + stage->factor_bytes +
                            tw_stage_peers(stage) * (int64_t)sizeof(char *);
    program->stateful |= stage->routine->stateful || tw_program_memory(program) > 0;
    return TW_OK;
}

static tw_status add_direction(tw_program *program, bool inverse, tw_pass_list *list)
{
    const tw_journey *journey = &program->itinerary->journeys[inverse];
    tw_plan_passes(program->itinerary, &program->target, program->rank, inverse, list);
    program->work_bytes = tw_max(program->work_bytes, list->work_bytes);
    for (int stop = 0; stop < journey->count; stop++) {
        tw_leg *leg = &program->legs[inverse][stop].plan;
        *leg = (tw_leg){.first = program->stage_count, .left = list->legs[stop].left};
        for (int i = list->legs[stop].first; i < list->legs[stop].end; i++)
            TW_TRY(add_stage(program, &list->passes[i], journey->exchanges + stop));
        leg->end = program->stage_count;
    }
    return TW_OK;
}

tw_status tw_program_create(const tw_itinerary *itinerary, tw_device *device, int threads, int rank,
                            tw_program *program)
{
    const tw_engine *engine = tw_device_is_gpu(device) ? &tw_gpu_engine : &tw_cpu_engine;
    *program = (tw_program){.itinerary = itinerary,
                            .target = {engine, device, itinerary->problem->type, threads},
                            .rank = rank};
    tw_pass_list *list = malloc(sizeof *list);
    tw_status status = list ? TW_OK : tw_fail_memory();
    for (int inverse = 0; inverse < 2 && status == TW_OK; inverse++)
        status = add_direction(program, inverse, list);
    free(list);
    return status;
}

void tw_program_destroy(tw_program *program)
{
    for (tw_stage *stage = program->stages; stage < program->stages + program->stage_count;
         stage++) {
        tw_free(program->target.device, stage->peers);
        tw_free(program->target.device, stage->factors);
        program->target.engine->destroy(stage->routine);
    }
    for (int i = 0; i < 2 * TW_MAX_STOPS; i++) {
        tw_mover_destroy(&program->legs[i % 2][i / 2].fetcher);
        tw_mover_destroy(&program->legs[i % 2][i / 2].mover);
    }
}

static char *address(void *const buffers[TW_BUFFERS], const tw_place *place)
{
    return buffers[place->buffer] ? (char *)buffers[place->buffer] + place->offset : NULL;
}

tw_status tw_program_run(const tw_program *program, bool inverse, int stop,
                         void *const buffers[TW_BUFFERS], tw_stream stream, bool *after_peer)
{
    const tw_program_leg *leg = &program->legs[inverse][stop];
    TW_TRY(tw_mover_run(&leg->fetcher, buffers, NULL, stream));
    *after_peer &= leg->fetcher.count == 0;
    for (int i = leg->plan.first; i < leg->plan.end; i++) {
        const tw_stage *stage = &program->stages[i];
        const tw_pass *pass = &stage->routine->pass;
        const tw_operands operands = {
            .src = address(buffers, &pass->step[0].src),
            .mid = pass->kind == TW_PASS_PLANES ? address(buffers, &pass->step[0].dst) : NULL,
            .dst = stage->exchange ? stage->peers : address(buffers, &tw_last_step(pass)->dst),
            .scratch = address(buffers, &(tw_place){TW_BUFFER_WORK, program->work_bytes, {0}}),
            .factors = stage->factors_at ? *stage->factors_at : NULL,
            .independent = pass->independent || (i == leg->plan.first && *after_peer),
        };
        TW_TRY(program->target.engine->run(stage->routine, &operands, stream));
        *after_peer = tw_program_memory(program) == 0;
    }
    *after_peer &= leg->mover.count == 0;
    return tw_mover_run(&leg->mover, buffers, buffers[TW_BUFFER_TO], stream);
}
