#include "scratch.h"

#include <stdlib.h>

static cufftResult create(tw_mp_group *group, const void *key, int64_t bytes,
                          tw_mp_scratch **scratch)
{
    tw_mp_scratch *made = malloc(sizeof *made);
    const tw_scratch_desc desc = {.team = group->team, .bytes = bytes};
    tw_scratch *memory;
    cufftResult result = tw_mp_agree(group->team, made ? CUFFT_SUCCESS : tw_mp_fail_memory());
    if (result == CUFFT_SUCCESS)
        result = tw_mp_made(tw_scratch_create(&desc, &memory));
    if (result != CUFFT_SUCCESS || !made) {
        free(made);
        return result;
    }
    *made = (tw_mp_scratch){memory, key, bytes, ++group->scratches_made, 1, group->scratches};
    *scratch = group->scratches = made;
    return CUFFT_SUCCESS;
}

cufftResult tw_mp_scratch_hold(tw_mp_group *group, const void *key, int64_t needed, int64_t wanted,
                               tw_mp_scratch **scratch)
{
    tw_mp_scratch *found = group->scratches;
    while (found && found->key != key)
        found = found->next;
    bool usable = found && found->bytes >= needed;
    const int mine = usable ? found->number : 0;
    int all[TW_MAX_RANKS];
    TW_MP_TRY(tw_mp_made(tw_team_allgather(group->team, &mine, all, sizeof mine)));
    for (int rank = 0; rank < group->size; rank++)
        usable = usable && all[rank] == mine;
    if (!usable)
        return create(group, key, wanted, scratch);
    found->holders++;
    *scratch = found;
    return CUFFT_SUCCESS;
}

void tw_mp_scratch_release(tw_mp_group *group, tw_mp_scratch *scratch)
{
    if (!scratch || --scratch->holders > 0)
        return;
    tw_mp_scratch **link = &group->scratches;
    while (*link != scratch)
        link = &(*link)->next;
    *link = scratch->next;
    tw_scratch_destroy(scratch->memory);
    free(scratch);
}
