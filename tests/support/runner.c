/* The test program: picks tests by device, name and shard, and hands them to cmocka.
 *
 * For a test of several processes it launches copies of itself that each run just that test, and
 * the test passes if they all do. */
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "emu/emu.h"
#include "support/test.h"

enum { EXIT_USAGE = 2, EXIT_SKIP = 77, DEVICES = 4, MAX_CHANGES = 16 };

static const char usage[] =
    "usage: tilewave-test cpu|emu|cuda [OPTION]... [PREFIX]...\n"
    "Runs the tests whose names start with a PREFIX, or all of them.\n"
    "  --list         only name them\n"
    "  --shard I/N    only every Nth, from number I on, counting from 0\n"
    "  --count N      the number of random problems (or TILEWAVE_TEST_COUNT)\n"
    "  --seed N       their seed (or TILEWAVE_TEST_SEED)\n"
    "  --timeout N    the seconds that one test may take; 120 by default\n";

typedef struct {
    char name[128];
    const test *test;
    int part;
} instance;

test_target target;
uint64_t test_seed;

static struct {
    char *device, *timeout;
    char **prefixes;
    long shard, shards, count;
    bool list, copy;
} options = {.timeout = "120", .shards = 1};

static test *tests, **last_test = &tests;
static tw_device *devices[DEVICES];
static struct {
    const char *name;
    char *old_value;
} changes[MAX_CHANGES];
static int change_count, skips;

void test_register(test *t)
{
    *last_test = t;
    last_test = &t->next;
}

tw_status test_open_device(int index, tw_device **device)
{
    if (target == ON_EMU)
        return tw_emu_open(index, device);
    const tw_device_kind kind = target == ON_CPU ? TW_DEVICE_CPU : TW_DEVICE_CUDA;
    int count;
    const tw_status status = tw_device_count(kind, &count);
    return status == TW_OK ? tw_device_open(kind, index % count, device) : status;
}

tw_device *test_device(int index)
{
    if (!devices[index])
        assert_ok(test_open_device(index, &devices[index]));
    return devices[index];
}

void test_skip(const char *reason)
{
    printf("skipped: %s\n", reason);
    skips++;
    skip();
}

static int set_or_unset(const char *name, const char *value)
{
    return value ? setenv(name, value, true) : unsetenv(name);
}

void test_setenv(const char *name, const char *value)
{
    assert_true(change_count < MAX_CHANGES);
    const char *old_value = getenv(name);
    changes[change_count].name = name;
    changes[change_count++].old_value = old_value ? strdup(old_value) : NULL;
    assert_int_equal(set_or_unset(name, value), 0);
}

static int restore_environment(void **state)
{
    (void)state;
    while (change_count > 0) {
        change_count--;
        set_or_unset(changes[change_count].name, changes[change_count].old_value);
        free(changes[change_count].old_value);
    }
    return 0;
}

static void close_devices(void)
{
    for (int i = 0; i < DEVICES; i++)
        tw_device_close(devices[i]);
}

static void run_instance(void **state)
{
    instance *one = *state;
    alarm((unsigned)strtoul(options.timeout, NULL, 10));
    if (options.copy) {
        one->test->body(one->part);
        close_devices();
        exit(EXIT_SUCCESS); /* before cmocka reports it: a copy speaks only of failures */
    }
    if (one->test->processes <= 1) {
        one->test->body(one->part);
        return;
    }
    char *argv[] = {"/proc/self/exe", options.device, "--copy", "--timeout",
                    options.timeout,  one->name,      NULL};
    int exit_code = -1;
    assert_ok(tw_launch(one->test->processes, argv, &exit_code));
    assert_int_equal(exit_code, 0);
}

/* The launcher answers a killed process by killing the rest, and would hide how they fared. So the
 * test goes on in a child, and this process turns the child's planned death into success. */
static void shield_from_launcher(void)
{
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        return;
    }
    int status;
    const bool ended = child > 0 && waitpid(child, &status, 0) == child;
    _exit(ended && (status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)) ? 0 : 1);
}

static void name_instance(instance *one, bool numbered)
{
    const char *file = one->test->file, *start = strrchr(file, '/');
    while (start > file && start[-1] != '/')
        start--;
    const int length = snprintf(one->name, sizeof one->name, "%.*s/%s",
                                (int)(strrchr(file, '.') - start), start, one->test->name);
    if (numbered)
        snprintf(one->name + length, sizeof one->name - (size_t)length, "/%03d", one->part);
}

static bool is_wanted(const char *name)
{
    for (char **prefix = options.prefixes; *prefix; prefix++)
        if (strncmp(name, *prefix, strlen(*prefix) + options.copy) == 0)
            return true;
    return !options.prefixes[0];
}

/* Counts the chosen tests, and stores them unless `chosen` is NULL. */
static int choose(instance *chosen)
{
    int count = 0, seen = 0;
    for (const test *t = tests; t; t = t->next) {
        if (t->on && !(t->on & target))
            continue;
        const long parts = t->random && options.count ? options.count : tw_max(t->parts, 1);
        for (int part = 0; part < parts; part++) {
            instance one = {.test = t, .part = part};
            name_instance(&one, t->parts > 0);
            if (!is_wanted(one.name) || seen++ % options.shards != options.shard)
                continue;
            if (chosen)
                chosen[count] = one;
            count++;
        }
    }
    return count;
}

static int run(instance *chosen, int count)
{
    int gpus;
    if (options.copy && chosen->test->kills)
        shield_from_launcher();
    if (target == ON_CUDA && tw_device_count(TW_DEVICE_CUDA, &gpus) != TW_OK) {
        printf("skipped: %s\n", tw_last_error());
        return EXIT_SKIP;
    }
    /* A copy's failures still reach standard error. */
    if (options.copy && !freopen("/dev/null", "w", stdout))
        return EXIT_FAILURE;
    struct CMUnitTest *units = host_array(count, sizeof *units);
    for (int i = 0; i < count; i++)
        units[i] = (struct CMUnitTest){chosen[i].name, run_instance, NULL, restore_environment,
                                       &chosen[i]};
    const int failures = _cmocka_run_group_tests(options.device, units, (size_t)count, NULL, NULL);
    free(units);
    /* A failed test leaves its plans behind, and they must not outlive their device. */
    if (failures)
        return EXIT_FAILURE;
    close_devices();
    return skips == count ? EXIT_SKIP : EXIT_SUCCESS;
}

static long number_or_zero(const char *text)
{
    return text ? strtol(text, NULL, 10) : 0;
}

static bool parse_options(int argc, char **argv)
{
    static const struct option known[] = {{"list", no_argument, NULL, 'l'},
                                          {"shard", required_argument, NULL, 'h'},
                                          {"count", required_argument, NULL, 'n'},
                                          {"seed", required_argument, NULL, 's'},
                                          {"timeout", required_argument, NULL, 't'},
                                          {"copy", no_argument, NULL, 'c'},
                                          {0}};
    for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        options.list |= option == 'l';
        options.copy |= option == 'c';
        /* Through the environment, these reach the copies too. */
        if (option == 'n' || option == 's')
            setenv(option == 'n' ? "TILEWAVE_TEST_COUNT" : "TILEWAVE_TEST_SEED", optarg, 1);
        if (option == 't')
            options.timeout = optarg;
        if (option == 'h') {
            options.shard = number_or_zero(optarg);
            options.shards = strchr(optarg, '/') ? number_or_zero(strchr(optarg, '/') + 1) : 0;
        }
        if (option == '?')
            return false;
    }
    options.count = number_or_zero(getenv("TILEWAVE_TEST_COUNT"));
    test_seed = (uint64_t)number_or_zero(getenv("TILEWAVE_TEST_SEED"));
    if (optind == argc)
        return false;
    options.device = argv[optind];
    options.prefixes = argv + optind + 1;
    static const char *const names[] = {"cpu", "emu", "cuda"};
    for (int i = 0; i < TW_LENGTH(names); i++)
        if (strcmp(options.device, names[i]) == 0)
            target = ON_CPU << i;
    return target && options.shard >= 0 && options.shard < options.shards;
}

int main(int argc, char **argv)
{
    if (!parse_options(argc, argv)) {
        fputs(usage, stderr);
        return EXIT_USAGE;
    }
    const int count = choose(NULL);
    if (count == 0) {
        fputs("no test matches\n", stderr);
        return EXIT_USAGE;
    }
    instance *chosen = host_array(count, sizeof *chosen);
    choose(chosen);
    for (int i = 0; options.list && i < count; i++)
        puts(chosen[i].name);
    const int status = options.list ? EXIT_SUCCESS : run(chosen, count);
    free(chosen);
    return status;
}
