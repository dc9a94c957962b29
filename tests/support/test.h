/* Tests are cmocka tests that declare themselves, and what they need, where they are written:
 *
 *     TEST(ranks_agree, .processes = 3, .on = ON_GPUS)
 *     {
 *         ...
 *     }
 *
 * One program holds them all, and runs them on the device that its first argument names. A test's
 * full name is its file's and its own: "comm/team/ranks_agree". */
#ifndef TESTS_SUPPORT_TEST_H
#define TESTS_SUPPORT_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <tilewave/tilewave.h>

#include "core/size.h"

typedef enum { ON_CPU = 1, ON_EMU = 2, ON_CUDA = 4, ON_GPUS = ON_EMU | ON_CUDA } test_target;

typedef struct test {
    const char *file, *name;
    void (*body)(int part);
    test_target on; /* 0: every device */
    int parts;      /* the body runs as so many tests, with `part` counting from 0; 0 means 1 */
    bool random;    /* --count says how many parts it has */
    int processes;  /* more than 1: the body runs in each process of a job from tw_launch */
    bool kills;     /* one of those dies of SIGKILL on purpose */
    struct test *next;
} test;

void test_register(test *t);

#define TEST(test_name, ...)                                                                       \
    static void test_name(int part);                                                               \
    __attribute__((constructor)) static void register_##test_name(void)                            \
    {                                                                                              \
        static test self = {.file = __FILE__, .name = #test_name, .body = test_name, __VA_ARGS__}; \
        test_register(&self);                                                                      \
    }                                                                                              \
    static void test_name(__attribute__((unused)) int part)

/* What the command line chose. */
extern test_target target;
extern uint64_t test_seed;

/* Device `index`, from 0 to 3, of the target. Where there are fewer, these are further handles of
 * the same ones. They stay open until the program ends. */
tw_device *test_device(int index);

/* Opens a handle that the caller closes. */
tw_status test_open_device(int index, tw_device **device);

/* This process's place in its job. */
tw_bootstrap test_bootstrap(void);

/* Sets an environment variable, or for NULL removes it, until the test ends. */
void test_setenv(const char *name, const char *value);

/* Ends the test as skipped. */
void test_skip(const char *reason);

/* Asserts a status and, for a failure, that tw_last_error contains `words`. */
#define assert_fails(call, status, words) check_status(call, status, words, __FILE__, __LINE__)
#define assert_ok(call) check_status(call, TW_OK, "", __FILE__, __LINE__)
void check_status(tw_status actual, tw_status expected, const char *words, const char *file,
                  int line);

/* Zeroed host memory, never NULL. */
void *host_array(int64_t count, size_t size);

/* Random bits, and a number from 0 to `count` less one. */
uint64_t random_bits(uint64_t *state);
int random_below(uint64_t *state, int count);

#endif
