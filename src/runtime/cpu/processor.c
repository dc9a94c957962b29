/* What the processor offers: SIMD, cores and a name. */
#include "runtime/cpu/cpu.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "core/settings.h"
#include "core/size.h"

static const char *const isa_names[] = {"baseline", "avx2", "avx512", "auto", NULL};

static tw_isa widest_isa(void)
{
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return TW_ISA_BASELINE;
    const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
    return avx512 ? TW_ISA_AVX512 : TW_ISA_AVX2;
#else
    return TW_ISA_BASELINE;
#endif
}

tw_status tw_cpu_isa(tw_isa *isa)
{
    int allowed;
    TW_TRY(tw_setting_choice(TW_SETTING_CPU_ISA, isa_names, &allowed));
    *isa = (tw_isa)tw_min(allowed, widest_isa());
    return TW_OK;
}

int tw_cpu_threads(int sharers)
{
#ifdef _OPENMP
    const int threads = omp_get_max_threads();
    return getenv("OMP_NUM_THREADS") ? threads : (int)tw_max(threads / sharers, 1);
#else
    (void)sharers;
    return 1;
#endif
}

static void read_model_name(char *name, size_t size)
{
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file)
        return;
    for (char line[256]; fgets(line, sizeof line, file);) {
        const char *value = strstr(line, ": ");
        if (strstr(line, "model name") == line && value) {
            snprintf(name, size, "%.*s", (int)strcspn(value + 2, "\n"), value + 2);
            break;
        }
    }
    fclose(file);
}

tw_device_info tw_cpu_describe(void)
{
    tw_device_info info = {.kind = TW_DEVICE_CPU, .name = "CPU"};
    info.memory = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    read_model_name(info.name, sizeof info.name);
    tw_isa isa;
    if (tw_cpu_isa(&isa) == TW_OK)
        snprintf(info.compiler, sizeof info.compiler, "%s, up to %d threads", isa_names[isa],
                 tw_cpu_threads(1));
    else
        snprintf(info.compiler, sizeof info.compiler, "%s", tw_last_error());
    return info;
}
