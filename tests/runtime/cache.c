/* The disk cache of kernels saves time, and whatever happens to it the results stay right. */
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/cache.h"
#include "runtime/device.h"
#include "support/trial.h"

static char folder[256];

static void enter_empty_cache(void)
{
    snprintf(folder, sizeof folder, "%s/tilewave-test-XXXXXX", P_tmpdir);
    assert_non_null(mkdtemp(folder));
    test_setenv("TILEWAVE_CACHE_DIR", folder);
    test_setenv("TILEWAVE_CACHE_MIB", NULL);
}

static int remove_one(const char *path, const struct stat *file, int type, struct FTW *position)
{
    (void)file, (void)type, (void)position;
    return remove(path);
}

static void remove_cache(void)
{
    assert_int_equal(nftw(folder, remove_one, 4, FTW_DEPTH | FTW_PHYS), 0);
}

static const char *inside(const char *name)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

/* Returns the number of files. */
static int for_each_file(void (*change)(int fd, off_t size))
{
    glob_t found = {0};
    glob(inside("*"), 0, NULL, &found);
    const int count = (int)found.gl_pathc;
    for (int i = 0; change && i < count; i++) {
        const int fd = open(found.gl_pathv[i], O_RDWR);
        change(fd, lseek(fd, 0, SEEK_END));
        close(fd);
    }
    globfree(&found);
    return count;
}

static const tw_device_ops *real_ops;
static atomic_int compilations;

static tw_status counting_compile(tw_device *device, const char *source, void **binary,
                                  size_t *size)
{
    compilations++;
    return real_ops->compile(device, source, binary, size);
}

/* Plans and checks a transform, and returns the number of kernels that were compiled for it. */
static int compiled_for_a_plan(void)
{
    static tw_device_ops counting;
    tw_device *device = test_device(0);
    real_ops = device->ops;
    counting = *real_ops;
    counting.compile = counting_compile;
    compilations = 0;
    device->ops = &counting;
    check_fft((setup){.problem = "c2c f32 4"});
    device->ops = real_ops;
    return compilations;
}

TEST(a_warm_cache_compiles_nothing, .on = ON_GPUS)
{
    enter_empty_cache();
    const int kernels = compiled_for_a_plan();
    assert_true(kernels > 0);
    assert_int_equal(for_each_file(NULL), kernels);
    assert_int_equal(compiled_for_a_plan(), 0);
    remove_cache();
}

static void flip_a_late_byte(int fd, off_t size)
{
    char byte;
    assert_int_equal(pread(fd, &byte, 1, size - 9), 1);
    byte ^= 1;
    assert_int_equal(pwrite(fd, &byte, 1, size - 9), 1);
}

static void cut_in_half(int fd, off_t size)
{
    assert_int_equal(ftruncate(fd, size / 2), 0);
}

TEST(damaged_entries_are_replaced, .on = ON_GPUS)
{
    enter_empty_cache();
    const int kernels = compiled_for_a_plan();
    for_each_file(flip_a_late_byte);
    assert_int_equal(compiled_for_a_plan(), kernels);
    for_each_file(cut_in_half);
    assert_int_equal(compiled_for_a_plan(), kernels);
    assert_int_equal(compiled_for_a_plan(), 0);
    remove_cache();
}

TEST(a_missing_folder_is_made, .on = ON_GPUS)
{
    enter_empty_cache();
    test_setenv("TILEWAVE_CACHE_DIR", inside("not/yet"));
    assert_true(compiled_for_a_plan() > 0);
    assert_int_equal(compiled_for_a_plan(), 0);
    remove_cache();
}

TEST(a_folder_that_cannot_be_written_only_costs_time, .on = ON_GPUS)
{
    enter_empty_cache();
    /* Permissions do not stop root, but a file in the folder's place does. */
    if (geteuid() == 0) {
        close(creat(inside("file"), 0600));
        test_setenv("TILEWAVE_CACHE_DIR", inside("file/cache"));
    } else {
        assert_int_equal(chmod(folder, 0500), 0);
    }
    assert_true(compiled_for_a_plan() > 0);
    assert_true(compiled_for_a_plan() > 0);
    remove_cache();
}

TEST(a_size_of_zero_turns_it_off, .on = ON_GPUS)
{
    enter_empty_cache();
    test_setenv("TILEWAVE_CACHE_MIB", "0");
    assert_true(compiled_for_a_plan() > 0);
    assert_int_equal(for_each_file(NULL), 0);
    remove_cache();
}

TEST(a_bad_size_is_refused, .on = ON_GPUS)
{
    const tw_fft_desc desc = describe_problem("c2c f32 4", NULL);
    tw_fft *fft;
    test_setenv("TILEWAVE_CACHE_MIB", "lots");
    assert_fails(tw_fft_create(&desc, &fft), TW_ERR_ARGUMENT, "TILEWAVE_CACHE_MIB");
}

static void make_old(int fd, off_t size)
{
    (void)size;
    assert_int_equal(futimens(fd, (struct timespec[]){{1, 0}, {1, 0}}), 0);
}

static bool holds(const tw_cache *cache, const char *key)
{
    void *binary = NULL;
    size_t size;
    const bool found = tw_cache_read(cache, key, &binary, &size);
    free(binary);
    return found;
}

TEST(a_full_cache_drops_the_entry_unused_for_longest)
{
    static const char binary[400 * TW_KIB];
    tw_cache cache;
    enter_empty_cache();
    test_setenv("TILEWAVE_CACHE_MIB", "1");
    assert_ok(tw_cache_locate(&cache));
    close(creat(inside("notes.txt"), 0600));
    tw_cache_write(&cache, "first", binary, sizeof binary);
    tw_cache_write(&cache, "second", binary, sizeof binary);
    for_each_file(make_old);
    assert_true(holds(&cache, "first"));
    tw_cache_write(&cache, "third", binary, sizeof binary);

    assert_true(holds(&cache, "first") && holds(&cache, "third"));
    assert_false(holds(&cache, "second"));
    assert_int_equal(access(inside("notes.txt"), F_OK), 0);
    remove_cache();
}
