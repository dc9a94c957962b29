/* The stream and event operations of the CPU. */
#ifndef TW_RUNTIME_CPU_STREAM_H
#define TW_RUNTIME_CPU_STREAM_H

#include "runtime/cpu/cpu.h"

tw_status tw_cpu_stream_create(tw_device *device, tw_stream *stream);
void tw_cpu_stream_destroy(tw_device *device, tw_stream stream);
tw_status tw_cpu_stream_sync(tw_device *device, tw_stream stream);

tw_status tw_cpu_event_create(tw_device *device, tw_event *event);
void tw_cpu_event_sync(tw_device *device, tw_event handle);
void tw_cpu_event_destroy(tw_device *device, tw_event event);
tw_status tw_cpu_event_record(tw_device *device, tw_event event, tw_stream stream);
tw_status tw_cpu_event_wait(tw_device *device, tw_event event, tw_stream stream);

#endif
