/* Making and destroying reshapes. Every process learns all the boxes, so each finds the same faults
 * in them. */
#include "reshape/reshape.h"

#include <stdlib.h>
#include <string.h>

#include "core/size.h"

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
               : tw_fail(TW_ERR_ARGUMENT, "the array has more than 2^52 bytes");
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
    TW_TRY(tw_team_broadcast(reshape->plan.team, 0, &first, sizeof first, NULL));
    const char *what = difference(&mine, &first);
    return tw_team_agree(
        reshape->plan.team,
        what ? tw_fail(TW_ERR_MISMATCH, "the ranks disagree: rank 0 differs in %s", what) : TW_OK,
        NULL);
}

static tw_status gather_layout(tw_reshape *reshape, const char *role, const tw_box *mine,
                               tw_layout *layout)
{
    tw_team *team = reshape->plan.team;
    tw_box boxes[TW_MAX_RANKS];
    TW_TRY(tw_team_gather(team, mine, boxes, sizeof *mine));
    return tw_team_agree(team, tw_layout_create(&reshape->array, role, boxes, team->size, layout),
                         NULL);
}

static tw_status place_in_window(tw_reshape *reshape, const tw_reshape_desc *desc)
{
    tw_team *team = reshape->plan.team;
    TW_TRY(tw_plan_check_window(&reshape->plan, "window", desc->window));
    if (!(reshape->window = desc->window))
        return TW_OK;
    int64_t *offsets = reshape->offsets;
    for (int local = 0; local < team->local_count; local++)
        offsets[local] = desc->offset;
    TW_TRY(tw_team_gather(team, offsets, offsets, sizeof *offsets));
    for (int rank = 0; rank < team->size; rank++) {
        const int64_t bytes = reshape->to.bytes[rank], room = desc->window->bytes[rank];
        if (bytes > 0 && (offsets[rank] < 0 || offsets[rank] > room - bytes))
            return tw_fail(TW_ERR_ARGUMENT,
                           "the destination of rank %d, %lld bytes at offset %lld, "
                           "is outside its window of %lld",
                           rank, (long long)bytes, (long long)offsets[rank], (long long)room);
        if (bytes > 0 && offsets[rank] % word_size(desc) != 0)
            return tw_fail(TW_ERR_ARGUMENT, "the offset of rank %d is not a multiple of %d", rank,
                           (int)word_size(desc));
    }
    return TW_OK;
}

/* All that comes before any device is touched. `bytes` receives each local rank's scratch. */
static tw_status lay_out(tw_reshape *reshape, const tw_reshape_desc *desc, int64_t *bytes)
{
    TW_TRY(tw_plan_open(desc->team, desc->device, desc->scratch, &reshape->plan));
    tw_team *team = reshape->plan.team;
    TW_TRY(tw_team_agree(team, read_desc(desc, reshape), NULL));
    TW_TRY(check_same_terms(reshape, desc));
    TW_TRY(gather_layout(reshape, "source", desc->from, &reshape->from));
    TW_TRY(gather_layout(reshape, "destination", desc->to, &reshape->to));
    reshape->allows_in_place =
        !desc->sum || (!reshape->to.wraps && tw_layout_check_disjoint(&reshape->to) == TW_OK);
    if (!desc->sum)
        TW_TRY(tw_layout_check_disjoint(&reshape->from));
    TW_TRY(tw_layout_check_covers(&reshape->from));
    TW_TRY(place_in_window(reshape, desc));
    TW_TRY(tw_team_allocate(team, (size_t)team->local_count * sizeof *reshape->locals, reshape,
                            (void **)&reshape->locals));
    for (int local = 0; local < team->local_count; local++) {
        tw_reshape_lay_out_scratch(reshape, local);
        bytes[local] = reshape->locals[local].deliveries[team->size];
    }
    return TW_OK;
}

/* Each receiver tells all where their parcels go. */
static tw_status share_deliveries(tw_reshape *reshape)
{
    tw_team *team = reshape->plan.team;
    for (int rank = 0; rank < team->size; rank++) {
        int64_t deliveries[TW_MAX_RANKS];
        if (tw_team_lane_of(team, rank) >= 0)
            memcpy(deliveries, reshape->locals[rank - team->rank].deliveries, sizeof deliveries);
        TW_TRY(tw_team_broadcast(team, tw_team_process_of(team, rank), deliveries,
                                 (size_t)team->size * sizeof *deliveries, NULL));
        for (int local = 0; local < team->local_count; local++)
            reshape->locals[local].starts[rank] = deliveries[team->rank + local];
    }
    return TW_OK;
}

static tw_status make_movers(tw_reshape *reshape, const tw_reshape_desc *desc)
{
    const tw_team *team = reshape->plan.team;
    const int threads = tw_plan_threads(&reshape->plan, desc->threads);
    for (int local = 0; local < team->local_count; local++) {
        tw_reshape_rank *own = &reshape->locals[local];
        own->sends.desc = own->receives.desc = (tw_mover_desc){
            tw_team_device(team, local), desc->element_size, word_size(desc), desc->sum, threads};
        TW_TRY(tw_reshape_schedule(reshape, local));
        TW_TRY(tw_mover_load(&own->sends));
        TW_TRY(tw_mover_load(&own->receives));
    }
    return TW_OK;
}

static tw_status build(tw_reshape *reshape, const tw_reshape_desc *desc)
{
    int64_t bytes[TW_MAX_RANKS];
    TW_TRY(lay_out(reshape, desc, bytes));
    TW_TRY(share_deliveries(reshape));
    TW_TRY(tw_plan_reserve(&reshape->plan, bytes));
    return tw_team_agree(reshape->plan.team, make_movers(reshape, desc), NULL);
}

tw_status tw_reshape_create(const tw_reshape_desc *desc, tw_reshape **reshape)
{
    TW_REQUIRE(desc);
    tw_reshape *made;
    TW_TRY(tw_team_allocate(desc->team, sizeof *made, reshape, (void **)&made));
    const tw_status status = build(made, desc);
    if (status == TW_OK)
        *reshape = made;
    else
        tw_reshape_destroy(made);
    return status;
}

tw_status tw_reshape_scratch_needed(const tw_reshape_desc *desc, int64_t *bytes)
{
    TW_REQUIRE(desc);
    tw_reshape *draft;
    int64_t each[TW_MAX_RANKS] = {0};
    TW_TRY(tw_team_allocate(desc->team, sizeof *draft, bytes, (void **)&draft));
    const tw_status status = lay_out(draft, desc, each);
    if (status == TW_OK)
        *bytes = tw_largest(each, draft->plan.team->local_count);
    tw_reshape_destroy(draft);
    return status;
}

void tw_reshape_destroy(tw_reshape *reshape)
{
    if (!reshape)
        return;
    tw_plan_wait(&reshape->plan);
    for (int local = 0; reshape->locals && local < reshape->plan.team->local_count; local++) {
        tw_mover_destroy(&reshape->locals[local].receives);
        tw_mover_destroy(&reshape->locals[local].sends);
    }
    free(reshape->locals);
    tw_layout_destroy(&reshape->to);
    tw_layout_destroy(&reshape->from);
    tw_plan_close(&reshape->plan);
    free(reshape);
}

int64_t tw_reshape_scratch_bytes(const tw_reshape *reshape)
{
    if (!reshape)
        return 0;
    const tw_reshape_rank *own = &reshape->locals[0];
    return (reshape->plan.shares ? 0 : own->deliveries[reshape->plan.team->size]) +
           (own->sends.count + own->receives.count) * (int64_t)sizeof(tw_move_block);
}
