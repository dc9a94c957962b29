#include "runtime/cuda/driver.h"

#include <dlfcn.h>

#include "runtime/fault.h"

enum { OLDEST_DRIVER = 12000 };

tw_cuda_driver tw_cu;

static tw_fault unavailable;

static tw_status open_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        return tw_fail(TW_ERR_UNAVAILABLE, "no NVIDIA driver: %s", dlerror());
    const char *missing = NULL;
#define X(name, suffix, ...)                                     \
    if (!(*(void **)&tw_cu.name = dlsym(library, #name suffix))) \
        missing = #name;
    TW_CUDA_FUNCTIONS(X)
#undef X
    if (missing || tw_cu.cuDriverGetVersion(&tw_cu.version) || tw_cu.version < OLDEST_DRIVER)
        return tw_fail(TW_ERR_UNAVAILABLE, "the NVIDIA driver is older than CUDA 12");
    if (TW_CU(cuInit, 0) != TW_OK)
        return tw_fail(TW_ERR_UNAVAILABLE, "no usable GPU: %s", tw_last_error());
    return TW_OK;
}

static void open_once(void)
{
    if (open_driver() != TW_OK)
        tw_fault_raise(&unavailable, TW_ERR_UNAVAILABLE, "%s", tw_last_error());
}

tw_status tw_cuda_driver_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_once);
    return tw_fault_check(&unavailable);
}

tw_status tw_cuda_check(int result, const char *function)
{
    if (result == 0)
        return TW_OK;
    const char *text = NULL;
    tw_cu.cuGetErrorString(result, &text);
    return tw_fail(result == CU_ERROR_OUT_OF_MEMORY ? TW_ERR_MEMORY : TW_ERR_DEVICE,
                   "%s (CUDA error %d in %s)", text ? text : "unknown error", result, function);
}

/* Whether this thread's push succeeded, so that a failed one does not pop the caller's context. */
static _Thread_local bool entered;

void tw_cuda_enter(const tw_device *device)
{
    entered = tw_cu.cuCtxPushCurrent(((const tw_cuda_device *)device)->context) == 0;
}

tw_status tw_cuda_leave(int result, const char *function)
{
    void *context;
    if (entered)
        tw_cu.cuCtxPopCurrent(&context);
    return tw_cuda_check(result, function);
}
