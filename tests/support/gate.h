/* A stream that is held up until the test lets it go, so that what is enqueued meanwhile is certain
 * to be pending. */
#ifndef TESTS_SUPPORT_GATE_H
#define TESTS_SUPPORT_GATE_H

#include "runtime/device.h"

typedef struct {
    tw_device *device;
    tw_stream stream;
    tw_mapping flag;
    tw_flag_op wait;
} gate;

void gate_create(gate *g, tw_device *device);

/* Once only. Until the gate is opened, CUDA may block in any call that creates or frees. */
void gate_shut(gate *g);
void gate_open(const gate *g);
void gate_destroy(gate *g);

#endif
