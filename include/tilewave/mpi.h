/* Teams from MPI communicators. This is inline code, compiled against the program's own MPI, so one
 * libtilewave serves every MPI. */
#ifndef TILEWAVE_MPI_H
#define TILEWAVE_MPI_H

#include <mpi.h>
#include <tilewave/comm.h>

static inline int tw_mpi_allgather(void *comm, const void *mine, void *all, size_t bytes)
{
    return MPI_Allgather(mine, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE,
                         *(MPI_Comm *)comm) != MPI_SUCCESS;
}

/* The bootstrap for a team of the communicator's processes, in its order. `comm` must stay valid
 * until tw_team_create returns. */
static inline tw_bootstrap tw_bootstrap_mpi(MPI_Comm *comm)
{
    tw_bootstrap bootstrap = {0, 0, tw_mpi_allgather, comm};
    MPI_Comm_rank(*comm, &bootstrap.process);
    MPI_Comm_size(*comm, &bootstrap.processes);
    return bootstrap;
}

#endif
