/* A file that appears whole or not at all. One process owns the draft and publishes it; others may
 * help to write it. Until then an existing file of that name is untouched, and however the
 * processes end, no draft is left behind. */
#ifndef CLI_DRAFT_H
#define CLI_DRAFT_H

#include <limits.h>
#include <sys/types.h>

#include "file.h"

typedef struct draft {
    file file;
    char address[PATH_MAX]; /* where another process can open it */
    char target[PATH_MAX];  /* what it will replace, with symbolic links followed */
    char hidden[PATH_MAX];  /* its name on the way there */
    pid_t janitor;          /* removes that name when its pipe closes; 0: none */
    int janitor_pipe;
} draft;

#define DRAFT_NONE ((draft){.file.fd = -1})

/* Starts the draft of `name`, as its owner. Fails if it could not be published. */
bool draft_create(const char *name, draft *self);

/* Opens another process's draft of `name`. */
bool draft_join(const char *name, const char *address, draft *self);

/* Claims the disk space, where the file system can, so that a full disk shows before the work. */
bool draft_reserve(draft *self, int64_t bytes);

/* Puts this process's writes on the disk. Network file systems report their errors only now. */
bool draft_flush(draft *self);

/* Replaces the target, once every process has flushed. Only the owner calls it. */
bool draft_publish(draft *self);

/* Ends a draft in any state, discarding it if it is ours and unpublished. */
void draft_close(draft *self);

#endif
