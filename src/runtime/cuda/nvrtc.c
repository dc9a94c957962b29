#include "runtime/cuda/nvrtc.h"

#include <dlfcn.h>
#include <linux/limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/settings.h"
#include "core/size.h"
#include "runtime/device.h"
#include "runtime/sources.h"

enum { OLDEST_MAJOR = 12, NEWEST_MAJOR = 13, MAX_ARCHS = 64 };

#define NVRTC_FUNCTIONS(X)                                                               \
    X(nvrtcVersion, int *, int *)                                                        \
    X(nvrtcGetNumSupportedArchs, int *)                                                  \
    X(nvrtcGetSupportedArchs, int *)                                                     \
    X(nvrtcCreateProgram, void **, const char *, const char *, int, const char *const *, \
      const char *const *)                                                               \
    X(nvrtcDestroyProgram, void **)                                                      \
    X(nvrtcCompileProgram, void *, int, const char *const *)                             \
    X(nvrtcGetProgramLogSize, void *, size_t *)                                          \
    X(nvrtcGetProgramLog, void *, char *)                                                \
    X(nvrtcGetCUBINSize, void *, size_t *)                                               \
    X(nvrtcGetCUBIN, void *, char *)                                                     \
    X(nvrtcGetPTXSize, void *, size_t *)                                                 \
    X(nvrtcGetPTX, void *, char *)

/* Constant once `loaded`. */
static struct {
#define X(name, ...) int (*name)(__VA_ARGS__); /* NOLINT(bugprone-macro-parentheses) */
    NVRTC_FUNCTIONS(X)
#undef X
    bool loaded;
    char name[sizeof((tw_device_info *)NULL)->compiler];
    int archs[MAX_ARCHS], arch_count; /* ascending */
} nvrtc;

static void *open_in(const char *folder, int newest_major, int flags)
{
    void *library = NULL;
    for (int major = newest_major; major >= OLDEST_MAJOR && !library; major--) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%slibnvrtc.so.%d", folder ? folder : "",
                 folder ? "/lib64/" : "", major);
        library = dlopen(path, RTLD_LAZY | flags);
    }
    return library;
}

static tw_status find(int newest_major, void **library)
{
    const char *named = tw_setting_value(TW_SETTING_NVRTC);
    if (named) {
        *library = dlopen(named, RTLD_LAZY);
        return *library ? TW_OK : tw_fail(TW_ERR_UNAVAILABLE, "TILEWAVE_NVRTC: %s", dlerror());
    }
    const char *toolkits[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), "/usr/local/cuda"};
    *library = open_in(NULL, newest_major, RTLD_NOLOAD);
    for (int i = 0; i < TW_LENGTH(toolkits) && !*library; i++)
        *library = toolkits[i] ? open_in(toolkits[i], newest_major, 0) : NULL;
    if (!*library)
        *library = open_in(NULL, newest_major, 0);
    if (!*library)
        return tw_fail(TW_ERR_UNAVAILABLE,
                       "no NVRTC of version %d to %d in $CUDA_HOME, $CUDA_PATH, /usr/local/cuda or "
                       "the loader's path; set TILEWAVE_NVRTC to the path of libnvrtc.so",
                       OLDEST_MAJOR, newest_major);
    return TW_OK;
}

static tw_status bind(void *library)
{
    const char *missing = NULL;
#define X(name, ...)                                      \
    if (!(*(void **)&nvrtc.name = dlsym(library, #name))) \
        missing = #name;
    NVRTC_FUNCTIONS(X)
#undef X
    int major = 0, minor = 0;
    if (missing || nvrtc.nvrtcVersion(&major, &minor) || major < OLDEST_MAJOR ||
        nvrtc.nvrtcGetNumSupportedArchs(&nvrtc.arch_count) || nvrtc.arch_count > MAX_ARCHS)
        return tw_fail(TW_ERR_UNAVAILABLE, "the library found for NVRTC is not NVRTC %d or later",
                       OLDEST_MAJOR);
    nvrtc.nvrtcGetSupportedArchs(nvrtc.archs);
    Dl_info file = {.dli_fname = ""};
    dladdr(*(void **)&nvrtc.nvrtcVersion, &file);
    snprintf(nvrtc.name, sizeof nvrtc.name, "NVRTC %d.%d (%s)", major, minor, file.dli_fname);

    /* NVRTC opens this by name, and its folder need not be on the loader's path. */
    char builtins[PATH_MAX];
    const int folder = (int)(basename(file.dli_fname) - file.dli_fname);
    snprintf(builtins, sizeof builtins, "%.*slibnvrtc-builtins.so.%d.%d", folder, file.dli_fname,
             major, minor);
    dlopen(builtins, RTLD_LAZY);
    nvrtc.loaded = true;
    return TW_OK;
}

tw_status tw_nvrtc_load(int newest_major)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    tw_status status = TW_OK;
    void *library = NULL;
    pthread_mutex_lock(&lock);
    if (!nvrtc.loaded)
        status = find((int)tw_min(newest_major, NEWEST_MAJOR), &library);
    if (library && (status = bind(library)) != TW_OK)
        dlclose(library);
    pthread_mutex_unlock(&lock);
    return status;
}

const char *tw_nvrtc_name(void)
{
    return nvrtc.name;
}

/* One of a program's results, allocated with malloc. */
static tw_status fetch(void *program, int (*get_size)(void *, size_t *), int (*get)(void *, char *),
                       void **result, size_t *size)
{
    char *data = get_size(program, size) == 0 ? malloc(*size) : NULL;
    if (!data)
        return tw_fail_memory();
    get(program, data);
    *result = data;
    return TW_OK;
}

static tw_status report_failure(void *program)
{
    void *log;
    size_t size;
    TW_TRY(fetch(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog, &log, &size));
    tw_set_error("%s could not compile a kernel: %s", nvrtc.name, (char *)log);
    free(log);
    return TW_ERR_DEVICE;
}

tw_status tw_nvrtc_compile(const char *source, int arch, void **binary, size_t *size)
{
    int known = 0;
    for (int i = 0; i < nvrtc.arch_count && nvrtc.archs[i] <= arch; i++)
        known = nvrtc.archs[i];
    if (!known)
        return tw_fail(TW_ERR_UNAVAILABLE, "this GPU (sm_%d) is too old for %s", arch, nvrtc.name);
    const bool native = known == arch;
    char target[32];
    snprintf(target, sizeof target, "-arch=%s_%d%s", native ? "sm" : "compute", known,
             native && arch == 90 ? "a" : "");
    const char *const options[] = {target, "-std=c++20"}; /* for designated initialisers */

    void *program;
    if (nvrtc.nvrtcCreateProgram(&program, source, "tilewave.cu", tw_source_count, tw_source_texts,
                                 tw_source_names) != 0)
        return tw_fail_memory();
    tw_status status;
    if (nvrtc.nvrtcCompileProgram(program, TW_LENGTH(options), options) != 0)
        status = report_failure(program);
    else if (native)
        status = fetch(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN, binary, size);
    else
        status = fetch(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX, binary, size);
    nvrtc.nvrtcDestroyProgram(&program);
    return status;
}
