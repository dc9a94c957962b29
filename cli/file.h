/* An open file that knows its name, so that every failure can say which file failed. */
#ifndef CLI_FILE_H
#define CLI_FILE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct file {
    const char *name; /* as the user wrote it */
    int fd;           /* -1 when closed */
} file;

/* Opens a regular file for reading, and gives its size. */
bool file_open(const char *name, file *out, int64_t *bytes);

/* Each moves all of `bytes`, or fails. */
bool file_read(file from, void *data, int64_t bytes, int64_t offset);
bool file_write(file to, const void *data, int64_t bytes, int64_t offset);

/* Accepts a closed file. */
void file_close(file *self);

#endif
