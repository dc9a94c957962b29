/* How a step of a transform addresses its lines. The planner and the kernels share this file. */
#ifndef TW_FFT_KERNELS_VIEW_H
#define TW_FFT_KERNELS_VIEW_H

/* The lines of a step are the points of a nest of this many loops, loop 0 the fastest. */
#define TW_LOOPS 6

/* The longest butterfly. */
#define TW_MAX_RADIX 32

/* How a line of n complex points is held in memory. */
typedef enum {
    TW_FORM_COMPLEX, /* as it is */
    TW_FORM_REAL,    /* n real numbers: the imaginary parts are read as zero and not written */
    TW_FORM_PAIRS,   /* 2n real numbers, each part of a point in turn, with any stride and alignment
                      */
    TW_FORM_HALF,    /* points 0 to n / 2 of a Hermitian line: the rest mirror them */
    /* The line is the transform of 2n real numbers taken as n complex pairs, and memory holds the
     * n + 1 points of their half spectrum. kernels/real.h converts between the two. */
    TW_FORM_PACKED
} tw_form;

/* Element k of line (i0, i1, ...) is at k * step + i0 * stride[0] + i1 * stride[1] + ...
 * Elements are real numbers in the real form and in pairs, and complex in the others. */
typedef struct {
    tw_form form;
    long long step;
    long long stride[TW_LOOPS];
} tw_view;

#endif
