/* The code that finds an error words it, with tw_fail; its callers only pass the status on. */
#ifndef TW_CORE_STATUS_H
#define TW_CORE_STATUS_H

#include <tilewave/core.h>

enum { TW_MESSAGE_SIZE = 1024 };

#define TW_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Sets this thread's tw_last_error. An argument may be the previous message. */
TW_PRINTF(1) void tw_set_error(const char *format, ...);

/* The same, followed by the text of errno. Returns TW_ERR_MEMORY or TW_ERR_SYSTEM. */
TW_PRINTF(1) tw_status tw_set_errno(const char *format, ...);

#define tw_fail(status, ...) (tw_set_error(__VA_ARGS__), (status))
#define tw_fail_errno(...) \
    (tw_set_errno(__VA_ARGS__) == TW_ERR_MEMORY ? TW_ERR_MEMORY : TW_ERR_SYSTEM)
#define tw_fail_memory() tw_fail(TW_ERR_MEMORY, "out of host memory")

#define TW_TRY(call)                    \
    do {                                \
        const tw_status tried = (call); \
        if (tried != TW_OK)             \
            return tried;               \
    } while (0)

#define TW_REQUIRE(pointer) \
    TW_TRY((pointer) ? TW_OK : tw_fail(TW_ERR_ARGUMENT, "%s: `%s` is NULL", __func__, #pointer))

/* Prints a line on standard error if TILEWAVE_LOG asks for it. */
TW_PRINTF(1) void tw_log(const char *format, ...);

#endif
