/* `tilewave info`: what the library finds on this machine, and why it finds no more. Routes are not
 * guessed: each kind of device makes a trial team and reports what that team does. */
#include <stdio.h>
#include <stdlib.h>
#include <tilewave/tilewave.h>

#include "command.h"
#include "error.h"

/* The devices of one kind. */
typedef struct survey {
    const char *kind;
    int count;
    tw_device *devices[TW_MAX_RANKS];
} survey;

/* Opens and lists the devices of a kind. */
static void list_devices(tw_device_kind kind, survey *found)
{
    *found = (survey){.kind = device_kind_name(kind)};
    int count = 0;
    if (tw_device_count(kind, &count) != TW_OK)
        printf("  %s: unavailable: %s\n", found->kind, tw_last_error());
    for (int index = 0; index < count && index < TW_MAX_RANKS; index++) {
        tw_device **device = &found->devices[found->count];
        if (tw_device_open(kind, index, device) != TW_OK) {
            printf("  %s %d: unavailable: %s\n", found->kind, index, tw_last_error());
            continue;
        }
        const tw_device_info info = tw_device_describe(*device);
        printf("  %s %d: %s, %.1f GiB\n    compiler: %s\n", found->kind, index, info.name,
               (double)info.memory / (1 << 30), info.compiler);
        found->count++;
    }
}

static void list_routes(const survey *found)
{
    if (found->count == 0) {
        printf("  %s: unavailable: no device\n", found->kind);
        return;
    }
    tw_device *const twice[] = {found->devices[0], found->devices[0]};
    const tw_team_desc desc = {.devices = found->count > 1 ? found->devices : twice,
                               .ndevices = found->count > 1 ? found->count : 2};
    tw_team *team = NULL;
    if (tw_team_create(&desc, &team) != TW_OK) {
        printf("  %s: unavailable: %s\n", found->kind, tw_last_error());
        return;
    }
    bool all_mapped = true;
    for (int from = 0; from < desc.ndevices; from++) {
        for (int to = 0; to < desc.ndevices; to++) {
            const char *why = "";
            if (tw_team_route(team, from, to, &why) == TW_ROUTE_MAPPED)
                continue;
            printf("  %s: rank %d to rank %d is staged through host memory: %s\n", found->kind,
                   from, to, why);
            all_mapped = false;
        }
    }
    if (all_mapped)
        printf("  %s: mapped: ranks store straight into each other's memory\n", found->kind);
    tw_team_destroy(team);
}

static void list_settings(void)
{
    tw_setting setting;
    for (int index = 0; tw_setting_get(index, &setting); index++) {
        if (setting.value)
            printf("  %s=%s\n", setting.name, setting.value);
        else
            printf("  %s (default: %s)\n", setting.name, setting.fallback);
        printf("    %s\n", setting.help);
    }
}

static int info_main(int argc, char **argv)
{
    options given;
    if (!options_parse(&info_command, argc, argv, &given))
        return error_report(EXIT_USAGE);

    enum { KINDS = TW_DEVICE_AUTO };
    survey found[KINDS];
    printf("tilewave %s\n\nDevices\n", tw_version_string());
    for (int kind = 0; kind < KINDS; kind++)
        list_devices((tw_device_kind)kind, &found[kind]);

    puts("\nTransports");
    for (int kind = 0; kind < KINDS; kind++) {
        list_routes(&found[kind]);
        for (int index = 0; index < found[kind].count; index++)
            tw_device_close(found[kind].devices[index]);
    }
    puts("  between machines: unavailable: a team's ranks share one machine in this version");

    puts("\nSettings");
    list_settings();
    return EXIT_SUCCESS;
}

const command info_command = {
    .name = "info",
    .synopsis = "",
    .summary = "List devices, compilers, transports and settings",
    .details = "Anything that is unavailable comes with the reason.\n",
    .options = "",
    .main = info_main,
};
