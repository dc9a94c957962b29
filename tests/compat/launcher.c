/* CUFFT_COMM_NONE in a program that never starts MPI, under mpiexec or `tilewave run`. Its argument
 * is the number of processes. */
#include <stdlib.h>
#include <tilewave/comm.h>

#include "field.h"

/* The interface has no call that tells a process its rank. */
static void find_place(void)
{
    int has_mpi;
    tw_bootstrap job;
    MPI_Initialized(&has_mpi);
    EXPECT(tw_bootstrap_launcher(&job) == TW_OK);
    EXPECT(!has_mpi || job.processes == 1);
    rank = job.process;
    ranks = job.processes;
    if (has_mpi)
        enter(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    const field f = {CUFFT_C2C, 3, {6, 5, 8}};
    cufftHandle earlier, later;
    size_t work;
    OK(cufftCreate(&earlier));
    OK(cufftMpAttachComm(earlier, CUFFT_COMM_NONE, NULL));
    OK(cufftMakePlan3d(earlier, f.n[0], f.n[1], f.n[2], f.type, &work));
    OK(cufftCreate(&later));
    OK(cufftMpMakePlan3d(later, f.n[0], f.n[1], f.n[2], f.type, NULL, CUFFT_COMM_NONE, &work));
    find_place();
    EXPECT(argc == 2 && ranks == strtol(argv[1], NULL, 10));
    expect_round_trip(f, earlier, later, CUFFT_XT_FORMAT_INPLACE, x_slab(f), y_slab(f));
    OK(cufftDestroy(earlier));
    OK(cufftDestroy(later));
    return 0;
}
