/* Teams: the ranks that share a distributed array, all on one machine.
 *
 * A rank is one device's share of the work. A process holds one rank for each device that it lists,
 * and the ranks are numbered process by process. A *collective* call is made once by every process
 * of the team, in the same order, and fails on all of them or on none. Wherever a call takes a
 * team, NULL means one rank on its own. */
#ifndef TILEWAVE_COMM_H
#define TILEWAVE_COMM_H

#include <tilewave/runtime.h>

#define TW_MAX_RANKS 512

typedef struct tw_team tw_team;

/* How the processes of a team first find each other. tw_bootstrap_launcher and, in
 * <tilewave/mpi.h>, tw_bootstrap_mpi fill one in. Only tw_team_create uses it. */
typedef struct tw_bootstrap {
    int process;   /* this one, from 0 */
    int processes; /* 0 means 1 */
    /* Gathers `bytes` from every process into `all`, in process order. Returns 0 on success. */
    int (*allgather)(void *context, const void *mine, void *all, size_t bytes);
    void *context;
} tw_bootstrap;

/* How one rank's data reaches another. */
typedef enum tw_route {
    TW_ROUTE_MAPPED = 0, /* kernels store straight into the peer's memory */
    TW_ROUTE_STAGED      /* they store into shared host memory, and the peer copies from there */
} tw_route;

typedef struct tw_team_desc {
    tw_bootstrap bootstrap;    /* zero: this process alone */
    tw_device *const *devices; /* one for each rank of this process, of one kind; NULL: the CPU */
    int ndevices;              /* 0 means 1. A device may be listed more than once */
    tw_route route;            /* the route to try first. Peers that cannot be mapped are staged */
} tw_team_desc;

/* Makes a team. Collective. The devices must outlive it. */
TW_API tw_status tw_team_create(const tw_team_desc *desc, tw_team **team);

/* Destroys a team, after its plans. It does not wait for other processes. Accepts NULL. */
TW_API void tw_team_destroy(tw_team *team);

/* The number of ranks, and the first that this process holds. */
TW_API int tw_team_size(const tw_team *team);
TW_API int tw_team_rank(const tw_team *team);

/* The route from one rank to another. `why`, unless NULL, receives the reason for a staged route
 * from one of this process's ranks, or "". The text lives as long as the team. */
TW_API tw_route tw_team_route(const tw_team *team, int from, int to, const char **why);

/* TW_OK while the team is healthy. A team of several processes is poisoned when they make different
 * calls, or when a run fails on any rank or waits for a process that has exited or stopped. Its
 * waits then end, its results are void, and this call, tw_stream_sync and every later use report
 * the cause. All that is left is to destroy it. */
TW_API tw_status tw_team_status(const tw_team *team);

/* Gathers `bytes` from every process into `all`, in process order. Collective. */
TW_API tw_status tw_team_allgather(tw_team *team, const void *mine, void *all, size_t bytes);

/* Waits for every process, and returns TW_OK if all passed TW_OK. Otherwise all return the status
 * of the first that failed, and tw_last_error gives its `message`, after its rank unless all say
 * the same; a NULL message stands for that process's tw_last_error. Collective. */
TW_API tw_status tw_team_agree(tw_team *team, tw_status status, const char *message);

/* A window is device memory on each rank that its peers can store into. */
typedef struct tw_window tw_window;

/* Gives each of this process's ranks `bytes` of window memory, aligned as by tw_alloc. Collective;
 * the sizes may differ. The team must outlive the window. */
TW_API tw_status tw_window_create(tw_team *team, int64_t bytes, tw_window **window);

/* Destroys a window, once this process's work on it is done and after the plans that name it. It is
 * not collective. Accepts NULL. */
TW_API void tw_window_destroy(tw_window *window);

/* The memory of one of this process's ranks; NULL for any other rank, or for no bytes. */
TW_API void *tw_window_memory(const tw_window *window, int rank);

/* Runs `processes` copies of a command on this machine and waits for them, as `tilewave run` does.
 * `argv` ends with NULL, and argv[0] is looked up in PATH. Once a copy fails, the others get a
 * moment to report it and are then killed; they are killed too if the caller dies. `exit_code`
 * receives 0, or the exit status of the first copy that failed. A copy that cannot be started or
 * that dies of a signal makes the call itself fail. */
TW_API tw_status tw_launch(int processes, char *const argv[], int *exit_code);

/* The bootstrap of a process that tw_launch started. In any other process it describes that process
 * alone. */
TW_API tw_status tw_bootstrap_launcher(tw_bootstrap *bootstrap);

#endif
