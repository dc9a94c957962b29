/* One run of a plan, checked against the oracle.
 *
 * Every process knows the whole array and deals its ranks their parts. All bytes that hold no input
 * start as NaN, and each buffer lies between guard bands, so a point that is not written, read from
 * the wrong place or written outside the buffer shows. */
#ifndef TESTS_SUPPORT_TRIAL_H
#define TESTS_SUPPORT_TRIAL_H

#include "support/fixture.h"
#include "support/oracle.h"

typedef enum { FORWARD, INVERSE } direction;

typedef struct {
    const fixture *fixture;
    direction direction;
    void *from[MAX_LOCAL_RANKS], *to[MAX_LOCAL_RANKS];
    whole_array source; /* what `from` was given */
} trial;

/* Allocates the buffers, and loads the random data of `seed`. */
trial trial_open(const fixture *f, direction d, uint64_t seed);
void trial_close(trial *t);

/* Loads the same buffers again, with other random data or with `source` as the caller left it. */
void trial_reseed(trial *t, uint64_t seed);
void trial_load(trial *t);

tw_status trial_enqueue(const trial *t, tw_stream stream);

/* Waits for the stream, and checks the result, the guards and, out of place, the input. */
void trial_check(const trial *t, tw_stream stream);

/* The same against a known result. */
void trial_expect(const trial *t, tw_stream stream, const whole_array *expected);

/* A trial in each direction; and the same on a fixture of its own. */
void check_both_ways(const fixture *f, tw_stream stream);
void check_fft(setup s);

#endif
