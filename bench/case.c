/* Hands each case to its kind. */
#include "case.h"

#include <math.h>
#include <string.h>

#include "failure.h"

static const case_kind *const kinds[] = {&fft_kind, &reshape_kind};

static const case_kind *split(const char *text, const char **arguments)
{
    const size_t length = strcspn(text, " ");
    *arguments = text + length + strspn(text + length, " ");
    for (size_t i = 0; i < sizeof kinds / sizeof kinds[0]; i++)
        if (strlen(kinds[i]->name) == length && strncmp(text, kinds[i]->name, length) == 0)
            return kinds[i];
    fail("'%.*s' is neither a list nor a kind of case; see --help", (int)length, text);
    return NULL;
}

bool case_processes(const rig *r, const char *text, int *count)
{
    const char *arguments;
    const case_kind *kind = split(text, &arguments);
    return kind && kind->processes(r, arguments, count);
}

bool case_measure(rig *r, const char *text, result *out)
{
    const char *arguments;
    const case_kind *kind = split(text, &arguments);
    *out = (result){.opposite_ms = NAN, .peer_ms = NAN, .error = NAN};
    return kind && kind->measure(r, arguments, out);
}
