/* A plan in words. */
#include <stdio.h>
#include <stdlib.h>

#include "fft/program.h"
#include "reshape/box.h"

static const char *const buffer_names[TW_BUFFERS] = {
    [TW_BUFFER_FROM] = "the source",          [TW_BUFFER_TO] = "the destination",
    [TW_BUFFER_WORK] = "work memory",         [TW_BUFFER_WINDOW] = "this rank's window",
    [TW_BUFFER_PEERS] = "the ranks' windows",
};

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
    default:
        return ", a conversion, as no tile holds the length";
    }
}

/* Returns the bytes that the pass reads and writes. */
static int64_t describe_pass(FILE *out, int number, const tw_routine *routine)
{
    const tw_pass *pass = &routine->pass;
    const tw_step *first = &pass->step[0], *last = &pass->step[tw_pass_steps(pass) - 1];
    const bool map = pass->kind == TW_PASS_MAP;
    const tw_type type = routine->target.type;
    const int64_t read =
        side_bytes(first, first->src.view.form, map ? pass->map.from : first->n, type);
    const int64_t written = side_bytes(last, last->dst.view.form, last->n, type);
    fprintf(out, "  pass %d: %s", number, pass->label);
    if (map)
        fputs(map_purpose(pass), out);
    else if (first->twist)
        fprintf(out, ", a factor %lld of %lld", (long long)first->n, (long long)first->twist);
    fprintf(out, "%s\n    reads %s from %s, writes %s to %s\n    %s\n",
            pass->scale != 1 ? ", with the normalisation" : "", tw_format_size(read).text,
            buffer_names[first->src.buffer], tw_format_size(written).text,
            buffer_names[last->dst.buffer], routine->method);
    return read + written;
}

static void describe_exchange(FILE *out, const tw_problem *problem, const tw_team *team, int rank,
                              bool inverse)
{
    fprintf(out, "  exchange: %s slabs to %s slabs, with no pass of its own\n", inverse ? "Y" : "X",
            inverse ? "X" : "Y");
    for (int to = 0; team && to < problem->ranks; to++) {
        const char *why;
        if (tw_team_route(team, rank, to, &why) == TW_ROUTE_STAGED)
            fprintf(out, "    to rank %d through host memory: %s\n", to, why);
    }
}

static void describe_direction(FILE *out, const tw_program *program, const tw_problem *problem,
                               const tw_team *team, bool inverse)
{
    const int *legs = &program->legs[inverse ? 2 : 0];
    int64_t moved = 0;
    fprintf(out, "%s:\n", inverse ? "inverse" : "forward");
    for (int i = legs[0]; i <= legs[2]; i++) {
        if (i == legs[1] && tw_problem_exchanges(problem))
            describe_exchange(out, problem, team, program->rank, inverse);
        if (i < legs[2])
            moved += describe_pass(out, i - legs[0] + 1, program->stages[i].routine);
    }
    fprintf(out, "  in all: %d pass%s, %s of memory traffic\n", legs[2] - legs[0],
            legs[2] - legs[0] == 1 ? "" : "es", tw_format_size(moved).text);
}

static void describe_box(FILE *out, const char *side, tw_box box, int ndim, int64_t bytes)
{
    fprintf(out, "%s: %s in %s\n", side, tw_format_box(&box, ndim).text,
            tw_format_size(bytes).text);
}

static tw_status describe_ranks(FILE *out, const tw_target *target, const tw_problem *problem,
                                int first, int end)
{
    tw_program program;
    const tw_status status =
        tw_program_create(problem, target->device, target->threads, first, &program);
    const int64_t scratch = tw_program_footprint(&program, problem);
    tw_program_destroy(&program);
    const tw_fft_part part = tw_problem_part(problem, first);
    const int64_t arrays = part.input_bytes + (problem->in_place ? 0 : part.output_bytes);
    fprintf(out, end > first + 1 ? "ranks %d to %d, each:" : "rank %d:", first, end - 1);
    fprintf(out, " %s of memory (arrays %s, scratch %s)\n", tw_format_size(arrays + scratch).text,
            tw_format_size(arrays).text, tw_format_size(scratch).text);
    const tw_exchange_shape shape = tw_problem_exchange(problem);
    for (int inverse = 0; inverse < 2 && tw_problem_exchanges(problem); inverse++) {
        const tw_traffic sent = tw_exchange_traffic(&shape, !inverse, first);
        fprintf(out, "  %s: sends %s in %d message%s\n", inverse ? "inverse" : "forward",
                tw_format_size(sent.bytes).text, sent.messages, sent.messages == 1 ? "" : "s");
    }
    return status;
}

/* Ranks with parts of one size are described together. */
static tw_status describe_team(FILE *out, const tw_target *target, const tw_problem *problem)
{
    for (int first = 0, end = 1; end <= problem->ranks; end++) {
        if (end == problem->ranks || tw_problem_part_is_new(problem, end)) {
            TW_TRY(describe_ranks(out, target, problem, first, end));
            first = end;
        }
    }
    return TW_OK;
}

tw_status tw_program_describe(const tw_program *program, const tw_problem *problem,
                              const tw_team *team, char **text)
{
    char *written = NULL;
    size_t size;
    FILE *out = open_memstream(&written, &size);
    if (!out)
        return tw_fail_memory();
    const tw_fft_part part = tw_problem_part(problem, program->rank);
    fprintf(out, "%s\nrank %d of %d, on %s\n", tw_problem_name_of(problem).text, program->rank,
            problem->ranks, tw_device_describe(program->target.device).name);
    describe_box(out, "input", part.input, problem->ndim, part.input_bytes);
    describe_box(out, "output", part.output, problem->ndim, part.output_bytes);
    describe_direction(out, program, problem, team, false);
    describe_direction(out, program, problem, team, true);
    const int64_t all = tw_program_footprint(program, problem);
    fprintf(out, "scratch: %s (exchange %s, work %s, tiles and planes %s, tables %s)\n",
            tw_format_size(all).text,
            tw_format_size(all - tw_program_memory(program) - program->table_bytes).text,
            tw_format_size(program->work_bytes).text, tw_format_size(program->scratch_bytes).text,
            tw_format_size(program->table_bytes).text);
    tw_status status = problem->ranks > 1 ? describe_team(out, &program->target, problem) : TW_OK;
    if (fclose(out) != 0)
        status = tw_fail_memory();
    if (status == TW_OK)
        *text = written;
    else
        free(written);
    return status;
}
