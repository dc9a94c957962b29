#include "runtime/fault.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

void tw_fault_raise(tw_fault *fault, tw_status status, const char *format, ...)
{
    if (atomic_exchange(&fault->claimed, 1)) {
        /* Give the first writer time to finish, but not for ever: it may have been killed. */
        for (int i = 0; i < 1000 && atomic_load(&fault->status) == TW_OK; i++)
            usleep(100);
    } else {
        va_list args;
        va_start(args, format);
        vsnprintf(fault->message, sizeof fault->message, format, args);
        va_end(args);
    }
    int healthy = TW_OK;
    atomic_compare_exchange_strong(&fault->status, &healthy, (int)status);
}

tw_status tw_fault_check(const tw_fault *fault)
{
    const tw_status status = (tw_status)atomic_load(&fault->status);
    return status == TW_OK ? TW_OK : tw_fail(status, "%s", fault->message);
}

void tw_device_watch(tw_device *device, tw_fault_watch *watch)
{
    pthread_mutex_lock(&device->lock);
    watch->next = device->watches;
    device->watches = watch;
    pthread_mutex_unlock(&device->lock);
}

void tw_device_unwatch(tw_device *device, const tw_fault_watch *watch)
{
    pthread_mutex_lock(&device->lock);
    tw_fault_watch **link = &device->watches;
    while (*link && *link != watch)
        link = &(*link)->next;
    if (*link)
        *link = watch->next;
    pthread_mutex_unlock(&device->lock);
}

tw_status tw_device_faults(tw_device *device)
{
    tw_status status = TW_OK;
    pthread_mutex_lock(&device->lock);
    for (const tw_fault_watch *watch = device->watches; watch && !status; watch = watch->next)
        status = tw_fault_check(watch->fault);
    pthread_mutex_unlock(&device->lock);
    return status;
}
