#include "bootstrap.h"

#include <stdlib.h>

/* Whether the launcher of Open MPI, MPICH or Slurm started this process as one of several. */
static bool in_mpi_job(void)
{
    static const char *const sizes[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        const char *size = getenv(sizes[i]);
        if (size)
            return strtol(size, NULL, 10) > 1;
    }
    return false;
}

static cufftResult from_mpi(tw_mp_comm comm, bool may_start, tw_bootstrap *bootstrap)
{
    if (!comm.locate)
        return tw_mp_fail(
            CUFFT_SETUP_FAILED,
            "only MPI can find the other processes, but cufftMp.h was compiled without <mpi.h>: "
            "compile with MPI, or use CUFFT_COMM_NONE and `tilewave run`");
    *bootstrap = (tw_bootstrap){.allgather = comm.allgather, .context = comm.handle};
    if (!comm.locate(comm.handle, may_start, &bootstrap->process, &bootstrap->processes))
        return tw_mp_fail(CUFFT_INVALID_VALUE, "the communicator is null, or MPI is not running");
    return CUFFT_SUCCESS;
}

static cufftResult from_launcher(tw_mp_comm comm, tw_bootstrap *bootstrap)
{
    TW_MP_TRY(tw_mp_made(tw_bootstrap_launcher(bootstrap)));
    if (bootstrap->allgather)
        return CUFFT_SUCCESS;
    /* A running MPI knows its world under any launcher. */
    int process, processes;
    const bool running = comm.locate && comm.locate(NULL, false, &process, &processes);
    comm.handle = NULL;
    return running || in_mpi_job() ? from_mpi(comm, true, bootstrap) : CUFFT_SUCCESS;
}

cufftResult tw_mp_bootstrap(tw_mp_comm comm, tw_bootstrap *bootstrap)
{
    if (comm.type == CUFFT_COMM_NONE)
        return from_launcher(comm, bootstrap);
    if (comm.type != CUFFT_COMM_MPI)
        return tw_mp_fail(CUFFT_INVALID_VALUE, "%d is not a type of communicator", (int)comm.type);
    if (!comm.handle)
        return tw_mp_fail(CUFFT_INVALID_VALUE, "CUFFT_COMM_MPI needs a pointer to an MPI_Comm");
    return from_mpi(comm, false, bootstrap);
}
