#include "core/status.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/settings.h"

static _Thread_local char last_error[TW_MESSAGE_SIZE];

const char *tw_last_error(void)
{
    return last_error;
}

static void set_error(const char *format, va_list args)
{
    char message[TW_MESSAGE_SIZE];
    vsnprintf(message, sizeof message, format, args);
    memcpy(last_error, message, strlen(message) + 1);
}

void tw_set_error(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    set_error(format, args);
    va_end(args);
}

tw_status tw_set_errno(const char *format, ...)
{
    const int cause = errno;
    va_list args;
    va_start(args, format);
    set_error(format, args);
    va_end(args);
    tw_set_error("%s: %s", last_error, strerror(cause));
    return cause == ENOMEM ? TW_ERR_MEMORY : TW_ERR_SYSTEM;
}

void tw_log(const char *format, ...)
{
    const char *wanted = tw_setting_text(TW_SETTING_LOG);
    if (strcmp(wanted, "0") == 0)
        return;
    char line[TW_MESSAGE_SIZE];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    fprintf(stderr, "tilewave: %s\n", line);
}
