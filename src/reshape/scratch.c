#include "reshape/scratch.h"

#include <stdlib.h>

static tw_status prepare(tw_scratch *scratch, const int64_t *bytes, void *const *memory)
{
    tw_team *team = scratch->team;
    TW_TRY(tw_window_make(team, bytes, memory, true, &scratch->window));
    TW_TRY(tw_handshake_create(team, &scratch->handshake));
    tw_status status = tw_lanes_create(team, &scratch->lanes);
    if (status == TW_OK)
        status = tw_turns_create(team->lanes[0], &scratch->turns);
    return tw_team_agree(team, status, NULL);
}

tw_status tw_scratch_make(tw_team *team, const int64_t *bytes, void *const *memory,
                          tw_scratch **scratch)
{
    tw_scratch *made;
    TW_TRY(tw_team_allocate(team, sizeof *made, scratch, (void **)&made));
    *made = (tw_scratch){.holders = 1, .team = tw_team_hold(team)};
    const tw_status status = prepare(made, bytes, memory);
    if (status == TW_OK)
        *scratch = made;
    else
        tw_scratch_destroy(made);
    return status;
}

tw_status tw_scratch_create(const tw_scratch_desc *desc, tw_scratch **scratch)
{
    TW_REQUIRE(desc);
    int64_t bytes[TW_MAX_RANKS];
    for (int local = 0; local < TW_MAX_RANKS; local++)
        bytes[local] = desc->bytes;
    tw_team *team = NULL;
    tw_status status = tw_team_hold_or_create(desc->team, desc->device, &team);
    if (status == TW_OK)
        status = tw_scratch_make(team, bytes, desc->memory, scratch);
    tw_team_destroy(team);
    return status;
}

void tw_scratch_destroy(tw_scratch *scratch)
{
    if (!scratch || --scratch->holders > 0)
        return;
    tw_turns_destroy(&scratch->turns);
    tw_lanes_destroy(&scratch->lanes);
    tw_handshake_destroy(&scratch->handshake);
    tw_window_destroy(scratch->window);
    tw_team_destroy(scratch->team);
    free(scratch);
}
