/* Making, describing and destroying plans. Each stage of creation ends in an agreement, so that it
 * fails on every rank or on none. */
#include "fft/fft.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/cpu/cpu.h"
#include "runtime/host.h"

static tw_status check_same_problem(tw_fft *fft)
{
    tw_problem_name mine = tw_problem_name_of(&fft->problem), first = {""};
    memcpy(first.text, mine.text, strlen(mine.text));
    TW_TRY(tw_team_broadcast(fft->team, 0, &first, sizeof first, NULL));
    tw_status status = TW_OK;
    if (strcmp(mine.text, first.text) != 0)
        status = tw_fail(TW_ERR_MISMATCH, "the ranks disagree: this plan is %s; rank 0's is %s",
                         mine.text, first.text);
    return tw_team_agree(fft->team, status, NULL);
}

static tw_status make_programs(tw_fft *fft, int threads)
{
    const tw_team *team = fft->team;
    fft->programs = calloc((size_t)team->local_count, sizeof *fft->programs);
    fft->memory = calloc((size_t)team->lane_count, sizeof(void *));
    if (!fft->programs || !fft->memory)
        return tw_fail_memory();
    if (threads == 0)
        threads = tw_cpu_threads(team->core_sharers * team->lane_count);
    int64_t bytes[TW_MAX_RANKS] = {0};
    /* Destroying a plan waits for the CPU's runs through their turns. */
    fft->takes_turns = tw_problem_exchanges(&fft->problem) || !tw_device_is_gpu(team->lanes[0]);
    for (int local = 0; local < team->local_count; local++) {
        const int lane = team->locals[local].lane;
        tw_program *program = &fft->programs[local];
        TW_TRY(tw_program_create(&fft->problem, team->lanes[lane], threads, team->rank + local,
                                 program));
        bytes[lane] = tw_max(bytes[lane], tw_program_memory(program));
        fft->takes_turns |= program->stateful;
    }
    for (int lane = 0; lane < team->lane_count; lane++)
        TW_TRY(tw_alloc(team->lanes[lane], bytes[lane], &fft->memory[lane]));
    return tw_turns_create(team->lanes[0], &fft->turns);
}

/* The host lends pages only when they are first touched. So every allocation of a team may succeed,
 * and its first run be killed. */
static tw_status check_room(tw_fft *fft)
{
    tw_team *team = fft->team;
    if (tw_device_is_gpu(team->lanes[0]))
        return TW_OK;
    int64_t mine = 0, all[TW_MAX_RANKS], total = 0;
    for (int local = 0; local < team->local_count; local++) {
        const tw_program *program = &fft->programs[local];
        const bool shares = local >= team->lane_count;
        mine += tw_program_footprint(program, &fft->problem) -
                (shares ? tw_program_memory(program) : 0);
    }
    TW_TRY(tw_team_allgather(team, &mine, all, sizeof mine));
    for (int p = 0; p < team->mesh.processes; p++)
        total += all[p];
    return tw_team_agree(team, tw_host_check_room(total), NULL);
}

/* The pioneers load first, so that the other ranks find their kernels in the cache. */
static tw_status load_programs(tw_fft *fft, bool pioneers)
{
    for (int local = 0; local < fft->team->local_count; local++) {
        if (tw_problem_part_is_new(&fft->problem, fft->team->rank + local) == pioneers)
            TW_TRY(tw_program_load(&fft->programs[local]));
    }
    return TW_OK;
}

static tw_status build(tw_fft *fft, const tw_fft_desc *desc)
{
    fft->owns_team = !desc->team;
    TW_TRY(tw_team_for_plan(desc->team, desc->device, &fft->team));
    tw_team *team = fft->team;
    TW_TRY(tw_team_agree(team, tw_problem_make(desc, team->size, &fft->problem), NULL));
    TW_TRY(check_same_problem(fft));
    TW_TRY(tw_team_agree(team, make_programs(fft, desc->threads), NULL));
    TW_TRY(check_room(fft));
    if (tw_problem_exchanges(&fft->problem)) {
        const tw_exchange_shape shape = tw_problem_exchange(&fft->problem);
        TW_TRY(tw_exchange_create(team, &shape, &fft->exchange));
    }
    TW_TRY(tw_team_agree(team, load_programs(fft, true), NULL));
    return tw_team_agree(team, load_programs(fft, false), NULL);
}

tw_status tw_fft_create(const tw_fft_desc *desc, tw_fft **fft)
{
    TW_REQUIRE(desc);
    tw_fft *made = fft ? calloc(1, sizeof *made) : NULL;
    if (!made) {
        const tw_status status =
            fft ? tw_fail_memory() : tw_fail(TW_ERR_ARGUMENT, "tw_fft_create: `fft` is NULL");
        return tw_team_agree(desc->team, status, NULL);
    }
    const tw_status status = build(made, desc);
    if (status == TW_OK)
        *fft = made;
    else
        tw_fft_destroy(made);
    return status;
}

void tw_fft_destroy(tw_fft *fft)
{
    if (!fft)
        return;
    tw_turns_destroy(&fft->turns);
    tw_exchange_destroy(fft->exchange);
    for (int lane = 0; fft->memory && lane < fft->team->lane_count; lane++)
        tw_free(fft->team->lanes[lane], fft->memory[lane]);
    free(fft->memory);
    for (int local = 0; fft->programs && local < fft->team->local_count; local++)
        tw_program_destroy(&fft->programs[local]);
    free(fft->programs);
    if (fft->owns_team)
        tw_team_destroy(fft->team);
    free(fft);
}

tw_fft_part tw_fft_part_of(const tw_fft *fft, int rank)
{
    if (!fft || rank < 0 || rank >= fft->problem.ranks)
        return (tw_fft_part){.input_bytes = 0};
    return tw_problem_part(&fft->problem, rank);
}

tw_box tw_fft_input_box(const tw_fft *fft)
{
    return tw_fft_part_of(fft, fft ? fft->team->rank : 0).input;
}

tw_box tw_fft_output_box(const tw_fft *fft)
{
    return tw_fft_part_of(fft, fft ? fft->team->rank : 0).output;
}

int64_t tw_fft_scratch_bytes(const tw_fft *fft)
{
    return fft ? tw_program_footprint(&fft->programs[0], &fft->problem) : 0;
}

tw_status tw_fft_describe(const tw_fft *fft, char **text)
{
    TW_REQUIRE(fft);
    TW_REQUIRE(text);
    return tw_program_describe(&fft->programs[0], &fft->problem, fft->team, text);
}

tw_status tw_fft_preview(const tw_fft_desc *desc, int ranks, char **text)
{
    TW_REQUIRE(desc);
    TW_REQUIRE(text);
    if (ranks < 1 || ranks > TW_FFT_MAX_PREVIEW_RANKS)
        return tw_fail(TW_ERR_ARGUMENT, "a preview has 1 to %d ranks, not %d",
                       TW_FFT_MAX_PREVIEW_RANKS, ranks);
    tw_problem problem;
    TW_TRY(tw_problem_make(desc, ranks, &problem));
    tw_program program;
    tw_status status =
        tw_program_create(&problem, tw_device_or_cpu(desc->device),
                          desc->threads ? desc->threads : tw_cpu_threads(ranks), 0, &program);
    if (status == TW_OK)
        status = tw_program_describe(&program, &problem, NULL, text);
    tw_program_destroy(&program);
    return status;
}
