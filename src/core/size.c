#include "core/size.h"

#include <stdio.h>

tw_size_text tw_format_size(int64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double amount = (double)bytes;
    int unit = 0;
    for (; amount >= 1024; unit++)
        amount /= 1024;
    tw_size_text size;
    snprintf(size.text, sizeof size.text, "%.4g %s", amount, units[unit]);
    return size;
}
