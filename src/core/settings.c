#include "core/settings.h"

#include <stdlib.h>
#include <string.h>

#include "core/status.h"

static const tw_setting settings[TW_SETTINGS] = {
    [TW_SETTING_NVRTC] = {"TILEWAVE_NVRTC", NULL, "searched for", "the path of libnvrtc.so"},
    [TW_SETTING_CACHE_DIR] = {"TILEWAVE_CACHE_DIR", NULL,
                              "$XDG_CACHE_HOME/tilewave or ~/.cache/tilewave",
                              "the folder for compiled kernels"},
    [TW_SETTING_CACHE_MIB] = {"TILEWAVE_CACHE_MIB", NULL, "256",
                              "the size of that cache in MiB; 0 turns it off"},
    [TW_SETTING_CPU_ISA] = {"TILEWAVE_CPU_ISA", NULL, "auto",
                            "the widest SIMD to use: auto, baseline, avx2 or avx512"},
    [TW_SETTING_ROUTE] = {"TILEWAVE_ROUTE", NULL, "mapped",
                          "the route to try first between ranks: mapped or staged"},
    [TW_SETTING_TIMEOUT] = {"TILEWAVE_TIMEOUT", NULL, "60",
                            "the seconds without a heartbeat after which a process is lost"},
    [TW_SETTING_LOG] = {"TILEWAVE_LOG", NULL, "0",
                        "1 reports compilations and routes on standard error"},
};

bool tw_setting_get(int index, tw_setting *setting)
{
    if (index < 0 || index >= TW_SETTINGS || !setting)
        return false;
    *setting = settings[index];
    setting->value = tw_setting_value((tw_setting_id)index);
    return true;
}

const char *tw_setting_value(tw_setting_id id)
{
    const char *value = getenv(settings[id].name);
    return value && *value ? value : NULL;
}

const char *tw_setting_text(tw_setting_id id)
{
    const char *value = tw_setting_value(id);
    return value ? value : settings[id].fallback;
}

static tw_status refuse(tw_setting_id id)
{
    return tw_fail(TW_ERR_ARGUMENT, "%s=%s is not valid (%s)", settings[id].name,
                   tw_setting_text(id), settings[id].help);
}

tw_status tw_setting_number(tw_setting_id id, int64_t least, int64_t *number)
{
    char *end;
    const long long value = strtoll(tw_setting_text(id), &end, 10);
    if (*end || value < least || value > INT32_MAX)
        return refuse(id);
    *number = value;
    return TW_OK;
}

tw_status tw_setting_choice(tw_setting_id id, const char *const choices[], int *choice)
{
    for (int i = 0; choices[i]; i++) {
        if (strcmp(tw_setting_text(id), choices[i]) == 0) {
            *choice = i;
            return TW_OK;
        }
    }
    return refuse(id);
}
