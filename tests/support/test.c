/* Small helpers for the bodies of tests. */
#include "support/test.h"

#include <stdlib.h>
#include <string.h>

void check_status(tw_status actual, tw_status expected, const char *words, const char *file,
                  int line)
{
    if (actual == expected && (actual == TW_OK || strstr(tw_last_error(), words)))
        return;
    print_error("expected status %d \"%s\", but got %d \"%s\"\n", expected, words, actual,
                actual == TW_OK ? "" : tw_last_error());
    _fail(file, line);
}

tw_bootstrap test_bootstrap(void)
{
    tw_bootstrap bootstrap;
    assert_ok(tw_bootstrap_launcher(&bootstrap));
    return bootstrap;
}

void *host_array(int64_t count, size_t size)
{
    void *array = calloc((size_t)tw_max(count, 1), size);
    if (!array)
        abort();
    return array;
}

/* SplitMix64, which gives unrelated sequences for neighbouring seeds. */
uint64_t random_bits(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return z ^ z >> 31;
}

int random_below(uint64_t *state, int count)
{
    return (int)(random_bits(state) % (uint64_t)count);
}
