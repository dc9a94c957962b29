/* Times contenders in turn, so that drifting clocks and noisy neighbours affect them all alike. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include "rig.h"

enum { MAX_CONTENDERS = 4 };

typedef struct {
    bool (*reset)(void *context); /* before each sample and off the clock; may be NULL */
    bool (*run)(void *context);   /* enqueues the work once; NULL in a process that sits out */
    void *context;
    double ms; /* the result: the median time of one run */
} contender;

/* A sample is a burst of runs back to back, at most `max_burst` of them. Collective. */
bool time_in_turn(rig *r, contender *contenders, int count, int max_burst);

/* The host's monotonic clock. */
double now_ms(void);

#endif
