/* Every rank's memory, messages and bytes sent, in words. */
#ifndef TW_FFT_CENSUS_H
#define TW_FFT_CENSUS_H

#include <stdio.h>

#include "fft/program.h"

/* As if every rank had the device of `target`. */
tw_status tw_print_census(FILE *out, const tw_itinerary *itinerary, const tw_target *target);

#endif
