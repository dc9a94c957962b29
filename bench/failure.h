/* A step that fails words the cause and returns false, so that steps chain with &&. */
#ifndef BENCH_FAILURE_H
#define BENCH_FAILURE_H

#include <tilewave/core.h>

/* Records the cause and returns false. */
__attribute__((format(printf, 1, 2))) bool fail(const char *format, ...);

/* The latest cause. */
const char *failure(void);

/* Whether a call into Tilewave succeeded. Otherwise its message becomes the cause. */
bool succeeded(tw_status status);

#endif
