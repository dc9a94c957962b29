/* Holds the command's one error message. */
#include "error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static char message[ERROR_SIZE];

void error_set(int cause, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    const size_t length = strlen(message);
    if (cause)
        snprintf(message + length, sizeof message - length, ": %s", strerror(cause));
}

const char *error_message(void)
{
    return message;
}

int error_report(int exit_code)
{
    fprintf(stderr, "tilewave: %s\n", message);
    return exit_code;
}
