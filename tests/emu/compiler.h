/* The emulated device's kernels are shared objects, made by the host's compiler. */
#ifndef TW_TESTS_EMU_COMPILER_H
#define TW_TESTS_EMU_COMPILER_H

#include "include/thread.h"
#include "runtime/device.h"

typedef struct {
    int fd;
    void *library;
    emu_kernel *kernel;
} emu_module;

tw_status emu_compile(tw_device *device, const char *source, void **binary, size_t *size);
tw_status emu_load(tw_device *device, const void *binary, size_t size, const char *entry,
                   void **module);
void emu_unload(tw_device *device, void *module);

#endif
