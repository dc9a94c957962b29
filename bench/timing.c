/* Two rounds come first: one warms up, and one tells how long a run takes. Short runs are then
 * timed in bursts, which spreads the cost of reading the clock, and sampled more often. With
 * several processes a sample is the slowest one's, so all of them reach the same counts. */
#include "timing.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum { MIN_SAMPLES = 7, MAX_SAMPLES = 41 };
static const double burst_ms = 2;    /* long enough that the clock costs nothing */
static const double budget_ms = 150; /* for all the samples of one contender */

double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static bool time_burst(rig *r, const contender *c, int burst, double *ms)
{
    bool ok = r->backend->start(r);
    for (int i = 0; ok && i < burst; i++)
        ok = c->run(c->context);
    return ok && r->backend->stop(r, ms);
}

static bool sample(rig *r, const contender *c, int burst, double *ms)
{
    double barrier = 0, total = 0;
    const bool ok = (!c->reset || c->reset(c->context)) && rig_max(r, &barrier) &&
                    (!c->run || time_burst(r, c, burst, &total)) && rig_max(r, &total);
    *ms = total / burst;
    return ok;
}

static int ascending(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static int clamp(double value, int low, int high)
{
    return (int)fmax(low, fmin(value, high));
}

bool time_in_turn(rig *r, contender *contenders, int count, int max_burst)
{
    double fastest = INFINITY;
    for (int i = 0; i < 2 * count; i++) {
        double ms;
        if (!sample(r, &contenders[i % count], 1, &ms))
            return false;
        fastest = fmin(fastest, ms);
    }
    const int burst = clamp(burst_ms / fastest, 1, max_burst);
    const int samples = clamp(budget_ms / (burst * fastest), MIN_SAMPLES, MAX_SAMPLES) | 1;

    double ms[MAX_CONTENDERS][MAX_SAMPLES];
    for (int s = 0; s < samples; s++)
        for (int i = 0; i < count; i++)
            if (!sample(r, &contenders[i], burst, &ms[i][s]))
                return false;
    for (int i = 0; i < count; i++) {
        qsort(ms[i], (size_t)samples, sizeof ms[i][0], ascending);
        contenders[i].ms = ms[i][samples / 2];
    }
    return true;
}
