/* `tilewave run`: the launcher for one machine. */
#include <stdlib.h>
#include <tilewave/comm.h>

#include "command.h"
#include "error.h"

int launch(int processes, char *const argv[])
{
    int exit_code = EXIT_FAILURE;
    return succeeded(tw_launch(processes, argv, &exit_code)) ? exit_code
                                                             : error_report(EXIT_FAILURE);
}

static int run_main(int argc, char **argv)
{
    options given;
    if (!options_parse(&run_command, argc, argv, &given))
        return error_report(EXIT_USAGE);
    if (!given.ranks) {
        error_set(0, "run needs -n N, the number of processes");
        return error_report(EXIT_USAGE);
    }
    return launch(given.ranks, given.operands);
}

const command run_command = {
    .name = "run",
    .synopsis = " -n N PROGRAM [ARGUMENT]...",
    .summary = "Start N processes of a program on this machine, as one team",
    .details = "The processes find each other through tw_bootstrap_launcher. Once one fails, the\n"
               "others are ended, and the exit status is that of the first to fail.\n\n"
               "  -n, --ranks N   the number of processes\n",
    .options = "n",
    .most_ranks = TW_MAX_RANKS,
    .operands = 1,
    .wraps_command = true,
    .main = run_main,
};
