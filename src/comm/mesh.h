/* A Unix socket between each two processes of a team. The mesh carries the host's collectives and
 * the descriptors of shared memory, and a socket that closes tells of a process that is gone.
 *
 * Addresses are abstract, so nothing is left in a file system, and both ends check that the other
 * belongs to the same user. */
#ifndef TW_COMM_MESH_H
#define TW_COMM_MESH_H

#include <tilewave/comm.h>

typedef struct {
    int process, processes;
    int *sockets; /* by process; -1 for this one */
                  /* Is asked now and then while we wait for a process. A failure ends the wait. */
    tw_status (*patience)(void *context, int process, int64_t waited_ms);
    void *context;
} tw_mesh;

/* Collective over the bootstrap. `status` is this process's state so far: if it is a failure on any
 * process, all fail with its message. Close the mesh after a failure too. */
tw_status tw_mesh_connect(const tw_bootstrap *bootstrap, tw_status status, tw_mesh *mesh);
void tw_mesh_close(tw_mesh *mesh);

/* Sends `data` from `root` to the others, and with it `*fd` unless that is -1 or `fd` is NULL. Each
 * receiver gets its own descriptor, or -1. */
tw_status tw_mesh_broadcast(const tw_mesh *mesh, int root, void *data, size_t bytes, int *fd);

#endif
