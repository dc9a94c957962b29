/* Making a program ready on its device: kernels, tables and moves. */
#include "fft/map.h"
#include "fft/program.h"
#include "runtime/thread.h"

typedef struct {
    tw_program *program;
    const tw_window *window;
} loader;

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

static tw_status load_peers(const loader *self, tw_stage *stage)
{
    const tw_pass *pass = &stage->routine->pass;
    const int64_t entries = tw_stage_peers(stage), bytes = entries * (int64_t)sizeof(char *);
    void *table;
    TW_TRY(tw_alloc(NULL, bytes, &table));
    tw_exchange_fill_table(stage->exchange, self->window, self->program->rank, &pass->cell.box,
                           pass->cell.axis,
                           tw_box_extent(&pass->cell.box, pass->cell.axis) / entries, table);
    const tw_status status = tw_upload(self->program->target.device, table, bytes, &stage->peers);
    tw_free(NULL, table);
    return status;
}

static tw_status load_stage(const loader *self, tw_stage *stage)
{
    const tw_target *target = &self->program->target;
    if (stage->factor_bytes > 0)
        TW_TRY(load_factors(target, stage));
    if (stage->exchange)
        TW_TRY(load_peers(self, stage));
    return target->engine->load(stage->routine);
}

static tw_mover_desc mover_for(const tw_target *target, const tw_layout *layout)
{
    const int64_t size = layout->array.element_size;
    return (tw_mover_desc){.device = target->device,
                           .element_size = size,
                           .word_size = size,
                           .threads = target->threads};
}

/* Adds the moves that take what a leg leaves to the peers, or else to the caller's destination. */
static tw_status add_moves(const loader *self, const tw_journey *journey, int stop,
                           tw_program_leg *leg)
{
    const tw_layout *layout = journey->stops[stop].to;
    const tw_holding *left = &leg->plan.left;
    const int rank = self->program->rank;
    const tw_piece held = {left->box, left->offset / layout->array.element_size, rank};
    /* The caller's source need not be one box. */
    const bool untouched = stop == 0 && !journey->stops[stop].axes;
    for (const tw_piece *own = tw_layout_begin(layout, rank); own < tw_layout_end(layout, rank);
         own++) {
        if (stop < journey->count - 1) {
            TW_TRY(tw_exchange_add_sends(&journey->exchanges[stop], self->window,
                                         untouched ? own : &held, left->buffer, &leg->mover));
        } else {
            const tw_move move = {.region = own->box,
                                  .from = tw_place_in(&held, &own->box),
                                  .to = tw_place_in(own, &own->box),
                                  .source = left->buffer};
            TW_TRY(tw_mover_add(&leg->mover, &move));
        }
    }
    return TW_OK;
}

static tw_status load_leg(const loader *self, bool inverse, int stop)
{
    tw_program *program = self->program;
    const tw_journey *journey = &program->itinerary->journeys[inverse];
    tw_program_leg *leg = &program->legs[inverse][stop];
    leg->fetcher.desc = mover_for(&program->target, journey->stops[stop].from);
    leg->mover.desc = mover_for(&program->target, journey->stops[stop].to);
    if (stop > 0)
        TW_TRY(tw_exchange_add_fetches(&journey->exchanges[stop - 1], self->window, program->rank,
                                       &leg->fetcher));
    if (leg->plan.left.buffer != TW_BUFFER_NONE)
        TW_TRY(add_moves(self, journey, stop, leg));
    TW_TRY(tw_mover_load(&leg->fetcher));
    return tw_mover_load(&leg->mover);
}

/* The stages come first, and then the legs of both directions. */
static tw_status load_part(void *context, int index)
{
    const loader *self = context;
    const int leg = index - self->program->stage_count;
    return leg < 0 ? load_stage(self, &self->program->stages[index])
                   : load_leg(self, leg % 2, leg / 2);
}

tw_status tw_program_load(tw_program *program, const tw_window *window)
{
    loader self = {program, window};
    const int parts = program->stage_count + 2 * program->itinerary->journeys->count;
    if (tw_device_is_gpu(program->target.device))
        return tw_run_jobs(parts, load_part, &self);
    for (int i = 0; i < parts; i++)
        TW_TRY(load_part(&self, i));
    return TW_OK;
}
