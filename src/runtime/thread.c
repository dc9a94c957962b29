#include "runtime/thread.h"

#include <errno.h>
#include <signal.h>

#include "runtime/fault.h"

enum { MAX_WORKERS = 8 };

tw_status tw_thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    sigset_t blocked, before;
    sigfillset(&blocked);
    /* These belong to the thread that causes them. */
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    const int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = error;
    return error ? tw_fail_errno("cannot start a thread") : TW_OK;
}

typedef struct {
    tw_status (*job)(void *context, int index);
    void *context;
    int count;
    atomic_int next;
    tw_fault fault;
} job_list;

static void *work(void *argument)
{
    job_list *list = argument;
    for (int i; (i = atomic_fetch_add(&list->next, 1)) < list->count && !list->fault.claimed;) {
        const tw_status status = list->job(list->context, i);
        if (status != TW_OK)
            tw_fault_raise(&list->fault, status, "%s", tw_last_error());
    }
    return NULL;
}

tw_status tw_run_jobs(int count, tw_status (*job)(void *context, int index), void *context)
{
    job_list list = {.job = job, .context = context, .count = count};
    pthread_t workers[MAX_WORKERS];
    int started = 0;
    while (started < count - 1 && started < MAX_WORKERS &&
           tw_thread_start(&workers[started], work, &list) == TW_OK)
        started++;
    work(&list);
    while (started > 0)
        pthread_join(workers[--started], NULL);
    return tw_fault_check(&list.fault);
}
