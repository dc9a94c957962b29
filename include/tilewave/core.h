/* Versions, errors and settings.
 *
 * A call that can fail returns a tw_status and writes its outputs only on success. The library
 * never aborts, prints unasked or installs a signal handler. The OpenMP runtime does end the
 * process if it cannot start a thread. */
#ifndef TILEWAVE_CORE_H
#define TILEWAVE_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TW_VERSION_MAJOR 0
#define TW_VERSION_MINOR 1
#define TW_VERSION_PATCH 0
#define TW_VERSION (TW_VERSION_MAJOR * 10000 + TW_VERSION_MINOR * 100 + TW_VERSION_PATCH)

#ifdef __cplusplus
#define TW_API extern "C" __attribute__((visibility("default")))
#else
#define TW_API __attribute__((visibility("default")))
#endif

typedef enum tw_status {
    TW_OK = 0,
    TW_ERR_ARGUMENT,    /* an argument or a setting is invalid */
    TW_ERR_MEMORY,      /* host or device memory ran out */
    TW_ERR_UNAVAILABLE, /* the device, its driver or its compiler is missing */
    TW_ERR_DEVICE,      /* the driver or the kernel compiler reported an error */
    TW_ERR_MISMATCH,    /* the ranks of a team disagree */
    TW_ERR_PEER,        /* another rank failed, exited or stopped answering */
    TW_ERR_SYSTEM       /* the operating system refused a request */
} tw_status;

/* A floating-point precision. A complex number is two of these, the real part first. */
typedef enum tw_type { TW_F64 = 0, TW_F32 } tw_type;

/* The version of the library that is running, in the form of TW_VERSION and as "1.2.3". */
TW_API int tw_version(void);
TW_API const char *tw_version_string(void);

/* The cause of this thread's latest failure, in one line. The text stays valid until the thread's
 * next call into the library. */
TW_API const char *tw_last_error(void);

/* An environment variable that the library reads. */
typedef struct tw_setting {
    const char *name;
    const char *value;    /* NULL when it is not set */
    const char *fallback; /* what holds when it is not set */
    const char *help;
} tw_setting;

/* Describes setting number `index`, counting from 0. Returns false past the last one. */
TW_API bool tw_setting_get(int index, tw_setting *setting);

#endif
