/* Problem strings are read by the command's own parser. */
#include "support/fixture.h"

#include <string.h>

#include "problem.h"

static problem parse(const char *text)
{
    problem parsed = {0};
    char error[256];
    if (!problem_parse(text, &parsed, error, sizeof error))
        fail_msg("%s: %s", text, error);
    return parsed;
}

tw_fft_desc describe_problem(const char *text, tw_team *team)
{
    tw_fft_desc desc = parse(text).desc;
    desc.team = team;
    desc.device = team ? NULL : test_device(0);
    return desc;
}

static void list_devices(const char *digits, int count, tw_device *devices[MAX_LOCAL_RANKS])
{
    assert_in_range(count, 1, MAX_LOCAL_RANKS);
    for (int i = 0; i < count; i++)
        devices[i] = test_device(digits[(size_t)i % strlen(digits)] - '0');
}

static tw_team *team_of(tw_device *const devices[], int count, tw_route route)
{
    const tw_team_desc desc = {test_bootstrap(), devices, count, route};
    tw_team *team = NULL;
    assert_ok(tw_team_create(&desc, &team));
    return team;
}

tw_team *open_team(const char *devices, tw_route route)
{
    tw_device *listed[MAX_LOCAL_RANKS];
    list_devices(devices, (int)strlen(devices), listed);
    return team_of(listed, (int)strlen(devices), route);
}

fixture fixture_open(setup s)
{
    const problem parsed = parse(s.problem);
    fixture f = {.setup = s, .desc = parsed.desc, .ranks = parsed.ranks};
    list_devices(s.devices ? s.devices : "0", f.ranks, f.devices);
    f.desc.norm = s.norm;
    if (s.team)
        f.desc.team = s.team;
    else if (f.ranks > 1 || test_bootstrap().processes > 1)
        f.desc.team = team_of(f.devices, f.ranks, s.route);
    else
        f.desc.device = f.devices[0];
    f.first_rank = tw_team_rank(f.desc.team);
    f.desc.input = s.input ? s.input + f.first_rank : NULL;
    f.desc.output = s.output ? s.output + f.first_rank : NULL;
    f.desc.input_distance = s.input_distance;
    f.desc.output_distance = s.output_distance;
    f.desc.scratch = s.scratch;
    if (s.least_scratch) {
        tw_scratch_desc least = {f.desc.team, f.desc.device, 0, NULL};
        assert_ok(tw_fft_scratch_needed(&f.desc, &least.bytes));
        assert_ok(tw_scratch_create(&least, &f.desc.scratch));
    }
    if (tw_fft_create(&f.desc, &f.fft) != TW_OK)
        fail_msg("%s: %s", s.problem, tw_last_error());
    return f;
}

void fixture_close(fixture *f)
{
    tw_fft_destroy(f->fft);
    if (f->setup.least_scratch)
        tw_scratch_destroy(f->desc.scratch);
    if (!f->setup.team)
        tw_team_destroy(f->desc.team);
}
