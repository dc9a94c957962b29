/* Teams from MPI communicators. This is a program of its own, which mpiexec starts. */
#include <tilewave/mpi.h>

#include "support/trial.h"

static void check_communicator(MPI_Comm comm)
{
    tw_device *device = test_device(0);
    const tw_team_desc desc = {.bootstrap = tw_bootstrap_mpi(&comm), .devices = &device};
    tw_team *team;
    int rank, size;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    assert_ok(tw_team_create(&desc, &team));
    assert_int_equal(tw_team_rank(team), rank);
    assert_int_equal(tw_team_size(team), size);
    check_fft((setup){.problem = "r2c f64 10x7x12", .team = team});
    tw_team_destroy(team);
}

TEST(the_world_and_its_reversed_halves_make_teams)
{
    MPI_Comm half;
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
    check_communicator(MPI_COMM_WORLD);
    check_communicator(half);
    MPI_Comm_free(&half);
    MPI_Finalize();
}
