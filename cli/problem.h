/* A transform written as one string, for `tilewave plan` and the benchmark:
 *
 *     [fft] c2c|r2c|c2r f32|f64 N[xN[xN]] [NAME=VALUE]...
 *
 * The shape is that of the signal, so of the real side for r2c and c2r. The options are batch=N,
 * ranks=N, threads=N, place=in|out, layout=slab|pencil|brick and, for c2c,
 * direction=forward|inverse. */
#ifndef CLI_PROBLEM_H
#define CLI_PROBLEM_H

#include <tilewave/fft.h>

typedef struct {
    tw_fft_desc desc; /* no team or device; in place and a batch of 1 unless the text differs */
    bool inverse;
    int ranks; /* at least 1 */
} problem;

/* Fills `out`, or returns false and words the cause in the `size` bytes of `error`. */
bool problem_parse(const char *text, problem *out, char *error, size_t size);

/* Reads "auto", "slab", "pencil" or "brick". */
bool problem_parse_layout(const char *text, tw_fft_layout *layout);

#endif
