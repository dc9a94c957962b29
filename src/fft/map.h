/* The host's side of map passes, for both engines. */
#ifndef TW_FFT_MAP_H
#define TW_FFT_MAP_H

#include "fft/engine.h"
#include "fft/kernels/map_args.h"

/* An engine runs a map by calling tw_map on these for each index below `results`. */
tw_map_args tw_map_arguments(const tw_pass *pass, const tw_operands *operands);

/* The table that a map pass reads: how many complex numbers, and their values in host memory. */
int64_t tw_map_factors_count(const tw_pass *pass);
tw_status tw_map_factors(const tw_pass *pass, tw_type type, void *table);

#endif
