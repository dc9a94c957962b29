#include "comm/mesh.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "core/size.h"
#include "core/status.h"

enum {
    PACKET_BYTES = 32768,
    POLL_MS = 20,
    SOCKET_TYPE = SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK
};

/* What the processes tell each other through the bootstrap. The version stays first. */
typedef struct {
    int32_t version;
    int32_t status;
    char message[256];
    char machine[40];
    socklen_t address_size;
    struct sockaddr_un address;
} greeting;

static void read_machine_id(char *id, int size)
{
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    if (!file)
        return;
    if (!fgets(id, size, file))
        *id = '\0';
    fclose(file);
}

static tw_status listen_anywhere(greeting *mine, int *listener)
{
    mine->address.sun_family = AF_UNIX;
    mine->address_size = sizeof mine->address;
    struct sockaddr *address = (struct sockaddr *)&mine->address;
    /* Binding only the family makes the kernel choose an abstract name. */
    if ((*listener = socket(AF_UNIX, SOCKET_TYPE, 0)) < 0 ||
        bind(*listener, address, sizeof(sa_family_t)) != 0 ||
        getsockname(*listener, address, &mine->address_size) != 0 ||
        listen(*listener, SOMAXCONN) != 0)
        return tw_fail_errno("cannot make the team's socket");
    return TW_OK;
}

/* Gathers the greetings, and fails everywhere if one reports a failure or does not match. */
static tw_status greet(const tw_bootstrap *bootstrap, tw_status status, greeting *mine,
                       greeting *all)
{
    mine->status = (int32_t)status;
    snprintf(mine->message, sizeof mine->message, "%s", status ? tw_last_error() : "");
    if (bootstrap->allgather(bootstrap->context, mine, all, sizeof *mine) != 0)
        return tw_fail(TW_ERR_PEER, "the bootstrap's allgather failed: a process may have exited");
    for (int p = 0; p < bootstrap->processes; p++) {
        if (all[p].version != all[0].version)
            return tw_fail(TW_ERR_MISMATCH, "processes 0 and %d run Tilewave %d and %d", p,
                           all[0].version, all[p].version);
        if (all[p].status != TW_OK)
            return tw_fail((tw_status)all[p].status, "process %d: %s", p, all[p].message);
        if (strcmp(all[p].machine, all[0].machine) != 0)
            return tw_fail(TW_ERR_UNAVAILABLE,
                           "processes 0 and %d are on different machines; a team spans one", p);
    }
    return TW_OK;
}

static bool same_user(int fd)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

static tw_status call_lower(tw_mesh *mesh, const greeting *all)
{
    for (int p = 0; p < mesh->process; p++) {
        const int fd = mesh->sockets[p] = socket(AF_UNIX, SOCKET_TYPE, 0);
        if (fd < 0 || connect(fd, (const struct sockaddr *)&all[p].address, all[p].address_size))
            return tw_fail_errno("cannot reach process %d by a Unix socket", p);
        if (!same_user(fd))
            return tw_fail(TW_ERR_UNAVAILABLE, "process %d belongs to another user", p);
        if (send(fd, &mesh->process, sizeof mesh->process, MSG_NOSIGNAL) < 0)
            return tw_fail_errno("cannot greet process %d", p);
    }
    return TW_OK;
}

/* Every call is already queued, so nothing here waits. */
static tw_status answer_higher(tw_mesh *mesh, int listener)
{
    for (int missing = mesh->processes - 1 - mesh->process; missing > 0;) {
        const int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
        if (fd < 0)
            return tw_fail_errno("cannot accept the team's connections");
        int p;
        if (same_user(fd) && recv(fd, &p, sizeof p, 0) == sizeof p && p > mesh->process &&
            p < mesh->processes && mesh->sockets[p] < 0) {
            mesh->sockets[p] = fd;
            missing--;
        } else {
            close(fd);
        }
    }
    return TW_OK;
}

static tw_status connect_all(const tw_bootstrap *bootstrap, tw_status status, greeting *all,
                             tw_mesh *mesh)
{
    greeting mine = {.version = TW_VERSION};
    int listener = -1;
    read_machine_id(mine.machine, sizeof mine.machine);
    if (status == TW_OK)
        status = listen_anywhere(&mine, &listener);
    status = greet(bootstrap, status, &mine, all);
    if (status == TW_OK)
        status = greet(bootstrap, call_lower(mesh, all), &mine, all);
    if (status == TW_OK)
        status = greet(bootstrap, answer_higher(mesh, listener), &mine, all);
    if (listener >= 0)
        close(listener);
    return status;
}

tw_status tw_mesh_connect(const tw_bootstrap *bootstrap, tw_status status, tw_mesh *mesh)
{
    const int processes = bootstrap->processes ? bootstrap->processes : 1;
    if (processes < 1 || processes > TW_MAX_RANKS)
        return tw_fail(TW_ERR_ARGUMENT, "a team has 1 to %d processes, not %d", TW_MAX_RANKS,
                       processes);
    if (bootstrap->process < 0 || bootstrap->process >= processes)
        return tw_fail(TW_ERR_ARGUMENT, "there is no process %d among %d", bootstrap->process,
                       processes);
    *mesh = (tw_mesh){.process = bootstrap->process, .processes = processes};
    if (processes == 1)
        return status;
    if (!bootstrap->allgather)
        return tw_fail(TW_ERR_ARGUMENT, "a bootstrap of several processes needs an allgather");
    greeting *all = calloc((size_t)processes, sizeof *all);
    mesh->sockets = malloc((size_t)processes * sizeof(int));
    for (int p = 0; mesh->sockets && p < processes; p++)
        mesh->sockets[p] = -1;
    status = all && mesh->sockets ? connect_all(bootstrap, status, all, mesh) : tw_fail_memory();
    free(all);
    return status;
}

void tw_mesh_close(tw_mesh *mesh)
{
    for (int p = 0; mesh->sockets && p < mesh->processes; p++) {
        /* Shutting down reaches the peer even if a forked child holds the socket too. */
        if (mesh->sockets[p] >= 0) {
            shutdown(mesh->sockets[p], SHUT_RDWR);
            close(mesh->sockets[p]);
        }
    }
    free(mesh->sockets);
}

/* Sends or receives one packet. Returns its size in `moved`. */
static tw_status transfer(const tw_mesh *mesh, int p, bool sending, struct msghdr *packet,
                          size_t *moved)
{
    struct pollfd socket = {mesh->sockets[p], sending ? POLLOUT : POLLIN, 0};
    for (int64_t waited_ms = 0;;) {
        const ssize_t size = sending ? sendmsg(socket.fd, packet, MSG_NOSIGNAL)
                                     : recvmsg(socket.fd, packet, MSG_CMSG_CLOEXEC | MSG_TRUNC);
        if (size > 0) {
            *moved = (size_t)size;
            return TW_OK;
        }
        if (size == 0 || errno == EPIPE || errno == ECONNRESET)
            return tw_fail(TW_ERR_PEER, "process %d has exited or left the team", p);
        if (errno != EAGAIN && errno != EINTR)
            return tw_fail_errno("cannot talk to process %d", p);
        const int ready = poll(&socket, 1, POLL_MS);
        waited_ms += ready == 0 ? POLL_MS : 0;
        if (ready <= 0)
            TW_TRY(mesh->patience(mesh->context, p, waited_ms));
    }
}

/* Each packet opens with the size of the whole message, so that ranks in different calls notice. */
static tw_status move_packet(const tw_mesh *mesh, int p, bool sending, size_t total,
                             struct iovec data, int *fd)
{
    union {
        struct cmsghdr header;
        char space[CMSG_SPACE(sizeof(int))];
    } control = {.space = {0}};
    size_t announced = total, moved;
    struct iovec parts[] = {{&announced, sizeof announced}, data};
    struct msghdr packet = {.msg_iov = parts, .msg_iovlen = TW_LENGTH(parts)};
    if (fd && (!sending || *fd >= 0)) {
        control.header = (struct cmsghdr){
            .cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(&control.header), fd, sizeof(int));
        packet.msg_control = &control;
        packet.msg_controllen = sizeof control;
    }
    TW_TRY(transfer(mesh, p, sending, &packet, &moved));
    if (fd && !sending && CMSG_FIRSTHDR(&packet))
        memcpy(fd, CMSG_DATA(&control.header), sizeof(int));
    if (announced != total || moved != sizeof announced + data.iov_len)
        return tw_fail(TW_ERR_MISMATCH, "processes %d and %d are in different collective calls",
                       mesh->process, p);
    if (packet.msg_flags & MSG_CTRUNC)
        return tw_fail(TW_ERR_SYSTEM, "too many open files to receive process %d's memory", p);
    return TW_OK;
}

tw_status tw_mesh_broadcast(const tw_mesh *mesh, int root, void *data, size_t bytes, int *fd)
{
    const bool sending = root == mesh->process;
    if (fd && !sending)
        *fd = -1;
    for (size_t done = 0; done == 0 || done < bytes; done += PACKET_BYTES) {
        const struct iovec part = {bytes ? (char *)data + done : NULL,
                                   (size_t)tw_min((int64_t)(bytes - done), PACKET_BYTES)};
        for (int p = 0; p < mesh->processes; p++) {
            if (sending ? p != root : p == root)
                TW_TRY(move_packet(mesh, p, sending, bytes, part, done == 0 ? fd : NULL));
        }
    }
    return TW_OK;
}
