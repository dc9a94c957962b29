/* The code that finds an error words it and returns false. Its callers pass the false on, and the
 * command prints the message once, at the end. */
#ifndef CLI_ERROR_H
#define CLI_ERROR_H

#include <errno.h>
#include <tilewave/core.h>

enum { EXIT_USAGE = 2, ERROR_SIZE = 2048 };

/* Records a message. A `cause` other than 0 is an errno value, whose text is appended. */
__attribute__((format(printf, 2, 3))) void error_set(int cause, const char *format, ...);

#define fail(...) (error_set(0, __VA_ARGS__), false)
#define fail_errno(...) (error_set(errno, __VA_ARGS__), false)

const char *error_message(void);

/* Prints the message, and returns `exit_code`. */
int error_report(int exit_code);

/* Whether a call into the library succeeded. If not, the library's message becomes ours. */
static inline bool succeeded(tw_status status)
{
    return status == TW_OK || fail("%s", tw_last_error());
}

#endif
