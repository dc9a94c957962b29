/* A draft is a nameless file (O_TMPFILE) in the target's folder, which the kernel reclaims however
 * its writers die. Other processes reach it through /proc. To be published it gets a hidden name,
 * which is renamed over the target. On NFS, Lustre and others that have no nameless files, it has
 * the hidden name from the start.
 *
 * No handler can remove that name after SIGKILL, so it exists only under the watch of a janitor: a
 * shell, outside our process group, that waits for a pipe from this process to close. */
#include "draft.h"

#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "error.h"

static bool cannot_write(const draft *self)
{
    return fail_errno("cannot write %s", self->file.name);
}

static bool start_janitor(draft *self)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return cannot_write(self);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

    char *const argv[] = {"sh", "-c",
                          "trap '' HUP INT TERM; read -r _; [ ! -e \"$0\" ] || rm -f \"$0\"",
                          self->hidden, NULL};
    char *const envp[] = {NULL};
    errno = posix_spawn(&self->janitor, "/bin/sh", &actions, &attributes, argv, envp);
    const bool ok = errno == 0 || fail_errno("cannot start /bin/sh to guard %s", self->file.name);

    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
    self->janitor_pipe = ends[1];
    if (!ok)
        close(ends[1]);
    return ok;
}

/* Finds the file that `name` stands for, and checks that it may be replaced. */
static bool find_target(draft *self)
{
    const char *name = self->file.name;
    struct stat status;
    if (lstat(name, &status) != 0) {
        if (errno != ENOENT || !*name)
            return cannot_write(self);
        snprintf(self->target, sizeof self->target, "%s", name);
        return true;
    }
    if (!realpath(name, self->target) || stat(self->target, &status) != 0)
        return cannot_write(self);
    if (!S_ISREG(status.st_mode))
        return fail("cannot write %s: it is not a regular file", name);
    return access(self->target, W_OK) == 0 || cannot_write(self);
}

/* Finds the target's folder, as an absolute path, and picks a hidden name there. */
static bool choose_hidden_name(draft *self, char folder[PATH_MAX])
{
    const char *slash = strrchr(self->target, '/');
    char relative[PATH_MAX + 1];
    snprintf(relative, sizeof relative, "%.*s.", slash ? (int)(slash + 1 - self->target) : 0,
             self->target);
    uint64_t tag;
    if (!realpath(relative, folder) || getrandom(&tag, sizeof tag, 0) < 0)
        return cannot_write(self);
    if (snprintf(self->hidden, PATH_MAX, "%s/.tilewave-%016" PRIx64, folder, tag) >= PATH_MAX)
        return fail("cannot write %s: its path is too long", self->file.name);
    return true;
}

bool draft_create(const char *name, draft *self)
{
    const mode_t mode = 0666;
    self->file.name = name;
    char folder[PATH_MAX];
    if (!find_target(self) || !choose_hidden_name(self, folder))
        return false;

    self->file.fd = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    if (self->file.fd >= 0) {
        snprintf(self->address, sizeof self->address, "/proc/%d/fd/%d", getpid(), self->file.fd);
        return true;
    }
    /* Whatever else refused the nameless file refuses this one too, and is reported then. */
    if (!start_janitor(self))
        return false;
    self->file.fd = open(self->hidden, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
    memcpy(self->address, self->hidden, sizeof self->address);
    return self->file.fd >= 0 || cannot_write(self);
}

bool draft_join(const char *name, const char *address, draft *self)
{
    self->file = (file){name, open(address, O_WRONLY | O_CLOEXEC)};
    return self->file.fd >= 0 || cannot_write(self);
}

bool draft_reserve(draft *self, int64_t bytes)
{
    return fallocate(self->file.fd, 0, 0, bytes) == 0 || errno == EOPNOTSUPP || cannot_write(self);
}

bool draft_flush(draft *self)
{
    return fdatasync(self->file.fd) == 0 || cannot_write(self);
}

bool draft_publish(draft *self)
{
    struct stat replaced;
    if (stat(self->target, &replaced) == 0 &&
        fchmod(self->file.fd, replaced.st_mode & ACCESSPERMS) != 0)
        return cannot_write(self);
    const bool nameless = !self->janitor;
    if (nameless) {
        if (!start_janitor(self))
            return false;
        if (linkat(AT_FDCWD, self->address, AT_FDCWD, self->hidden, AT_SYMLINK_FOLLOW) != 0)
            return cannot_write(self);
    }
    return rename(self->hidden, self->target) == 0 || cannot_write(self);
}

void draft_close(draft *self)
{
    file_close(&self->file);
    if (self->janitor) {
        close(self->janitor_pipe);
        waitpid(self->janitor, NULL, 0);
    }
}
