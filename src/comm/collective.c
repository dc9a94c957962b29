/* A team's collectives on the host, and its state of health. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "comm/team.h"

tw_status tw_team_status(const tw_team *team)
{
    return team && team->vitals ? tw_fault_check(&team->vitals->fault) : TW_OK;
}

tw_status tw_team_poison(tw_team *team, tw_status status)
{
    if (status != TW_OK && team->vitals)
        tw_fault_raise(&team->vitals->fault, TW_ERR_PEER, "rank %d: %s", team->rank,
                       tw_last_error());
    return status;
}

tw_status tw_team_broadcast(tw_team *team, int process, void *data, size_t bytes, int *fd)
{
    const tw_status status = tw_mesh_broadcast(&team->mesh, process, data, bytes, fd);
    if (status == TW_OK || !team->vitals)
        return status;
    /* Every process reports the first failure, not the departures that it causes. */
    tw_fault_raise(&team->vitals->fault, status, "%s", tw_last_error());
    return tw_team_status(team);
}

tw_status tw_team_allgather(tw_team *team, const void *mine, void *all, size_t bytes)
{
    if (bytes == 0)
        return tw_team_agree(team, TW_OK, NULL);
    if (!mine || !all) {
        tw_set_error("tw_team_allgather: a buffer is NULL");
        return team ? tw_team_poison(team, TW_ERR_ARGUMENT) : TW_ERR_ARGUMENT;
    }
    TW_TRY(tw_team_enter(team, TW_CALL_COLLECTIVE));
    memmove((char *)all + (team ? team->mesh.process : 0) * bytes, mine, bytes);
    for (int p = 0; team && p < team->mesh.processes; p++)
        TW_TRY(tw_team_broadcast(team, p, (char *)all + p * bytes, bytes, NULL));
    return TW_OK;
}

tw_status tw_team_gather(tw_team *team, const void *mine, void *all, size_t bytes)
{
    memmove((char *)all + team->rank * bytes, mine, team->local_count * bytes);
    for (int p = 0; p < team->mesh.processes; p++) {
        const int first = team->first_ranks[p], count = team->first_ranks[p + 1] - first;
        TW_TRY(tw_team_broadcast(team, p, (char *)all + first * bytes, count * bytes, NULL));
    }
    return TW_OK;
}

tw_status tw_team_allocate(tw_team *team, size_t size, const void *result, void **memory)
{
    void *made = calloc(1, size);
    tw_status status = !result ? tw_fail(TW_ERR_ARGUMENT, "the pointer for the result is NULL")
                       : made  ? TW_OK
                               : tw_fail_memory();
    status = tw_team_agree(team, status, NULL);
    if (status == TW_OK)
        *memory = made;
    else
        free(made);
    return status;
}

typedef struct {
    tw_status status;
    char message[TW_MESSAGE_SIZE];
} verdict;

tw_status tw_team_agree(tw_team *team, tw_status status, const char *message)
{
    verdict mine = {status, ""}, first = {TW_OK, ""};
    if (status != TW_OK)
        snprintf(mine.message, sizeof mine.message, "%s", message ? message : tw_last_error());
    if (!team || team->mesh.processes == 1)
        return status == TW_OK ? TW_OK : tw_fail(status, "%s", mine.message);
    TW_TRY(tw_team_enter(team, TW_CALL_COLLECTIVE));
    int culprit = 0;
    bool unanimous = true;
    for (int p = 0; p < team->mesh.processes; p++) {
        verdict theirs = mine;
        TW_TRY(tw_team_broadcast(team, p, &theirs, sizeof theirs, NULL));
        unanimous &= theirs.status == status && strcmp(theirs.message, mine.message) == 0;
        if (first.status == TW_OK) {
            first = theirs;
            culprit = team->first_ranks[p];
        }
    }
    if (first.status == TW_OK)
        return TW_OK;
    return unanimous ? tw_fail(status, "%s", first.message)
                     : tw_fail(first.status, "rank %d: %s", culprit, first.message);
}
