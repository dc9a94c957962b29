/* The benchmark has one thread of control, and so one latest failure. */
#include "failure.h"

#include <stdarg.h>
#include <stdio.h>

static char cause[1024];

bool fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return false;
}

const char *failure(void)
{
    return cause;
}

bool succeeded(tw_status status)
{
    return status == TW_OK || fail("%s", tw_last_error());
}
