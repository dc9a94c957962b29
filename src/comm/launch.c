/* The local launcher, and the bootstrap of the processes that it starts.
 *
 * Each copy inherits one end of a socket pair, named with its place in the job by one environment
 * variable. To gather, every copy sends one packet and gets back everyone's. Once any copy has
 * exited no gather can finish, so the launcher closes all the sockets and nobody waits for ever. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <tilewave/comm.h>

#include "core/status.h"

#define JOB_VARIABLE "TILEWAVE_JOB" /* "process/processes/socket" */

enum { MAX_PACKET = 1024, TICK_MS = 5, GRACE_MS = 2000 };

typedef struct {
    pid_t pid; /* 0 once it has exited */
    ssize_t packet_size;
    char packet[MAX_PACKET];
} copy;

typedef struct {
    int count, running, packets;
    copy copies[TW_MAX_RANKS];
    struct pollfd sockets[TW_MAX_RANKS];
    int failed, wait_status; /* the first copy to fail, or -1, and how */
    bool killed;             /* by us */
    bool unknown;            /* somebody else took the status of a copy */
} job;

/* This process's environment with `entry` in place of any job variable. Allocated with malloc. */
static char **job_environment(char *entry)
{
    size_t count = 0, kept = 0;
    while (environ[count])
        count++;
    char **variables = calloc(count + 2, sizeof(char *));
    for (size_t i = 0; variables && i < count; i++) {
        if (strncmp(environ[i], JOB_VARIABLE "=", strlen(JOB_VARIABLE "=")) != 0)
            variables[kept++] = environ[i];
    }
    if (variables)
        variables[kept] = entry;
    return variables;
}

/* Runs in the new process. If the command cannot start, `report` carries errno to the launcher. */
static _Noreturn void become_copy(pid_t launcher, int socket, int report, char *const argv[],
                                  char **variables)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == launcher &&
        fcntl(socket, F_SETFD, 0) == 0)
        execvpe(argv[0], argv, variables);
    const int cause = errno;
    _exit(write(report, &cause, sizeof cause) > 0 ? 127 : 126);
}

static tw_status start_copy(job *work, int total, char *const argv[])
{
    int pair[2], report[2] = {-1, -1};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) != 0)
        return tw_fail_errno("cannot start %s", argv[0]);
    char entry[64];
    snprintf(entry, sizeof entry, JOB_VARIABLE "=%d/%d/%d", work->count, total, pair[1]);
    char **variables = job_environment(entry);
    const pid_t launcher = getpid(), pid = variables && pipe2(report, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid == 0)
        become_copy(launcher, pair[1], report[1], argv, variables);
    int cause = pid < 0 ? errno : 0;
    free(variables);
    close(pair[1]);
    if (report[0] >= 0) {
        close(report[1]);
        if (TEMP_FAILURE_RETRY(read(report[0], &cause, sizeof cause)) < 0)
            cause = errno;
        close(report[0]);
    }
    work->sockets[work->count] = (struct pollfd){pair[0], POLLIN, 0};
    work->copies[work->count++].pid = pid > 0 ? pid : 0;
    work->running += pid > 0;
    errno = cause;
    return cause ? tw_fail_errno("cannot start %s", argv[0]) : TW_OK;
}

static void hang_up(job *work)
{
    for (int i = 0; i < work->count; i++) {
        if (work->sockets[i].fd >= 0)
            close(work->sockets[i].fd);
        work->sockets[i].fd = -1;
    }
}

static void serve_gathers(job *work)
{
    for (int i = 0; i < work->count; i++) {
        if (work->sockets[i].fd < 0 || !work->sockets[i].revents)
            continue;
        copy *sender = &work->copies[i];
        sender->packet_size = recv(work->sockets[i].fd, sender->packet, MAX_PACKET, MSG_DONTWAIT);
        if (sender->packet_size > 0)
            work->packets++;
        else
            hang_up(work);
    }
    if (work->packets < work->count)
        return;
    work->packets = 0;
    for (int to = 0; to < work->count; to++) {
        for (const copy *from = work->copies; from < work->copies + work->count; from++)
            TEMP_FAILURE_RETRY(
                send(work->sockets[to].fd, from->packet, (size_t)from->packet_size, MSG_NOSIGNAL));
    }
}

static void reap(job *work)
{
    for (int i = 0; i < work->count; i++) {
        int status = 0;
        const pid_t found =
            work->copies[i].pid ? waitpid(work->copies[i].pid, &status, WNOHANG) : 0;
        if (found == 0)
            continue;
        work->unknown |= found < 0;
        work->copies[i].pid = 0;
        work->running--;
        hang_up(work);
        /* A signal that we did not send is the cause of the others' failures, even if we learn of
         * those first. */
        const bool cause = WIFSIGNALED(status) && !work->killed && !WIFSIGNALED(work->wait_status);
        if (status != 0 && (work->failed < 0 || cause)) {
            work->failed = i;
            work->wait_status = status;
        }
    }
}

static void supervise(job *work, bool abandon)
{
    for (int grace_ms = abandon ? 0 : GRACE_MS; work->running > 0;) {
        for (int i = 0; grace_ms <= 0 && i < work->count; i++) {
            if (work->copies[i].pid)
                work->killed |= kill(work->copies[i].pid, SIGKILL) == 0;
        }
        if (poll(work->sockets, (nfds_t)work->count, TICK_MS) > 0)
            serve_gathers(work);
        reap(work);
        if (work->failed >= 0)
            grace_ms -= TICK_MS;
    }
    hang_up(work);
}

tw_status tw_launch(int processes, char *const argv[], int *exit_code)
{
    TW_REQUIRE(argv);
    TW_REQUIRE(argv[0]);
    TW_REQUIRE(exit_code);
    if (processes < 1 || processes > TW_MAX_RANKS)
        return tw_fail(TW_ERR_ARGUMENT, "a job has 1 to %d processes, not %d", TW_MAX_RANKS,
                       processes);
    job *work = calloc(1, sizeof *work);
    if (!work)
        return tw_fail_memory();
    work->failed = -1;
    tw_status status = TW_OK;
    while (status == TW_OK && work->count < processes)
        status = start_copy(work, processes, argv);
    supervise(work, status != TW_OK);
    if (status == TW_OK && WIFSIGNALED(work->wait_status))
        status = tw_fail(TW_ERR_PEER, "rank %d was killed by signal %d (%s)", work->failed,
                         WTERMSIG(work->wait_status), strsignal(WTERMSIG(work->wait_status)));
    if (status == TW_OK && work->unknown)
        status =
            tw_fail(TW_ERR_SYSTEM, "cannot tell how the job ended: SIGCHLD is ignored or handled");
    if (status == TW_OK)
        *exit_code = WEXITSTATUS(work->wait_status);
    free(work);
    return status;
}

typedef struct {
    int process, processes, socket;
} job_place;

static bool read_place(const char *text, job_place *place)
{
    int *fields[] = {&place->process, &place->processes, &place->socket};
    for (int i = 0; i < 3; i++) {
        char *end;
        *fields[i] = (int)strtol(text, &end, 10);
        if (end == text || *end != "//"[i])
            return false;
        text = end + 1;
    }
    return true;
}

static int gather_through_launcher(void *context, const void *mine, void *all, size_t bytes)
{
    job_place place;
    if (!read_place(context, &place) || bytes == 0 || bytes > MAX_PACKET ||
        TEMP_FAILURE_RETRY(send(place.socket, mine, bytes, MSG_NOSIGNAL)) < 0)
        return -1;
    for (int p = 0; p < place.processes; p++) {
        char *part = (char *)all + p * bytes;
        if (TEMP_FAILURE_RETRY(recv(place.socket, part, bytes, MSG_TRUNC)) != (ssize_t)bytes)
            return -1;
    }
    return 0;
}

tw_status tw_bootstrap_launcher(tw_bootstrap *bootstrap)
{
    TW_REQUIRE(bootstrap);
    char *text = getenv(JOB_VARIABLE);
    if (!text) {
        *bootstrap = (tw_bootstrap){.processes = 1};
        return TW_OK;
    }
    job_place place;
    int type = 0;
    socklen_t size = sizeof type;
    if (!read_place(text, &place) || getsockopt(place.socket, SOL_SOCKET, SO_TYPE, &type, &size) ||
        type != SOCK_SEQPACKET)
        return tw_fail(TW_ERR_ARGUMENT,
                       JOB_VARIABLE "=%s names no launcher: was its socket closed on the way here?",
                       text);
    *bootstrap = (tw_bootstrap){place.process, place.processes, gather_through_launcher, text};
    return TW_OK;
}
