/* `tilewave fft`: finds the processes that share the job, starting them if nothing else has. */
#include <limits.h>
#include <signal.h>
#include <stdlib.h>

#include "command.h"
#include "error.h"
#include "job.h"

static int launch_copies(int processes, char **argv)
{
    static char program[PATH_MAX];
    if (!realpath("/proc/self/exe", program)) {
        error_set(errno, "cannot find this program's own file");
        return error_report(EXIT_FAILURE);
    }
    argv[0] = program;
    return launch(processes, argv);
}

static bool was_launched(tw_bootstrap bootstrap)
{
    return bootstrap.allgather != NULL;
}

static bool check_options(const options *given, tw_bootstrap bootstrap)
{
    if (given->odd && !(given->inverse && given->real))
        return fail("--odd needs --inverse and --real");
    if (given->ranks && was_launched(bootstrap) && given->ranks != bootstrap.processes)
        return fail("--ranks %d conflicts with 'tilewave run -n %d'", given->ranks,
                    bootstrap.processes);
    return true;
}

static int fft_main(int argc, char **argv)
{
    tw_team_desc everyone = {0};
    if (!succeeded(tw_bootstrap_launcher(&everyone.bootstrap)))
        return error_report(EXIT_FAILURE);
    const tw_bootstrap bootstrap = everyone.bootstrap;
    options given;
    const bool understood =
        options_parse(&fft_command, argc, argv, &given) && check_options(&given, bootstrap);
    if (understood && given.ranks > 1 && !was_launched(bootstrap))
        return launch_copies(given.ranks, argv);

    /* A limit on file size should fail a write, not kill the process. */
    signal(SIGXFSZ, SIG_IGN);

    /* This team needs no device, so it can spread even the news that a device is missing. */
    tw_team *peers = NULL;
    const tw_status joined = tw_team_create(&everyone, &peers);
    int exit_code = EXIT_FAILURE;
    if (succeeded(joined)) {
        if (!job_agree(peers, understood))
            exit_code = EXIT_USAGE;
        else if (job_run(&given, bootstrap, peers))
            exit_code = EXIT_SUCCESS;
    }
    tw_team_destroy(peers);
    /* Process 0 speaks for all, unless it may be the one that never came. */
    const bool speaks = bootstrap.process == 0 || joined == TW_ERR_PEER;
    return exit_code != EXIT_SUCCESS && speaks ? error_report(exit_code) : exit_code;
}

const command fft_command = {
    .name = "fft",
    .synopsis = " IN.npy OUT.npy [--inverse] [--real] [--odd] [--ranks N] [--layout KIND] "
                "[--device auto|cpu|cuda]",
    .summary = "Transform a .npy file, as NumPy's fftn, ifftn, rfftn or irfftn does",
    .details =
        "IN holds bool, integer, float or complex data, with up to three axes longer than 1.\n"
        "Half and single precision give single; the rest give double. OUT appears whole or\n"
        "not at all, and may be the same file as IN.\n\n"
        "  --inverse       the inverse transform, divided by the number of points\n"
        "  --real          from real data to half of its spectrum; with --inverse, back\n"
        "  --odd           with --inverse --real: the output's last length is the odd 2m - 1,\n"
        "                  not 2m - 2, where m is the input's\n"
        "  -n, --ranks N   share the work among N processes (default 1, or those of\n"
        "                  'tilewave run'); process p takes GPU p modulo their number\n"
        "  --layout KIND   how the ranks share the array: slab, pencil, brick or auto (the\n"
        "                  default: slabs, or pencils once the ranks outnumber the planes)\n"
        "  --device KIND   auto (the default: a GPU if there is one), cpu or cuda\n",
    .options = "ironld",
    .most_ranks = TW_MAX_RANKS,
    .operands = 2,
    .main = fft_main,
};
