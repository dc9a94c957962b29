/* The part of the CUDA driver's binary interface that the library uses, so that building needs no
 * toolkit. Handles and device addresses are all pointers here. Names follow cuda.h. */
#ifndef TW_RUNTIME_CUDA_DRIVER_H
#define TW_RUNTIME_CUDA_DRIVER_H

#include "runtime/device.h"

enum {
    CU_ERROR_OUT_OF_MEMORY = 2,

    CU_DEVICE_MULTIPROCESSOR_COUNT = 16,
    CU_DEVICE_L2_CACHE_SIZE = 38,
    CU_DEVICE_MAX_THREADS_PER_MULTIPROCESSOR = 39,
    CU_DEVICE_COMPUTE_CAPABILITY_MAJOR = 75,
    CU_DEVICE_COMPUTE_CAPABILITY_MINOR = 76,
    CU_DEVICE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR = 81,
    CU_DEVICE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97,

    CU_FUNC_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,

    CU_LAUNCH_PROGRAMMATIC_STREAM_SERIALIZATION = 6,

    CU_POINTER_MEMORY_TYPE = 2,
    CU_POINTER_IS_MANAGED = 8,
    CU_POINTER_DEVICE_ORDINAL = 9,
    CU_MEMORYTYPE_DEVICE = 2,
    CU_MEMHOSTREGISTER_PORTABLE_DEVICEMAP = 3,
    CU_MEM_ALLOCATION_TYPE_PINNED = 1,
    CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR = 1,
    CU_MEM_LOCATION_TYPE_DEVICE = 1,
    CU_MEM_ACCESS_READWRITE = 3,

    CU_STREAM_NON_BLOCKING = 1,
    CU_STREAM_CAPTURE_STATUS_ACTIVE = 1,
    CU_STREAM_MEM_OP_WAIT_VALUE_32 = 1,
    CU_STREAM_MEM_OP_WRITE_VALUE_32 = 2,
    CU_STREAM_WAIT_VALUE_EQ = 1,
    CU_EVENT_DISABLE_TIMING = 2
};

typedef struct {
    int type, handle_types, location_type, location;
    void *win32;
    unsigned char flags[8];
} CUmemAllocationProp;

typedef struct {
    int location_type, location, flags;
} CUmemAccessDesc;

typedef struct {
    int operation;
    void *address;
    uint64_t value;
    unsigned flags;
    uint64_t reserved[2];
} CUstreamBatchMemOpParams;

typedef struct {
    uint64_t id;
    unsigned value[16];
} CUlaunchAttribute;

typedef struct {
    unsigned grid[3], block[3], shared_bytes;
    void *stream;
    CUlaunchAttribute *attributes;
    unsigned attribute_count;
} CUlaunchConfig;

/* Each function's name, the suffix of its symbol, and its parameters. All return a CUresult. */
#define TW_CUDA_FUNCTIONS(X)                                                             \
    X(cuInit, "", unsigned)                                                              \
    X(cuDriverGetVersion, "", int *)                                                     \
    X(cuGetErrorString, "", int, const char **)                                          \
    X(cuDeviceGetCount, "", int *)                                                       \
    X(cuDeviceGet, "", int *, int)                                                       \
    X(cuDeviceGetName, "", char *, int, int)                                             \
    X(cuDeviceGetAttribute, "", int *, int, int)                                         \
    X(cuDeviceTotalMem, "_v2", size_t *, int)                                            \
    X(cuDevicePrimaryCtxRetain, "", void **, int)                                        \
    X(cuDevicePrimaryCtxRelease, "_v2", int)                                             \
    X(cuCtxPushCurrent, "_v2", void *)                                                   \
    X(cuCtxPopCurrent, "_v2", void **)                                                   \
    X(cuCtxSynchronize, "", void)                                                        \
    X(cuMemAlloc, "_v2", void **, size_t)                                                \
    X(cuMemFree, "_v2", void *)                                                          \
    X(cuPointerGetAttributes, "", unsigned, const int *, void **, const void *)          \
    X(cuMemcpyAsync, "", void *, const void *, size_t, void *)                           \
    X(cuMemHostRegister, "_v2", void *, size_t, unsigned)                                \
    X(cuMemHostUnregister, "", void *)                                                   \
    X(cuMemHostGetDevicePointer, "_v2", char **, void *, unsigned)                       \
    X(cuMemGetAllocationGranularity, "", size_t *, const CUmemAllocationProp *, int)     \
    X(cuMemCreate, "", uint64_t *, size_t, const CUmemAllocationProp *, uint64_t)        \
    X(cuMemRelease, "", uint64_t)                                                        \
    X(cuMemExportToShareableHandle, "", void *, uint64_t, int, uint64_t)                 \
    X(cuMemImportFromShareableHandle, "", uint64_t *, intptr_t, int)                     \
    X(cuMemAddressReserve, "", char **, size_t, size_t, void *, uint64_t)                \
    X(cuMemAddressFree, "", void *, size_t)                                              \
    X(cuMemMap, "", void *, size_t, size_t, uint64_t, uint64_t)                          \
    X(cuMemUnmap, "", void *, size_t)                                                    \
    X(cuMemSetAccess, "", void *, size_t, const CUmemAccessDesc *, size_t)               \
    X(cuStreamCreate, "", void **, unsigned)                                             \
    X(cuStreamDestroy, "_v2", void *)                                                    \
    X(cuStreamSynchronize, "", void *)                                                   \
    X(cuStreamGetCaptureInfo, "_v2", void *, int *, uint64_t *, void *, void *, void *)  \
    X(cuStreamBatchMemOp, "_v2", void *, unsigned, CUstreamBatchMemOpParams *, unsigned) \
    X(cuStreamWaitEvent, "", void *, void *, unsigned)                                   \
    X(cuEventCreate, "", void **, unsigned)                                              \
    X(cuEventDestroy, "_v2", void *)                                                     \
    X(cuEventRecord, "", void *, void *)                                                 \
    X(cuModuleLoadData, "", void **, const void *)                                       \
    X(cuModuleUnload, "", void *)                                                        \
    X(cuModuleGetFunction, "", void **, void *, const char *)                            \
    X(cuFuncSetAttribute, "", void *, int, int)                                          \
    X(cuLaunchKernelEx, "", const CUlaunchConfig *, void *, const void **, void **)

typedef struct {
#define X(name, suffix, ...) int (*name)(__VA_ARGS__); /* NOLINT(bugprone-macro-parentheses) */
    TW_CUDA_FUNCTIONS(X)
#undef X
    int version; /* 13000 for CUDA 13.0 */
} tw_cuda_driver;

/* Constant once tw_cuda_driver_load has succeeded. */
extern tw_cuda_driver tw_cu;

/* Opens and initialises the driver, once for the process. */
tw_status tw_cuda_driver_load(void);

typedef struct {
    tw_device base;
    int handle;
    void *context;
} tw_cuda_device;

tw_status tw_cuda_check(int result, const char *function);
void tw_cuda_enter(const tw_device *device);
tw_status tw_cuda_leave(int result, const char *function);

/* Calls the driver, outside any context or inside the device's, and words a failure. */
#define TW_CU(function, ...) tw_cuda_check(tw_cu.function(__VA_ARGS__), #function)
#define TW_CU_IN(device, function, ...) \
    (tw_cuda_enter(device), tw_cuda_leave(tw_cu.function(__VA_ARGS__), #function))

/* The same for clean-up, whose failure must not replace the message of the error that caused it. */
#define TW_CU_QUIETLY(device, function, ...) \
    (tw_cuda_enter(device), tw_cu.function(__VA_ARGS__), (void)tw_cuda_leave(0, #function))

#endif
