/* Settings are environment variables, read when they are needed. An empty one counts as unset. */
#ifndef TW_CORE_SETTINGS_H
#define TW_CORE_SETTINGS_H

#include <tilewave/core.h>

typedef enum {
    TW_SETTING_NVRTC,
    TW_SETTING_CACHE_DIR,
    TW_SETTING_CACHE_MIB,
    TW_SETTING_CPU_ISA,
    TW_SETTING_ROUTE,
    TW_SETTING_TIMEOUT,
    TW_SETTING_LOG,
    TW_SETTINGS
} tw_setting_id;

/* The user's value, or NULL. */
const char *tw_setting_value(tw_setting_id id);

/* The user's value, or the default. */
const char *tw_setting_text(tw_setting_id id);

/* The value as a whole number of at least `least`. */
tw_status tw_setting_number(tw_setting_id id, int64_t least, int64_t *number);

/* The position of the value in `choices`, which ends with NULL. */
tw_status tw_setting_choice(tw_setting_id id, const char *const choices[], int *choice);

#endif
