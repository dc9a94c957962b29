/* Memory that other ranks can reach.
 *
 * A window is device memory on each rank, which a peer on a mapped route stores into directly. In
 * scratch, a rank with any staged sender also has a *mirror*: shared host memory of the same size.
 * Such a sender stores at the same offsets in the mirror, and the owner fetches them from there. */
#ifndef TW_COMM_WINDOW_H
#define TW_COMM_WINDOW_H

#include "comm/team.h"

enum { TW_WINDOW_ALIGNMENT = 256 };

struct tw_window {
    tw_team *team;
    uint64_t name;
    bool borrowed; /* the memory is the caller's */
    int64_t bytes[TW_MAX_RANKS];
    tw_mapping *mappings[2]; /* by tw_memory_kind, then [lane * size + rank] */
};

/* Collective, with a size for each rank of this process, and its memory unless that is NULL. */
tw_status tw_window_make(tw_team *team, const int64_t *bytes, void *const *memory, bool mirrored,
                         tw_window **window);

/* Where one rank's stores to another land: in its window, or in its mirror. `target` is as the
 * sender sees it and `inbox` as the receiver does, and that rank is one of this process's. */
char *tw_window_target(const tw_window *window, int from, int to);
char *tw_window_inbox(const tw_window *window, int from, int to);

/* A board is one piece of zeroed host memory that every process maps, here for `device`.
 * Collective. */
tw_status tw_board_create(tw_team *team, tw_device *device, int64_t bytes, tw_mapping *board);

/* Tries to map a little memory of each rank from each lane, and records the routes. Collective. */
tw_status tw_routes_find(tw_team *team, bool force_staging);

#endif
