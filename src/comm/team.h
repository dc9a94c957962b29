/* The inside of a team.
 *
 * The ranks of this process are grouped into *lanes*, one for each distinct device. A lane's ranks
 * run one after another on one stream, so they can share scratch, kernels and mappings. Lane 0
 * holds the process's first rank. */
#ifndef TW_COMM_TEAM_H
#define TW_COMM_TEAM_H

#include "comm/monitor.h"

typedef struct {
    tw_device *device; /* as the user listed it */
    int lane;
    tw_fault_watch watch;
} tw_local_rank;

struct tw_team {
    atomic_int holders; /* its maker, and what was made on it; tw_team_destroy counts down */
    _Atomic uint64_t names;
    tw_mesh mesh;
    int size, rank;
    int *first_ranks; /* by process, and then `size` */
    int local_count, lane_count;
    tw_local_rank *locals;
    tw_device **lanes;
    int core_sharers; /* processes that may run on this one's cores, itself included */

    bool *staged;   /* [from * size + to] */
    char **reasons; /* [lane * size + to], where staged */

    /* Only with several processes: */
    int64_t timeout_ms;
    tw_mapping vitals_mapping;
    tw_vitals *vitals;
    tw_monitor *monitor;
    tw_call_order order;
};

static inline tw_team *tw_team_hold(tw_team *team)
{
    team->holders++;
    return team;
}

/* The team that a description asks for: `given`, or else a new one of `device` alone. The caller
 * destroys either, also after a failure. */
tw_status tw_team_hold_or_create(tw_team *given, tw_device *device, tw_team **team);

/* Whether two teams are one, or single ranks on one device. */
bool tw_team_is_like(const tw_team *a, const tw_team *b);

static inline bool tw_team_is_one_lane(const tw_team *team)
{
    return team->mesh.processes == 1 && team->lane_count == 1;
}

/* A number for an object that all processes make together, the same on each and never 0. */
static inline uint64_t tw_team_new_name(tw_team *team)
{
    return ++team->names;
}

int tw_team_process_of(const tw_team *team, int rank);

/* The lane of one of this process's ranks, or -1 for any other rank. */
static inline int tw_team_lane_of(const tw_team *team, int rank)
{
    const int local = rank - team->rank;
    return local >= 0 && local < team->local_count ? team->locals[local].lane : -1;
}

/* The device that runs the process's rank number `local`. */
static inline tw_device *tw_team_device(const tw_team *team, int local)
{
    return team->lanes[team->locals[local].lane];
}

/* Tells the other processes of a failure that would leave them waiting for this one, with this
 * thread's error message. Returns `status`, and does nothing for TW_OK. */
tw_status tw_team_poison(tw_team *team, tw_status status);

/* Gathers `bytes` from every rank into `all`; `mine` holds those of this process's. Collective. */
tw_status tw_team_gather(tw_team *team, const void *mine, void *all, size_t bytes);

/* Zeroed memory for an object that a collective call will return through `result`. */
tw_status tw_team_allocate(tw_team *team, size_t size, const void *result, void **memory);

/* tw_mesh_broadcast, with a failure poisoning the team. */
tw_status tw_team_broadcast(tw_team *team, int process, void *data, size_t bytes, int *fd);

#endif
