/* Constants of the kind that src/reshape/mover.c and src/fft/gpu/source.c define. */
#define TW_WORD float
#define TW_ADDS 1
#define TW_REAL float
#define TW_INDEX unsigned
#define TW_THREADS 64
#define TW_OCCUPANCY 1
#define TW_POINTS 16
#define TW_SHARED_ROOTS 12
#define TW_LINES 16
#define TW_SLOTS 320
#define TW_KEEPS 1
#define TW_RING_PITCH 256
#define TW_STEP_0                                                                  \
    {                                                                              \
        .n = 16, .stages = 2, .radix = {4, 4, 1, 1}, .lines = 16, .pitch = {5, 1}, \
        .line_pitch = 20, .count = {                                               \
            16,                                                                    \
            1,                                                                     \
            1,                                                                     \
            1,                                                                     \
            1,                                                                     \
            1                                                                      \
        }                                                                          \
    }
#define TW_STEP_1 TW_STEP_0
