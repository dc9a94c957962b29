/* Preloaded into the command to stand in for unkind file systems, as environment variables ask:
 *
 *     FAULT_NFS        there are no nameless files and no fallocate
 *     FAULT_FULL=CALL  fallocate, pwrite or fdatasync finds the disk full
 *     FAULT_HOLD=DIR   before fdatasync, a process makes DIR/PID and waits until that is removed
 *
 * What is let through goes straight to the kernel. */
#undef _FORTIFY_SOURCE /* which would define open itself */

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int refuse(int cause)
{
    errno = cause;
    return -1;
}

static bool is_full_at(const char *call)
{
    const char *wanted = getenv("FAULT_FULL");
    return wanted && strcmp(wanted, call) == 0;
}

int open(const char *file, int oflag, ...)
{
    const bool nameless = (oflag & O_TMPFILE) == O_TMPFILE;
    va_list args;
    va_start(args, oflag);
    const mode_t mode = nameless || oflag & O_CREAT ? va_arg(args, mode_t) : 0;
    va_end(args);
    return nameless && getenv("FAULT_NFS") ? refuse(EOPNOTSUPP)
                                           : openat(AT_FDCWD, file, oflag, mode);
}

int fallocate(int fd, int mode, off_t offset, off_t len)
{
    if (getenv("FAULT_NFS"))
        return refuse(EOPNOTSUPP);
    return is_full_at("fallocate") ? refuse(ENOSPC)
                                   : (int)syscall(SYS_fallocate, fd, mode, offset, len);
}

/* The header still fits. */
ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset)
{
    return offset && is_full_at("pwrite") ? refuse(ENOSPC)
                                          : syscall(SYS_pwrite64, fd, buf, n, offset);
}

int fdatasync(int fildes)
{
    const char *folder = getenv("FAULT_HOLD");
    if (folder) {
        char marker[PATH_MAX];
        snprintf(marker, sizeof marker, "%s/%d", folder, getpid());
        close(creat(marker, 0600));
        while (access(marker, F_OK) == 0)
            usleep(1000);
    }
    return is_full_at("fdatasync") ? refuse(ENOSPC) : (int)syscall(SYS_fdatasync, fildes);
}
