#include "runtime/kernel.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/cache.h"
#include "runtime/sources.h"

struct tw_kernel {
    tw_kernel *next;
    tw_device *device;
    char *key; /* all that the binary depends on */
    int users;
    pthread_mutex_t loading;
    void *module;
};

/* The device's kernel for a key, which this call takes over. */
static tw_kernel *find_or_add(tw_device *device, char *key)
{
    pthread_mutex_lock(&device->lock);
    tw_kernel *kernel = device->kernels;
    while (kernel && strcmp(kernel->key, key) != 0)
        kernel = kernel->next;
    if (!kernel && (kernel = malloc(sizeof *kernel))) {
        *kernel = (tw_kernel){.next = device->kernels, .device = device, .key = key};
        pthread_mutex_init(&kernel->loading, NULL);
        device->kernels = kernel;
    } else {
        free(key);
    }
    if (kernel)
        kernel->users++;
    pthread_mutex_unlock(&device->lock);
    return kernel;
}

static tw_status load(tw_kernel *kernel, const char *source, const char *entry)
{
    tw_device *device = kernel->device;
    tw_cache cache;
    TW_TRY(tw_cache_locate(&cache));
    void *binary;
    size_t size;
    if (tw_cache_read(&cache, kernel->key, &binary, &size)) {
        tw_log("found %s in the cache", entry);
    } else {
        tw_log("compiling %s", entry);
        TW_TRY(device->ops->compile(device, source, &binary, &size));
        tw_cache_write(&cache, kernel->key, binary, size);
    }
    const tw_status status = device->ops->load(device, binary, size, entry, &kernel->module);
    free(binary);
    return status;
}

tw_status tw_kernel_get(tw_device *device, const char *source, const char *entry,
                        tw_kernel **result)
{
    char *key;
    if (asprintf(&key, "tilewave %s %s\n%s\nsm_%d\n%s", tw_version_string(), tw_source_digest,
                 device->info.compiler, device->gpu.arch, source) < 0)
        return tw_fail_memory();
    tw_kernel *kernel = find_or_add(device, key);
    if (!kernel)
        return tw_fail_memory();
    pthread_mutex_lock(&kernel->loading);
    const tw_status status = kernel->module ? TW_OK : load(kernel, source, entry);
    pthread_mutex_unlock(&kernel->loading);
    if (status == TW_OK)
        *result = kernel;
    else
        tw_kernel_release(kernel);
    return status;
}

void tw_kernel_release(tw_kernel *kernel)
{
    if (!kernel)
        return;
    tw_device *device = kernel->device;
    pthread_mutex_lock(&device->lock);
    const bool last = --kernel->users == 0;
    tw_kernel **link = &device->kernels;
    while (*link != kernel)
        link = &(*link)->next;
    if (last)
        *link = kernel->next;
    pthread_mutex_unlock(&device->lock);
    if (!last)
        return;
    if (kernel->module)
        device->ops->unload(device, kernel->module);
    pthread_mutex_destroy(&kernel->loading);
    free(kernel->key);
    free(kernel);
}

tw_status tw_kernel_launch(const tw_kernel *kernel, const tw_grid *grid, const void *args,
                           size_t size, tw_stream stream)
{
    return kernel->device->ops->launch(kernel->device, kernel->module, grid, args, size, stream);
}
