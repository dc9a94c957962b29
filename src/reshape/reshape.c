/* Making and destroying reshapes. Every process learns all the boxes, so each finds the same faults
 * in them. */
#include "reshape/reshape.h"

#include <stdlib.h>
#include <string.h>

#include "core/size.h"
#include "runtime/cpu/cpu.h"
#include "runtime/host.h"

enum { WIDEST_WORD = 16 };

static tw_status read_desc(const tw_reshape_desc *desc, tw_reshape *reshape)
{
    TW_TRY(tw_check_shape(desc->ndim, desc->shape));
    if (!desc->from || !desc->to)
        return tw_fail(TW_ERR_ARGUMENT, "a list of boxes is NULL");
    if (desc->threads < 0)
        return tw_fail(TW_ERR_ARGUMENT, "the number of threads is %d", desc->threads);
    if (desc->element_size < 1)
        return tw_fail(TW_ERR_ARGUMENT, "the element size is %lld", (long long)desc->element_size);
    if (desc->sum && desc->type != TW_F32 && desc->type != TW_F64)
        return tw_fail(TW_ERR_ARGUMENT, "%d is not a type", (int)desc->type);
    if (desc->sum && desc->element_size % tw_real_size(desc->type) != 0)
        return tw_fail(TW_ERR_ARGUMENT,
                       "an element of %lld bytes is not whole numbers of the sum's type",
                       (long long)desc->element_size);
    reshape->sum = desc->sum;
    reshape->array = (tw_array){.ndim = desc->ndim, .element_size = desc->element_size};
    int64_t bytes = desc->element_size;
    for (int d = 0; d < TW_MAX_NDIM; d++) {
        reshape->array.shape[d] = d < desc->ndim ? desc->shape[d] : 1;
        reshape->array.periodic[d] = d < desc->ndim && desc->periodic[d];
        bytes = tw_saturating_mul(bytes, reshape->array.shape[d]);
    }
    return bytes <= TW_RESHAPE_MAX_BYTES
               ? TW_OK
               : tw_fail(TW_ERR_ARGUMENT, "the array has more than 2^46 bytes");
}

static int64_t word_size(const tw_reshape_desc *desc)
{
    return desc->sum ? tw_real_size(desc->type)
                     : tw_min(desc->element_size & -desc->element_size, WIDEST_WORD);
}

typedef struct {
    tw_array array;
    int64_t number_size; /* 0 for a copy */
} terms;

static const char *difference(const terms *a, const terms *b)
{
    if (a->array.ndim != b->array.ndim ||
        memcmp(a->array.shape, b->array.shape, sizeof a->array.shape) != 0)
        return "the shape";
    if (a->array.element_size != b->array.element_size)
        return "the element size";
    if (memcmp(a->array.periodic, b->array.periodic, sizeof a->array.periodic) != 0)
        return "which axes are periodic";
    return a->number_size != b->number_size ? "the sum or its type" : NULL;
}

static tw_status check_same_terms(tw_reshape *reshape, const tw_reshape_desc *desc)
{
    const terms mine = {reshape->array, desc->sum ? word_size(desc) : 0};
    terms first = mine;
    TW_TRY(tw_team_broadcast(reshape->team, 0, &first, sizeof first, NULL));
    const char *what = difference(&mine, &first);
    return tw_team_agree(
        reshape->team,
        what ? tw_fail(TW_ERR_MISMATCH, "the ranks disagree: rank 0 differs in %s", what) : TW_OK,
        NULL);
}

static tw_status gather_layout(tw_reshape *reshape, const char *role, const tw_box *mine,
                               tw_layout *layout)
{
    tw_team *team = reshape->team;
    tw_box boxes[TW_MAX_RANKS];
    memcpy(&boxes[team->rank], mine, (size_t)team->local_count * sizeof *mine);
    for (int p = 0; p < team->mesh.processes; p++) {
        const int first = team->first_ranks[p], count = team->first_ranks[p + 1] - first;
        TW_TRY(tw_team_broadcast(team, p, &boxes[first], (size_t)count * sizeof *mine, NULL));
    }
    return tw_team_agree(team, tw_layout_create(&reshape->array, role, boxes, team->size, layout),
                         NULL);
}

/* Each receiver lays out its window, and tells all where their parcels go: `starts` is by local
 * rank, then by receiver. */
static tw_status make_windows(tw_reshape *reshape, int64_t (*starts)[TW_MAX_RANKS])
{
    tw_team *team = reshape->team;
    int64_t bytes[TW_MAX_RANKS], total = 0;
    for (int local = 0; local < team->local_count; local++)
        tw_reshape_lay_out_window(reshape, local);
    for (int rank = 0; rank < team->size; rank++) {
        int64_t deliveries[TW_MAX_RANKS + 1];
        if (tw_team_lane_of(team, rank) >= 0)
            memcpy(deliveries, reshape->locals[rank - team->rank].deliveries, sizeof deliveries);
        TW_TRY(tw_team_broadcast(team, tw_team_process_of(team, rank), deliveries,
                                 ((size_t)team->size + 1) * sizeof *deliveries, NULL));
        for (int local = 0; local < team->local_count; local++)
            starts[local][rank] = deliveries[team->rank + local];
        bytes[rank] = deliveries[team->size];
        total += tw_min(bytes[rank], TW_RESHAPE_MAX_BYTES);
    }
    if (!tw_device_is_gpu(team->lanes[0]))
        TW_TRY(tw_team_agree(team, tw_host_check_room(total), NULL));
    return tw_channel_create(team, bytes, &reshape->channel);
}

static tw_status make_movers(tw_reshape *reshape, const tw_reshape_desc *desc,
                             int64_t (*starts)[TW_MAX_RANKS])
{
    const tw_team *team = reshape->team;
    const int threads =
        desc->threads ? desc->threads : tw_cpu_threads(team->core_sharers * team->lane_count);
    for (int local = 0; local < team->local_count; local++) {
        tw_reshape_rank *own = &reshape->locals[local];
        own->sends.desc = own->receives.desc = (tw_mover_desc){
            tw_team_device(team, local), desc->element_size, word_size(desc), desc->sum, threads};
        TW_TRY(tw_reshape_schedule(reshape, local, starts[local]));
        TW_TRY(tw_mover_load(&own->sends));
        TW_TRY(tw_mover_load(&own->receives));
    }
    return tw_turns_create(team->lanes[0], &reshape->turns);
}

static tw_status build(tw_reshape *reshape, const tw_reshape_desc *desc)
{
    reshape->owns_team = !desc->team;
    TW_TRY(tw_team_for_plan(desc->team, desc->device, &reshape->team));
    tw_team *team = reshape->team;
    TW_TRY(tw_team_agree(team, read_desc(desc, reshape), NULL));
    TW_TRY(check_same_terms(reshape, desc));
    TW_TRY(gather_layout(reshape, "source", desc->from, &reshape->from));
    TW_TRY(gather_layout(reshape, "destination", desc->to, &reshape->to));
    reshape->allows_in_place =
        !desc->sum || (!reshape->to.wraps && tw_layout_check_disjoint(&reshape->to) == TW_OK);
    if (!desc->sum)
        TW_TRY(tw_layout_check_disjoint(&reshape->from));
    TW_TRY(tw_layout_check_covers(&reshape->from, &reshape->array));

    reshape->locals = calloc((size_t)team->local_count, sizeof *reshape->locals);
    int64_t(*starts)[TW_MAX_RANKS] = calloc((size_t)team->local_count, sizeof *starts);
    const bool allocated = reshape->locals && starts;
    tw_status status = tw_team_agree(team, allocated ? TW_OK : tw_fail_memory(), NULL);
    if (status == TW_OK && allocated)
        status = make_windows(reshape, starts);
    if (status == TW_OK && allocated)
        status = tw_team_agree(team, make_movers(reshape, desc, starts), NULL);
    free(starts);
    return status;
}

tw_status tw_reshape_create(const tw_reshape_desc *desc, tw_reshape **reshape)
{
    TW_REQUIRE(desc);
    tw_reshape *made = reshape ? calloc(1, sizeof *made) : NULL;
    if (!made) {
        const tw_status status =
            reshape ? tw_fail_memory()
                    : tw_fail(TW_ERR_ARGUMENT, "tw_reshape_create: `reshape` is NULL");
        return tw_team_agree(desc->team, status, NULL);
    }
    const tw_status status = build(made, desc);
    if (status == TW_OK)
        *reshape = made;
    else
        tw_reshape_destroy(made);
    return status;
}

void tw_reshape_destroy(tw_reshape *reshape)
{
    if (!reshape)
        return;
    tw_turns_destroy(&reshape->turns);
    tw_channel_destroy(&reshape->channel);
    for (int local = 0; reshape->locals && local < reshape->team->local_count; local++) {
        tw_mover_destroy(&reshape->locals[local].receives);
        tw_mover_destroy(&reshape->locals[local].sends);
    }
    free(reshape->locals);
    tw_layout_destroy(&reshape->to);
    tw_layout_destroy(&reshape->from);
    if (reshape->owns_team)
        tw_team_destroy(reshape->team);
    free(reshape);
}

int64_t tw_reshape_scratch_bytes(const tw_reshape *reshape)
{
    if (!reshape)
        return 0;
    const tw_reshape_rank *own = &reshape->locals[0];
    return own->deliveries[reshape->team->size] +
           (own->sends.count + own->receives.count) * (int64_t)sizeof(tw_move_block);
}
