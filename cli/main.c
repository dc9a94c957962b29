/* The `tilewave` command: finds the command that the first word names, and runs it. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "command.h"
#include "error.h"

static const command *const commands[] = {&fft_command, &plan_command, &info_command, &run_command,
                                          NULL};

static void print_usage(FILE *stream)
{
    fputs("Usage: tilewave COMMAND [ARGUMENT]...\n"
          "       tilewave --help | --version\n\n"
          "Distributed Fourier transforms on GPUs and CPUs.\n\n",
          stream);
    for (const command *const *each = commands; *each; each++)
        fprintf(stream, "  %-5s %s\n", (*each)->name, (*each)->summary);
    fputs("\n'tilewave COMMAND --help' describes a command.\n", stream);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("tilewave %s\n", tw_version_string());
        return EXIT_SUCCESS;
    }
    for (const command *const *each = commands; *each; each++)
        if (strcmp(argv[1], (*each)->name) == 0)
            return (*each)->main(argc, argv);
    error_set(0, "unknown command '%s'; 'tilewave --help' lists the commands", argv[1]);
    return error_report(EXIT_USAGE);
}

/* A file that took the place of a closed standard stream would receive our messages. */
static void hold_standard_streams(void)
{
    int fd;
    do
        fd = open("/dev/null", O_RDONLY);
    while (fd >= 0 && fd <= STDERR_FILENO);
    if (fd >= 0)
        close(fd);
}

int main(int argc, char **argv)
{
    hold_standard_streams();
    signal(SIGCHLD, SIG_DFL); /* if it came ignored, the launcher could not see a failure */
    const int exit_code = dispatch(argc, argv);
    if (fflush(stdout) == 0)
        return exit_code;
    error_set(errno, "cannot write to standard output");
    return error_report(EXIT_FAILURE);
}
