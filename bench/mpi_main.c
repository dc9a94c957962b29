/* tilewave-bench-mpi DEVICE CASE FILE: measures one case over all the processes of an MPI job,
 * and leaves the result in FILE for tilewave-bench. */
#include <stdio.h>

#include <tilewave/mpi.h>

#include "case.h"
#include "failure.h"

static bool save(const char *path, const result *measured)
{
    FILE *file = fopen(path, "wb");
    if (!file)
        return fail("cannot open %s: %m", path);
    const bool written = fwrite(measured, sizeof *measured, 1, file) == 1;
    return (fclose(file) == 0 && written) || fail("cannot write %s: %m", path);
}

static bool measure(const char *device, const char *text, const char *path)
{
    rig r;
    if (!rig_open(&r, device))
        return false;
    MPI_Comm comm = MPI_COMM_WORLD;
    const tw_team_desc desc = {.bootstrap = tw_bootstrap_mpi(&comm), .devices = &r.device};
    result measured;
    const bool ok = succeeded(tw_team_create(&desc, &r.world)) &&
                    case_measure(&r, text, &measured) &&
                    (tw_team_rank(r.world) > 0 || save(path, &measured));
    rig_close(&r);
    return ok;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("tilewave-bench starts this program for cases with several processes.\n", stderr);
        return 2;
    }
    MPI_Init(&argc, &argv);
    if (!measure(argv[1], argv[2], argv[3])) {
        fprintf(stderr, "tilewave-bench-mpi: %s\n", failure());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    MPI_Finalize();
    return 0;
}
