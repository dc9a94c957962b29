/* tilewave-bench checks Tilewave against the best-known library for a job, and times both. */
#include <getopt.h>
#include <stdlib.h>

#include "case.h"
#include "failure.h"
#include "lists.h"
#include "mpi_launch.h"
#include "report.h"

enum { EXIT_USAGE = 2 };

static void usage(FILE *file)
{
    fputs(
        "usage: tilewave-bench [--device cpu|cuda] [--json FILE] CASE...\n\n"
        "Checks each case against a peer (cuFFT, FFTW, MPI or a copy) and times both in turn.\n"
        "The device is the GPU if there is one. A wrong result gives exit status 1.\n\n"
        "A case is one argument:\n"
        "  \"fft c2c|r2c|c2r f32|f64 NxNxN [batch=N] [ranks=N] [threads=N] [place=in|out]\n"
        "   [layout=slab|pencil|brick] [direction=inverse]\"\n"
        "  \"reshape f32|f64|c32|c64|bBYTES NxNxNxN [OPTION]...\", with axes named x, y, z and w:\n"
        "    ranks=N threads=N\n"
        "    from=AXES to=AXES     the axes that each side splits; x and y unless given\n"
        "    order=AXES            the destination's axes, from the outermost\n"
        "    into=buffer|window    the destination's memory\n"
        "    halo=N                periodic ghost cells, with to= as from= unless given\n"
        "    op=copy|sum           fill the ghost cells, or add them to their owners\n"
        "    place=out|in          in: only the ghost cells move\n"
        "    processes=yes|no      one for each rank; yes on the CPU and no on a GPU unless given\n"
        "    peer=copy|alltoallw|alltoallv   between processes on the CPU, alltoallw for a\n"
        "                                    window and else alltoallv, with pack and unpack\n"
        "or the name of a list:\n",
        file);
    lists_describe(file);
}

static bool run_case(rig *r, const char *text, report *out)
{
    int processes;
    result measured;
    const bool ok = case_processes(r, text, &processes) &&
                    (processes > 1 && mpi_available() ? mpi_measure(r, processes, text, &measured)
                                                      : case_measure(r, text, &measured));
    if (ok)
        report_row(out, text, &measured);
    else
        fprintf(stderr, "tilewave-bench: %s: %s\n", text, failure());
    return ok;
}

/* A list gets a table of its own. */
static bool run_list(rig *r, const list *cases, report *out)
{
    bool ok = true;
    char text[128];
    report_summary(out);
    for (int i = 0; list_case(cases, i, text, sizeof text); i++)
        ok &= run_case(r, text, out);
    report_summary(out);
    return ok;
}

static bool run_all(rig *r, char **arguments, FILE *json)
{
    bool ok = true;
    report out;
    report_begin(&out, r, json);
    for (; *arguments; arguments++) {
        const list *cases = list_find(*arguments);
        ok &= cases ? run_list(r, cases, &out) : run_case(r, *arguments, &out);
    }
    report_summary(&out);
    return ok && out.wrong == 0;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"device", required_argument, NULL, 'd'},
                                            {"json", required_argument, NULL, 'j'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    const char *device = NULL, *path = NULL;
    int option;
    while ((option = getopt_long(argc, argv, "h", options, NULL)) == 'd' || option == 'j')
        *(option == 'd' ? &device : &path) = optarg;
    if (option != -1 || optind == argc) {
        usage(option == 'h' ? stdout : stderr);
        return option == 'h' ? EXIT_SUCCESS : EXIT_USAGE;
    }

    rig r;
    if (!rig_open(&r, device)) {
        fprintf(stderr, "tilewave-bench: %s\n", failure());
        return EXIT_FAILURE;
    }
    FILE *json = path ? fopen(path, "w") : NULL;
    const bool ok = (json || !path) && run_all(&r, argv + optind, json);
    const bool saved = !path || (json && !(ferror(json) | fclose(json)));
    if (!saved)
        fprintf(stderr, "tilewave-bench: cannot write %s: %m\n", path);
    rig_close(&r);
    return ok && saved ? EXIT_SUCCESS : EXIT_FAILURE;
}
