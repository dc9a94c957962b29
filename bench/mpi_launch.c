/* Starts the MPI program under mpiexec, and reads its result back from a temporary file. */
#include "mpi_launch.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "failure.h"

/* Keeps Open MPI on this machine, unless the user says otherwise. Other MPIs ignore these. */
static const char *const environment[][2] = {
    {"OMPI_MCA_pml", "ob1"},
    {"OMPI_MCA_btl", "self,vader"},
    {"OMPI_MCA_oob_tcp_if_include", "lo"},
    {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
    {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
    {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
};

static bool find_program(char path[PATH_MAX])
{
    static const char suffix[] = "-mpi";
    const ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - sizeof suffix);
    if (length < 0)
        return false;
    memcpy(path + length, suffix, sizeof suffix);
    return access(path, X_OK) == 0;
}

bool mpi_available(void)
{
    char path[PATH_MAX];
    return find_program(path);
}

bool mpi_measure(const rig *r, int processes, const char *text, result *out)
{
    char program[PATH_MAX], file[PATH_MAX], count[16];
    if (!find_program(program))
        return fail("tilewave-bench-mpi is missing");
    const char *folder = getenv("TMPDIR");
    snprintf(file, sizeof file, "%s/tilewave-bench-XXXXXX", folder && *folder ? folder : "/tmp");
    const int fd = mkstemp(file);
    if (fd < 0)
        return fail("cannot create %s: %m", file);
    for (size_t i = 0; i < sizeof environment / sizeof environment[0]; i++)
        setenv(environment[i][0], environment[i][1], false);

    snprintf(count, sizeof count, "%d", processes);
    char *argv[] = {"mpiexec",    "-n", count, program, (char *)r->backend->name,
                    (char *)text, file, NULL};
    int code;
    const bool ok = succeeded(tw_launch(1, argv, &code)) &&
                    ((code == 0 && read(fd, out, sizeof *out) == sizeof *out) ||
                     fail("mpiexec gave no result, and exit status %d", code));
    close(fd);
    unlink(file);
    return ok;
}
