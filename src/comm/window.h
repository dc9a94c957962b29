/* Memory that other ranks can reach.
 *
 * A window is device memory on each rank, which a peer on a mapped route stores into directly. A
 * rank with any staged sender also has a *mirror*: shared host memory of the same size. Such a
 * sender stores at the same offsets in the mirror, and the owner copies them to its window. */
#ifndef TW_COMM_WINDOW_H
#define TW_COMM_WINDOW_H

#include "comm/team.h"

struct tw_window {
    const tw_team *team;
    tw_mapping *mappings[2]; /* by tw_memory_kind, then [lane * size + rank] */
};

/* Collective, with the same sizes, one for each rank, on every process. Destroy it after a failure
 * too; a zeroed struct is accepted. */
tw_status tw_window_make(tw_team *team, const int64_t *bytes, tw_window *window);
void tw_window_release(tw_window *window);

/* A rank's window (TW_MEMORY_DEVICE) or mirror (TW_MEMORY_HOST) as a lane sees it. */
char *tw_window_address(const tw_window *window, tw_memory_kind kind, int lane, int rank);

/* Where one of this process's ranks stores what it sends to any rank. */
char *tw_window_target(const tw_window *window, int from, int to);

/* A board is one piece of zeroed host memory that every process maps, here for `device`.
 * Collective. */
tw_status tw_board_create(tw_team *team, tw_device *device, int64_t bytes, tw_mapping *board);

/* Tries to map a little memory of each rank from each lane, and records the routes. Collective. */
tw_status tw_routes_find(tw_team *team, bool force_staging);

#endif
