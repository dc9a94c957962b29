/* One table of options and one parser serve every command. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tilewave/comm.h>

#include "command.h"
#include "error.h"
#include "problem.h"

static const struct option long_options[] = {
    {"help", no_argument, NULL, 'h'},         {"inverse", no_argument, NULL, 'i'},
    {"real", no_argument, NULL, 'r'},         {"odd", no_argument, NULL, 'o'},
    {"ranks", required_argument, NULL, 'n'},  {"layout", required_argument, NULL, 'l'},
    {"device", required_argument, NULL, 'd'}, {NULL, 0, NULL, 0},
};

static const char *const device_kinds[] = {
    [TW_DEVICE_CPU] = "cpu", [TW_DEVICE_CUDA] = "cuda", [TW_DEVICE_AUTO] = "auto"};

const char *device_kind_name(tw_device_kind kind)
{
    return device_kinds[kind];
}

static bool parse_device(const char *text, tw_device_kind *device)
{
    for (size_t kind = 0; kind < sizeof device_kinds / sizeof *device_kinds; kind++) {
        if (strcmp(text, device_kinds[kind]) == 0) {
            *device = (tw_device_kind)kind;
            return true;
        }
    }
    return fail("--device is auto, cpu or cuda, not '%s'", text);
}

static bool parse_ranks(const char *text, int most, int *ranks)
{
    char *end;
    const long number = strtol(text, &end, 10);
    if (*end || number < 1 || number > most)
        return fail("the number of ranks is from 1 to %d, not '%s'", most, text);
    *ranks = (int)number;
    return true;
}

static bool apply(const command *self, int letter, options *out)
{
    out->inverse |= letter == 'i';
    out->real |= letter == 'r';
    out->odd |= letter == 'o';
    if (letter == 'n')
        return parse_ranks(optarg, self->most_ranks, &out->ranks);
    if (letter == 'l')
        return problem_parse_layout(optarg, &out->layout) ||
               fail("--layout is auto, slab, pencil or brick, not '%s'", optarg);
    if (letter == 'd' && (out->h100 = self->models && strcmp(optarg, "h100") == 0))
        return true;
    return letter != 'd' || parse_device(optarg, &out->device);
}

_Noreturn static void show_help(const command *self)
{
    printf("Usage: tilewave %s%s\n\n%s.\n\n%s", self->name, self->synopsis, self->summary,
           self->details);
    exit(EXIT_SUCCESS);
}

bool options_parse(const command *self, int argc, char **argv, options *out)
{
    *out = (options){.device = TW_DEVICE_AUTO};
    const char *short_options = self->wraps_command ? "+:hn:" : ":hn:";
    optind = 2;
    for (;;) {
        int index = -1;
        const int letter = getopt_long(argc, argv, short_options, long_options, &index);
        if (letter == -1)
            break;
        if (letter == 'h')
            show_help(self);
        if (letter == ':')
            return fail("%s needs a value", argv[optind - 1]);
        if (!strchr(self->options, letter)) {
            if (index >= 0)
                return fail("%s has no option --%s", self->name, long_options[index].name);
            if (letter == '?' && strncmp(argv[optind - 1], "--", 2) == 0)
                return fail("%s has no option %s", self->name, argv[optind - 1]);
            return fail("%s has no option -%c", self->name, letter == '?' ? optopt : letter);
        }
        if (!apply(self, letter, out))
            return false;
    }
    const int operands = argc - optind;
    if (operands < self->operands || (operands > self->operands && !self->wraps_command))
        return fail("too %s arguments; usage: tilewave %s%s",
                    operands < self->operands ? "few" : "many", self->name, self->synopsis);
    out->operands = argv + optind;
    return true;
}

bool options_open_device(const options *given, int process, tw_device **device)
{
    int count = 1;
    return (tw_device_count(given->device, &count) == TW_OK &&
            tw_device_open(given->device, process % count, device) == TW_OK) ||
           fail("cannot use --device %s: %s", device_kind_name(given->device), tw_last_error());
}
