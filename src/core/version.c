#include <tilewave/core.h>

#define DIGITS(number) #number
#define DOTTED(major, minor, patch) DIGITS(major) "." DIGITS(minor) "." DIGITS(patch)

int tw_version(void)
{
    return TW_VERSION;
}

const char *tw_version_string(void)
{
    return DOTTED(TW_VERSION_MAJOR, TW_VERSION_MINOR, TW_VERSION_PATCH);
}
