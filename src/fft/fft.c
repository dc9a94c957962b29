/* Making, describing and destroying plans. Each stage of creation ends in an agreement, so that it
 * fails on every rank or on none. */
#include "fft/fft.h"

#include <stdlib.h>

#include "runtime/cpu/cpu.h"
#include "runtime/host.h"

static tw_status make_programs(tw_fft *fft, int threads)
{
    const tw_team *team = fft->plan.team;
    TW_TRY(tw_itinerary_create(&fft->problem, &fft->itinerary));
    fft->programs = calloc((size_t)team->local_count, sizeof *fft->programs);
    fft->memory = calloc((size_t)team->lane_count, sizeof *fft->memory);
    if (!fft->programs || !fft->memory)
        return tw_fail_memory();
    fft->plan.meets = tw_itinerary_exchanges(&fft->itinerary);
    /* Destroying a plan waits for the CPU's runs through their turns. */
    fft->plan.takes_turns = fft->plan.meets || fft->plan.shares || team->lane_count > 1 ||
                            !tw_device_is_gpu(team->lanes[0]);
    for (int local = team->local_count - 1; local >= 0; local--) {
        struct tw_fft_memory *memory = &fft->memory[team->locals[local].lane];
        tw_program *program = &fft->programs[local];
        TW_TRY(tw_program_create(&fft->itinerary, tw_team_device(team, local),
                                 tw_plan_threads(&fft->plan, threads), team->rank + local,
                                 program));
        memory->rank = program->rank;
        memory->bytes = tw_max(memory->bytes, tw_program_memory(program));
        fft->plan.takes_turns |= program->stateful;
    }
    return TW_OK;
}

/* All that comes before any device is touched. */
static tw_status lay_out(tw_fft *fft, const tw_fft_desc *desc)
{
    TW_TRY(tw_plan_open(desc->team, desc->device, desc->scratch, &fft->plan));
    tw_team *team = fft->plan.team;
    TW_TRY(tw_problem_create(desc, team, team->size, &fft->problem));
    return tw_team_agree(team, make_programs(fft, desc->threads), NULL);
}

/* Each local rank's scratch, with or without its lane's memory. */
static void size_scratch(const tw_fft *fft, bool with_memory, int64_t *bytes)
{
    const tw_team *team = fft->plan.team;
    for (int local = 0; local < team->local_count; local++)
        bytes[local] = tw_itinerary_bytes(&fft->itinerary, team->rank + local);
    for (int lane = 0; with_memory && lane < team->lane_count; lane++)
        bytes[fft->memory[lane].rank - team->rank] += fft->memory[lane].bytes;
}

/* The host lends pages only when they are first touched. So every allocation of a team may succeed,
 * and its first run be killed. */
static tw_status check_room(tw_fft *fft)
{
    tw_team *team = fft->plan.team;
    if (tw_device_is_gpu(team->lanes[0]))
        return TW_OK;
    int64_t bytes[TW_MAX_RANKS], total = 0;
    size_scratch(fft, true, bytes);
    for (int local = 0; local < team->local_count; local++)
        bytes[local] = (fft->plan.shares ? 0 : bytes[local]) + fft->programs[local].table_bytes;
    TW_TRY(tw_team_gather(team, bytes, bytes, sizeof *bytes));
    for (int rank = 0; rank < team->size; rank++)
        total += bytes[rank];
    return tw_team_agree(team, tw_host_check_room(total), NULL);
}

/* A plan's own memory stays out of its window, which the host may not give huge pages. */
static tw_status find_memory(tw_fft *fft)
{
    const tw_team *team = fft->plan.team;
    for (int lane = 0; lane < team->lane_count; lane++) {
        struct tw_fft_memory *memory = &fft->memory[lane];
        if (!fft->plan.shares)
            TW_TRY(tw_alloc(team->lanes[lane], memory->bytes, &memory->address));
        else if (memory->bytes > 0)
            memory->address = (char *)tw_window_memory(fft->plan.scratch->window, memory->rank) +
                              tw_itinerary_bytes(&fft->itinerary, memory->rank);
    }
    return TW_OK;
}

static bool is_pioneer(const tw_fft *fft, int rank)
{
    int first = 0;
    while (!tw_itinerary_are_alike(&fft->itinerary, first, rank))
        first++;
    return first == rank;
}

/* The pioneers load first, so that the other ranks find their kernels in the cache. */
static tw_status load_programs(tw_fft *fft, bool pioneers)
{
    for (tw_program *program = fft->programs; program < fft->programs + fft->plan.team->local_count;
         program++) {
        if (is_pioneer(fft, program->rank) == pioneers)
            TW_TRY(tw_program_load(program, fft->plan.scratch->window));
    }
    return TW_OK;
}

static tw_status build(tw_fft *fft, const tw_fft_desc *desc)
{
    TW_TRY(lay_out(fft, desc));
    TW_TRY(check_room(fft));
    tw_team *team = fft->plan.team;
    int64_t bytes[TW_MAX_RANKS];
    size_scratch(fft, fft->plan.shares, bytes);
    TW_TRY(tw_plan_reserve(&fft->plan, bytes));
    TW_TRY(tw_team_agree(team, find_memory(fft), NULL));
    TW_TRY(tw_team_agree(team, load_programs(fft, true), NULL));
    return tw_team_agree(team, load_programs(fft, false), NULL);
}

tw_status tw_fft_create(const tw_fft_desc *desc, tw_fft **fft)
{
    TW_REQUIRE(desc);
    tw_fft *made;
    TW_TRY(tw_team_allocate(desc->team, sizeof *made, fft, (void **)&made));
    const tw_status status = build(made, desc);
    if (status == TW_OK)
        *fft = made;
    else
        tw_fft_destroy(made);
    return status;
}

tw_status tw_fft_scratch_needed(const tw_fft_desc *desc, int64_t *bytes)
{
    TW_REQUIRE(desc);
    tw_fft *draft;
    TW_TRY(tw_team_allocate(desc->team, sizeof *draft, bytes, (void **)&draft));
    const tw_status status = lay_out(draft, desc);
    if (status == TW_OK) {
        int64_t each[TW_MAX_RANKS];
        size_scratch(draft, true, each);
        *bytes = tw_largest(each, draft->plan.team->local_count);
    }
    tw_fft_destroy(draft);
    return status;
}

void tw_fft_destroy(tw_fft *fft)
{
    if (!fft)
        return;
    const tw_team *team = fft->plan.team;
    tw_plan_wait(&fft->plan);
    for (int lane = 0; fft->memory && !fft->plan.shares && lane < team->lane_count; lane++)
        tw_free(team->lanes[lane], fft->memory[lane].address);
    free(fft->memory);
    for (int local = 0; fft->programs && local < team->local_count; local++)
        tw_program_destroy(&fft->programs[local]);
    free(fft->programs);
    tw_itinerary_destroy(&fft->itinerary);
    tw_problem_destroy(&fft->problem);
    tw_plan_close(&fft->plan);
    free(fft);
}

tw_fft_part tw_fft_part_of(const tw_fft *fft, int rank)
{
    if (!fft || rank < 0 || rank >= fft->problem.ranks)
        return (tw_fft_part){.input_bytes = 0};
    return fft->problem.parts[rank];
}

tw_box tw_fft_input_box(const tw_fft *fft)
{
    return tw_fft_part_of(fft, fft ? fft->plan.team->rank : 0).input;
}

tw_box tw_fft_output_box(const tw_fft *fft)
{
    return tw_fft_part_of(fft, fft ? fft->plan.team->rank : 0).output;
}

int64_t tw_fft_scratch_bytes(const tw_fft *fft)
{
    return !fft               ? 0
           : fft->plan.shares ? fft->programs->table_bytes
                              : tw_program_footprint(fft->programs);
}

tw_status tw_fft_describe(const tw_fft *fft, char **text)
{
    TW_REQUIRE(fft);
    TW_REQUIRE(text);
    return tw_program_describe(fft->programs, fft->plan.team, text);
}

tw_status tw_fft_preview(const tw_fft_desc *desc, int ranks, char **text)
{
    TW_REQUIRE(desc);
    TW_REQUIRE(text);
    if (ranks < 1 || ranks > TW_FFT_MAX_PREVIEW_RANKS)
        return tw_fail(TW_ERR_ARGUMENT, "a preview has 1 to %d ranks, not %d",
                       TW_FFT_MAX_PREVIEW_RANKS, ranks);
    tw_problem problem = {0};
    tw_itinerary itinerary = {0};
    tw_program program = {0};
    tw_status status = tw_problem_create(desc, NULL, ranks, &problem);
    if (status == TW_OK)
        status = tw_itinerary_create(&problem, &itinerary);
    if (status == TW_OK)
        status =
            tw_program_create(&itinerary, tw_device_or_cpu(desc->device),
                              desc->threads ? desc->threads : tw_cpu_threads(ranks), 0, &program);
    if (status == TW_OK)
        status = tw_program_describe(&program, NULL, text);
    tw_program_destroy(&program);
    tw_itinerary_destroy(&itinerary);
    tw_problem_destroy(&problem);
    return status;
}

tw_status tw_fft_preview_h100(const tw_fft_desc *desc, int ranks, char **text)
{
    TW_REQUIRE(desc);
    tw_device model = {.info = {.kind = TW_DEVICE_CUDA, .name = "a model of an NVIDIA H100"},
                       .gpu = {.arch = 90,
                               .multiprocessors = 132,
                               .max_threads = 2048,
                               .shared_per_block = 227 * TW_KIB,
                               .shared_per_multiprocessor = 228 * TW_KIB,
                               .l2_bytes = 50 * TW_MIB}};
    tw_fft_desc modelled = *desc;
    modelled.device = &model;
    return tw_fft_preview(&modelled, ranks, text);
}
