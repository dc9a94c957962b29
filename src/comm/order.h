/* Catches processes that make different calls, before they wait for each other for ever.
 *
 * Each process numbers its collective calls and runs, and swaps each into that number's slot of a
 * shared ring. Whoever finds the same number there with another call has found a disagreement. A
 * process a whole ring ahead can hide one, but never invents one. */
#ifndef TW_COMM_ORDER_H
#define TW_COMM_ORDER_H

#include <stdatomic.h>

#include <tilewave/comm.h>

typedef struct {
    _Atomic uint64_t slots[1024];
} tw_call_ring;

typedef struct {
    tw_call_ring *_Atomic ring; /* NULL while the calls go unchecked */
    _Atomic uint64_t calls;
} tw_call_order;

/* Any other call is a run, named by a number of the caller's. */
enum { TW_CALL_COLLECTIVE };

/* Records this process's next call. A disagreement poisons the team, which may be NULL. */
tw_status tw_team_enter(tw_team *team, uint64_t call);

#endif
