/* What a kernel knows about the future of the data that it loads or stores. */
#ifndef TW_RUNTIME_KERNELS_HINT_H
#define TW_RUNTIME_KERNELS_HINT_H

typedef enum {
    TW_HINT_NONE,
    TW_HINT_ONCE, /* it will not be used again soon: evict it first */
    TW_HINT_L2,   /* it passes between multiprocessors: keep it in L2 and out of L1 */
    TW_HINT_WIDE  /* once, and a neighbour is about to load the rest of its 256 bytes */
} tw_hint;

#endif
