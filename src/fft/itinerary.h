/* The way of a transform through a team. At each *stop* the ranks transform some axes that they
 * hold whole, and an exchange leads to the next. It depends on no device, so every process finds
 * the same.
 *
 * A long line that no rank holds is *folded* into a plane. Its columns are transformed and twisted,
 * and then its rows, and the result is read column by column (the four-step method). */
#ifndef TW_FFT_ITINERARY_H
#define TW_FFT_ITINERARY_H

#include "fft/stops.h"
#include "reshape/exchange.h"

typedef struct {
    const tw_layout *from, *to; /* the array before and after; at most one is real */
    unsigned axes;
} tw_stop;

/* One direction. Exchange i follows stop i. */
typedef struct {
    int count;
    tw_stop stops[TW_MAX_STOPS];
    tw_exchange exchanges[TW_MAX_STOPS - 1];
} tw_journey;

typedef struct {
    const tw_problem *problem;
    tw_journey journeys[2]; /* forward and inverse */
    bool folded;
    tw_layout layouts[8]; /* that are not the problem's */
    int layout_count;
} tw_itinerary;

/* Destroy it after a failure too; a zeroed struct is accepted. It must not be moved. */
tw_status tw_itinerary_create(const tw_problem *problem, tw_itinerary *itinerary);
void tw_itinerary_destroy(tw_itinerary *itinerary);

static inline bool tw_itinerary_exchanges(const tw_itinerary *itinerary)
{
    return itinerary->journeys[0].count > 1;
}

/* The scratch that a rank's exchanges take. */
int64_t tw_itinerary_bytes(const tw_itinerary *itinerary, int rank);

/* Whether two ranks' boxes are of one size at every stop, and their buffers have the same strides.
 */
bool tw_itinerary_are_alike(const tw_itinerary *itinerary, int a, int b);

#endif
