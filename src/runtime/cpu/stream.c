/* A CPU stream is a thread and a fixed ring of tasks, so enqueueing never allocates. Like a GPU's
 * queue, a full ring holds the caller back. */
#include "runtime/cpu/stream.h"

#include <assert.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/thread.h"

enum { RING_SIZE = 1024 };

typedef struct {
    void (*call)(const void *args);
    alignas(max_align_t) char args[TW_TASK_ARGS_SIZE];
} cpu_task;

typedef struct {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t enqueued, finished;
    bool closing;
    cpu_task ring[RING_SIZE];
} cpu_stream;

static void *serve(void *argument)
{
    cpu_stream *stream = argument;
    pthread_mutex_lock(&stream->lock);
    while (stream->finished < stream->enqueued || !stream->closing) {
        if (stream->finished == stream->enqueued) {
            pthread_cond_wait(&stream->changed, &stream->lock);
            continue;
        }
        const cpu_task *task = &stream->ring[stream->finished % RING_SIZE];
        pthread_mutex_unlock(&stream->lock);
        task->call(task->args);
        pthread_mutex_lock(&stream->lock);
        stream->finished++;
        pthread_cond_broadcast(&stream->changed);
    }
    pthread_mutex_unlock(&stream->lock);
    return NULL;
}

void tw_cpu_enqueue(tw_stream handle, void (*task)(const void *args), const void *args, size_t size)
{
    assert(size <= TW_TASK_ARGS_SIZE);
    cpu_stream *stream = handle;
    if (!stream) {
        task(args);
        return;
    }
    pthread_mutex_lock(&stream->lock);
    while (stream->enqueued - stream->finished == RING_SIZE)
        pthread_cond_wait(&stream->changed, &stream->lock);
    cpu_task *slot = &stream->ring[stream->enqueued++ % RING_SIZE];
    slot->call = task;
    memcpy(slot->args, args, size);
    pthread_cond_broadcast(&stream->changed);
    pthread_mutex_unlock(&stream->lock);
}

tw_status tw_cpu_stream_create(tw_device *device, tw_stream *handle)
{
    (void)device;
    cpu_stream *stream = calloc(1, sizeof *stream);
    if (!stream)
        return tw_fail_memory();
    pthread_mutex_init(&stream->lock, NULL);
    pthread_cond_init(&stream->changed, NULL);
    const tw_status status = tw_thread_start(&stream->thread, serve, stream);
    if (status == TW_OK)
        *handle = stream;
    else
        free(stream);
    return status;
}

void tw_cpu_stream_destroy(tw_device *device, tw_stream handle)
{
    (void)device;
    cpu_stream *stream = handle;
    pthread_mutex_lock(&stream->lock);
    stream->closing = true;
    pthread_cond_broadcast(&stream->changed);
    pthread_mutex_unlock(&stream->lock);
    pthread_join(stream->thread, NULL);
    pthread_cond_destroy(&stream->changed);
    pthread_mutex_destroy(&stream->lock);
    free(stream);
}

tw_status tw_cpu_stream_sync(tw_device *device, tw_stream handle)
{
    (void)device;
    cpu_stream *stream = handle;
    if (!stream)
        return TW_OK;
    pthread_mutex_lock(&stream->lock);
    for (const uint64_t last = stream->enqueued; stream->finished < last;)
        pthread_cond_wait(&stream->changed, &stream->lock);
    pthread_mutex_unlock(&stream->lock);
    return TW_OK;
}

/* An event numbers its recordings. A wait is for the latest one at the time it was enqueued. */
typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t recorded, reached;
    int tasks; /* enqueued and not yet run */
} cpu_event;

typedef struct {
    cpu_event *event;
    uint64_t recording;
    bool wait;
} event_task;

static void run_event_task(const void *args)
{
    const event_task *task = args;
    cpu_event *event = task->event;
    pthread_mutex_lock(&event->lock);
    if (!task->wait && event->reached < task->recording)
        event->reached = task->recording;
    while (event->reached < task->recording)
        pthread_cond_wait(&event->changed, &event->lock);
    event->tasks--;
    pthread_cond_broadcast(&event->changed);
    pthread_mutex_unlock(&event->lock);
}

static tw_status enqueue_event_task(cpu_event *event, bool wait, tw_stream stream)
{
    pthread_mutex_lock(&event->lock);
    event->tasks++;
    const event_task task = {event, wait ? event->recorded : ++event->recorded, wait};
    pthread_mutex_unlock(&event->lock);
    tw_cpu_enqueue(stream, run_event_task, &task, sizeof task);
    return TW_OK;
}

tw_status tw_cpu_event_create(tw_device *device, tw_event *handle)
{
    (void)device;
    cpu_event *event = calloc(1, sizeof *event);
    if (!event)
        return tw_fail_memory();
    pthread_mutex_init(&event->lock, NULL);
    pthread_cond_init(&event->changed, NULL);
    *handle = event;
    return TW_OK;
}

void tw_cpu_event_sync(tw_device *device, tw_event handle)
{
    (void)device;
    cpu_event *event = handle;
    pthread_mutex_lock(&event->lock);
    while (event->tasks > 0)
        pthread_cond_wait(&event->changed, &event->lock);
    pthread_mutex_unlock(&event->lock);
}

void tw_cpu_event_destroy(tw_device *device, tw_event handle)
{
    cpu_event *event = handle;
    tw_cpu_event_sync(device, event);
    pthread_cond_destroy(&event->changed);
    pthread_mutex_destroy(&event->lock);
    free(event);
}

tw_status tw_cpu_event_record(tw_device *device, tw_event event, tw_stream stream)
{
    (void)device;
    return enqueue_event_task(event, false, stream);
}

tw_status tw_cpu_event_wait(tw_device *device, tw_event event, tw_stream stream)
{
    (void)device;
    return enqueue_event_task(event, true, stream);
}
