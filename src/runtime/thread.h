/* The library's own threads. */
#ifndef TW_RUNTIME_THREAD_H
#define TW_RUNTIME_THREAD_H

#include <pthread.h>

#include <tilewave/core.h>

/* Starts a thread that leaves the program's signals to the program's threads. */
tw_status tw_thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

/* Calls job(context, i) for each i below `count`, on several threads, and reports the first
 * failure. For slow set-up such as compilation, not for numerics. */
tw_status tw_run_jobs(int count, tw_status (*job)(void *context, int index), void *context);

#endif
