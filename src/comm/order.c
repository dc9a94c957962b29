#include "comm/order.h"

#include "comm/team.h"
#include "core/size.h"

/* A slot holds a call's number above this many bits of the call. */
enum { CALL_BITS = 24, CALL_MASK = (1 << CALL_BITS) - 1 };

static const char *name_of(uint64_t entry)
{
    return (entry & CALL_MASK) == TW_CALL_COLLECTIVE ? "makes a collective call" : "starts a run";
}

tw_status tw_team_enter(tw_team *team, uint64_t call)
{
    TW_TRY(tw_team_status(team));
    tw_call_ring *ring = team ? team->order.ring : NULL;
    if (!ring)
        return TW_OK;
    const uint64_t number = ++team->order.calls, mine = number << CALL_BITS | (call & CALL_MASK);
    const uint64_t theirs = atomic_exchange(&ring->slots[number % TW_LENGTH(ring->slots)], mine);
    if (theirs == mine || theirs >> CALL_BITS != mine >> CALL_BITS)
        return TW_OK;
    const bool both_run = name_of(mine) == name_of(theirs);
    tw_fault_raise(&team->vitals->fault, TW_ERR_MISMATCH,
                   "the ranks disagree: rank %d %s where another %s", team->rank, name_of(mine),
                   both_run ? "runs a different plan or direction" : name_of(theirs));
    return tw_team_status(team);
}
