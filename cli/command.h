/* The commands of `tilewave`, and the options that they share. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <tilewave/fft.h>

typedef struct command {
    const char *name;
    const char *synopsis; /* what follows the name */
    const char *summary;  /* one line */
    const char *details;  /* the rest of its --help */
    const char *options;  /* those that it accepts, by their letters in options.c */
    int most_ranks;       /* for --ranks */
    int operands;         /* how many it takes */
    bool models;          /* --device may be h100 */
    bool wraps_command;   /* any more words follow the operands, and none is an option of ours */
    int (*main)(int argc, char **argv); /* takes the whole command line; returns the exit code */
} command;

extern const command fft_command, plan_command, info_command, run_command;

typedef struct options {
    bool inverse, real, odd;
    int ranks; /* 0: not given */
    tw_device_kind device;
    bool h100; /* a model of one, in place of the device */
    tw_fft_layout layout;
    char **operands; /* ends with NULL */
} options;

/* Parses what follows the command's name. For --help, it prints the help and exits. */
bool options_parse(const command *self, int argc, char **argv, options *out);

/* A kind of device, as --device spells it. */
const char *device_kind_name(tw_device_kind kind);

/* Opens the device that --device asks for. Process p takes number p modulo their count. */
bool options_open_device(const options *given, int process, tw_device **device);

/* Runs copies of a program. Returns the exit code, having reported any failure of its own. */
int launch(int processes, char *const argv[]);

#endif
