/* A fault records the first error of some work that runs behind the caller's back. It is plain
 * data, zero when healthy, so processes can share it. Stream synchronisation reports the faults
 * that a device watches. */
#ifndef TW_RUNTIME_FAULT_H
#define TW_RUNTIME_FAULT_H

#include "runtime/device.h"

typedef struct {
    atomic_int claimed; /* by the one who writes the message */
    atomic_int status;  /* set after the message */
    char message[TW_MESSAGE_SIZE];
} tw_fault;

struct tw_fault_watch {
    const tw_fault *fault;
    tw_fault_watch *next;
};

/* On return the fault is raised, by this call or by an earlier one. */
TW_PRINTF(3) void tw_fault_raise(tw_fault *fault, tw_status status, const char *format, ...);

/* TW_OK, or the fault as this thread's error. */
tw_status tw_fault_check(const tw_fault *fault);

/* The caller owns the watch. Removing one that was never added does nothing. */
void tw_device_watch(tw_device *device, tw_fault_watch *watch);
void tw_device_unwatch(tw_device *device, const tw_fault_watch *watch);

tw_status tw_device_faults(tw_device *device);

#endif
