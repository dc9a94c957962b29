/* A plan in words. */
#include <stdio.h>
#include <stdlib.h>

#include "fft/census.h"

typedef struct {
    FILE *out;
    const tw_program *program;
    const tw_problem *problem;
    const tw_team *team;
    int passes;    /* so far in this direction, */
    int64_t moved; /* and the bytes that they read and write */
} narrator;

static const char *name_of(const narrator *self, tw_buffer buffer)
{
    static const char *const names[TW_BUFFERS] = {
        [TW_BUFFER_FROM] = "the source",          [TW_BUFFER_TO] = "the destination",
        [TW_BUFFER_WORK] = "work memory",         [TW_BUFFER_WINDOW] = "this rank's window",
        [TW_BUFFER_PEERS] = "the ranks' windows",
    };
    return buffer == TW_BUFFER_TO && self->problem->in_place ? "the buffer" : names[buffer];
}

static int64_t side_bytes(const tw_step *step, tw_form form, int64_t n, tw_type type)
{
    return tw_step_lines(step) * tw_form_elements(form, n) * tw_form_element_size(form, type);
}

static const char *map_purpose(const tw_pass *pass)
{
    switch (pass->map.factors) {
    case TW_FACTORS_CHIRP:
        return ", Bluestein's chirp, as the length has a prime factor above 13";
    case TW_FACTORS_FILTER:
        return ", Bluestein's filter";
    case TW_FACTORS_TWIST:
        return ", their twiddles, as no tile holds the length";
    case TW_FACTORS_WEIGHTS:
        return ", weighted as half a spectrum";
    default:
        return ", a conversion, as no tile holds the length";
    }
}

static void describe_traffic(narrator *self, int64_t read, tw_buffer from, int64_t written,
                             tw_buffer to)
{
    fprintf(self->out, "\n    reads %s from %s, writes %s to %s\n", tw_format_size(read).text,
            name_of(self, from), tw_format_size(written).text, name_of(self, to));
    self->moved += read + written;
}

/* A pass that is launched for each of several cells is told as one. Returns the stage after it. */
static const tw_stage *describe_pass(narrator *self, const tw_stage *stage, const tw_stage *end)
{
    const tw_routine *routine = stage->routine;
    const tw_pass *pass = &routine->pass;
    const bool map = pass->kind == TW_PASS_MAP;
    int64_t read = 0, written = 0;
    int cells = 0;
    for (; stage < end && (cells == 0 || stage->routine->pass.independent); stage++, cells++) {
        const tw_step *first = stage->routine->pass.step,
                      *last = tw_last_step(&stage->routine->pass);
        read += side_bytes(first, first->src.view.form, map ? pass->map.from : first->n,
                           self->problem->type);
        written += side_bytes(last, last->dst.view.form, last->n, self->problem->type);
    }
    fprintf(self->out, "  pass %d: %s", ++self->passes, pass->label);
    if (map)
        fputs(map_purpose(pass), self->out);
    else if (pass->step->twist)
        fprintf(self->out, ", a factor %lld of %lld", (long long)pass->step->n,
                (long long)pass->step->twist);
    if (cells > 1)
        fprintf(self->out, ", in %d launches", cells);
    fputs(pass->scale != 1 ? ", with the normalisation" : "", self->out);
    describe_traffic(self, read, pass->step->src.buffer, written, tw_last_step(pass)->dst.buffer);
    fprintf(self->out, "    %s\n", routine->method);
    return stage;
}

static void describe_move(narrator *self, const tw_stop *stop, const tw_leg *leg, bool last)
{
    const int rank = self->program->rank;
    int64_t bytes = 0;
    for (const tw_piece *own = tw_layout_begin(stop->to, rank); own < tw_layout_end(stop->to, rank);
         own++)
        bytes += tw_box_points(own->box) * stop->to->array.element_size;
    fprintf(self->out, "  pass %d: a move, as %s", ++self->passes,
            !stop->axes ? "there is no axis to transform here"
            : last      ? "the two sides lie differently in one buffer"
                        : "the pass before cannot store to these boxes");
    describe_traffic(self, bytes, leg->left.buffer, bytes, last ? TW_BUFFER_TO : TW_BUFFER_PEERS);
}

static const char *kind_of(const narrator *self, const tw_stop *stop)
{
    static const char *const kinds[] = {"one rank", "X slabs",   "Y slabs",   "Z pencils",
                                        "Z slabs",  "Y pencils", "X pencils", "bricks"};
    const unsigned cut = stop->to->cut;
    if (self->program->itinerary->folded)
        return stop->axes == 1 ? "columns" : stop->axes ? "rows" : "runs";
    if (cut >> TW_BATCH)
        return "whole arrays";
    return self->problem->ndim == 1 && cut        ? "runs"
           : self->problem->ndim == 2 && cut == 3 ? "bricks"
                                                  : kinds[cut];
}

static void describe_exchange(const narrator *self, const tw_stop *stop, bool fused)
{
    fprintf(self->out, "  exchange: %s to %s%s\n", kind_of(self, stop), kind_of(self, stop + 1),
            fused ? ", with no pass of its own" : "");
    for (int to = 0; self->team && to < self->problem->ranks; to++) {
        const char *why;
        if (tw_team_route(self->team, self->program->rank, to, &why) == TW_ROUTE_STAGED)
            fprintf(self->out, "    to rank %d through host memory: %s\n", to, why);
    }
}

static void describe_direction(narrator self, bool inverse)
{
    const tw_program *program = self.program;
    const tw_journey *journey = &program->itinerary->journeys[inverse];
    fprintf(self.out, "%s:\n", inverse ? "inverse" : "forward");
    for (int i = 0; i < journey->count; i++) {
        const tw_leg *leg = &program->legs[inverse][i].plan;
        const bool moves = leg->left.buffer != TW_BUFFER_NONE, last = i == journey->count - 1;
        for (const tw_stage *stage = program->stages + leg->first;
             stage < program->stages + leg->end;)
            stage = describe_pass(&self, stage, program->stages + leg->end);
        if (moves)
            describe_move(&self, &journey->stops[i], leg, last);
        if (!last)
            describe_exchange(&self, &journey->stops[i], !moves && journey->stops[i + 1].axes);
    }
    fprintf(self.out, "  in all: %d pass%s, %s of memory traffic\n", self.passes,
            self.passes == 1 ? "" : "es", tw_format_size(self.moved).text);
}

static void describe_box(FILE *out, const char *side, tw_box box, int ndim, int64_t bytes)
{
    fprintf(out, "%s: %s in %s\n", side, tw_format_box(&box, ndim).text,
            tw_format_size(bytes).text);
}

tw_status tw_program_describe(const tw_program *program, const tw_team *team, char **text)
{
    char *written = NULL;
    size_t size;
    FILE *out = open_memstream(&written, &size);
    if (!out)
        return tw_fail_memory();
    const tw_problem *problem = program->itinerary->problem;
    const tw_fft_part *part = &problem->parts[program->rank];
    fprintf(out, "%s\nrank %d of %d, on %s\n", tw_problem_name_of(problem).text, program->rank,
            problem->ranks, tw_device_describe(program->target.device).name);
    describe_box(out, "input", part->input, problem->ndim, part->input_bytes);
    describe_box(out, "output", part->output, problem->ndim, part->output_bytes);
    const narrator self = {.out = out, .program = program, .problem = problem, .team = team};
    describe_direction(self, false);
    describe_direction(self, true);
    fprintf(out, "scratch: %s (exchange %s, work %s, tiles and planes %s, tables %s)\n",
            tw_format_size(tw_program_footprint(program)).text,
            tw_format_size(tw_itinerary_bytes(program->itinerary, program->rank)).text,
            tw_format_size(program->work_bytes).text, tw_format_size(program->scratch_bytes).text,
            tw_format_size(program->table_bytes).text);
    tw_status status =
        problem->ranks > 1 ? tw_print_census(out, program->itinerary, &program->target) : TW_OK;
    if (fclose(out) != 0)
        status = tw_fail_memory();
    if (status == TW_OK)
        *text = written;
    else
        free(written);
    return status;
}
