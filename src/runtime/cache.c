#include "runtime/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "core/settings.h"
#include "core/size.h"
#include "core/status.h"

/* Matches entries, and the drafts that killed writers left, but nothing else that a user keeps in
 * the folder. */
#define ENTRY_PATTERN "????????????????.twkernel*"

/* FNV-1a. */
static uint64_t hash(const void *data, size_t size)
{
    uint64_t value = 0xcbf29ce484222325u;
    for (size_t i = 0; i < size; i++)
        value = (value ^ ((const unsigned char *)data)[i]) * 0x100000001b3u;
    return value;
}

tw_status tw_cache_locate(tw_cache *cache)
{
    int64_t mib;
    TW_TRY(tw_setting_number(TW_SETTING_CACHE_MIB, 0, &mib));
    const char *roots[] = {tw_setting_value(TW_SETTING_CACHE_DIR), getenv("XDG_CACHE_HOME"),
                           getenv("HOME")};
    static const char *const tails[] = {"", "/tilewave", "/.cache/tilewave"};
    cache->capacity = 0;
    for (int i = 0; i < TW_LENGTH(roots); i++) {
        if (!roots[i] || !*roots[i])
            continue;
        const int length =
            snprintf(cache->folder, sizeof cache->folder, "%s%s", roots[i], tails[i]);
        cache->capacity = length < (int)sizeof cache->folder ? mib * TW_MIB : 0;
        break;
    }
    return TW_OK;
}

static void entry_path(const tw_cache *cache, const char *key, const char *suffix, char *path)
{
    snprintf(path, PATH_MAX, "%s/%016" PRIx64 ".twkernel%s", cache->folder, hash(key, strlen(key)),
             suffix);
}

/* The whole of an entry, allocated with malloc, or NULL. */
static char *read_entry(const tw_cache *cache, const char *key, size_t *size)
{
    char path[PATH_MAX];
    entry_path(cache, key, "", path);
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return NULL;
    struct stat file;
    char *data = NULL;
    if (fstat(fd, &file) == 0 && file.st_size > 0 && file.st_size <= cache->capacity) {
        *size = (size_t)file.st_size;
        data = malloc(*size);
    }
    if (data && read(fd, data, *size) != file.st_size) {
        free(data);
        data = NULL;
    }
    futimens(fd, NULL);
    close(fd);
    return data;
}

bool tw_cache_read(const tw_cache *cache, const char *key, void **binary, size_t *size)
{
    size_t total;
    char *data = cache->capacity ? read_entry(cache, key, &total) : NULL;
    if (!data)
        return false;
    const size_t key_size = strlen(key) + 1, header = key_size + sizeof(uint64_t);
    if (total > header && memcmp(data, key, key_size) == 0) {
        const uint64_t checksum = hash(data + header, total - header);
        if (memcmp(data + key_size, &checksum, sizeof checksum) == 0) {
            *size = total - header;
            *binary = memmove(data, data + header, *size);
            return true;
        }
    }
    free(data);
    return false;
}

typedef struct {
    char name[48];
    struct timespec used;
    int64_t bytes;
} listed_entry;

static int newest_first(const void *left, const void *right)
{
    const struct timespec a = ((const listed_entry *)left)->used;
    const struct timespec b = ((const listed_entry *)right)->used;
    if (a.tv_sec != b.tv_sec)
        return a.tv_sec < b.tv_sec ? 1 : -1;
    return (a.tv_nsec < b.tv_nsec) - (a.tv_nsec > b.tv_nsec);
}

static void trim(const tw_cache *cache)
{
    DIR *folder = opendir(cache->folder);
    if (!folder)
        return;
    listed_entry *entries = NULL;
    size_t count = 0;
    for (const struct dirent *item; (item = readdir(folder));) {
        struct stat file;
        if (fnmatch(ENTRY_PATTERN, item->d_name, 0) != 0 ||
            fstatat(dirfd(folder), item->d_name, &file, 0) != 0)
            continue;
        listed_entry *grown = realloc(entries, (count + 1) * sizeof *entries);
        if (!grown)
            break;
        entries = grown;
        entries[count] = (listed_entry){.used = file.st_mtim, .bytes = file.st_size};
        snprintf(entries[count++].name, sizeof entries->name, "%.47s", item->d_name);
    }
    if (count > 0)
        qsort(entries, count, sizeof *entries, newest_first);
    int64_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if ((kept += entries[i].bytes) > cache->capacity)
            unlinkat(dirfd(folder), entries[i].name, 0);
    }
    free(entries);
    closedir(folder);
}

static void make_folders(const char *folder)
{
    char path[PATH_MAX];
    for (const char *end = folder; *end;) {
        end = strchrnul(end + 1, '/');
        snprintf(path, sizeof path, "%.*s", (int)(end - folder), folder);
        mkdir(path, 0700);
    }
}

void tw_cache_write(const tw_cache *cache, const char *key, const void *binary, size_t size)
{
    if (!cache->capacity)
        return;
    char path[PATH_MAX], draft[PATH_MAX];
    entry_path(cache, key, "", path);
    entry_path(cache, key, ".XXXXXX", draft);
    make_folders(cache->folder);
    const int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0) {
        tw_log("cannot write to the kernel cache in %s", cache->folder);
        return;
    }
    uint64_t checksum = hash(binary, size);
    const struct iovec parts[] = {
        {(void *)key, strlen(key) + 1}, {&checksum, sizeof checksum}, {(void *)binary, size}};
    const ssize_t total = (ssize_t)(parts[0].iov_len + sizeof checksum + size);
    const bool written = writev(fd, parts, TW_LENGTH(parts)) == total;
    if (close(fd) != 0 || !written || rename(draft, path) != 0)
        unlink(draft);
    trim(cache);
}
