/* Whole reads and writes at an offset, which lets processes share a file without seeking. */
#include "file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "error.h"

bool file_open(const char *name, file *out, int64_t *bytes)
{
    /* Without O_NONBLOCK, opening a FIFO would wait for a writer. */
    *out = (file){name, open(name, O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
    struct stat status;
    if (out->fd < 0 || fstat(out->fd, &status) != 0)
        return fail_errno("cannot read %s", name);
    if (!S_ISREG(status.st_mode))
        return fail("cannot read %s: it is not a regular file", name);
    *bytes = status.st_size;
    return true;
}

bool file_read(file from, void *data, int64_t bytes, int64_t offset)
{
    for (int64_t done = 0; done < bytes;) {
        const ssize_t got =
            pread(from.fd, (char *)data + done, (size_t)(bytes - done), offset + done);
        if (got < 0)
            return fail_errno("cannot read %s", from.name);
        if (got == 0)
            return fail("%s is truncated", from.name);
        done += got;
    }
    return true;
}

bool file_write(file to, const void *data, int64_t bytes, int64_t offset)
{
    for (int64_t done = 0; done < bytes;) {
        const ssize_t put =
            pwrite(to.fd, (const char *)data + done, (size_t)(bytes - done), offset + done);
        if (put < 0)
            return fail_errno("cannot write %s", to.name);
        done += put;
    }
    return true;
}

void file_close(file *self)
{
    if (self->fd >= 0)
        close(self->fd);
    self->fd = -1;
}
