/* A map pass. One kernel serves them all, as its shape comes in its argument. */
#include "fft/kernels/map.h"
#include "runtime/kernels/intrinsics.h"

TW_KERNEL(tw_fft_map, TW_THREADS, TW_OCCUPANCY, tw_map_args)
{
    const long long threads = (long long)tw_blocks() * TW_THREADS;
    tw_await_earlier_kernel();
    tw_admit_next_kernel();
    for (long long i = (long long)tw_block() * TW_THREADS + tw_thread(); i < args.results;
         i += threads)
        tw_map(&args, i);
}
