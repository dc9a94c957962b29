/* Random boxes. */
#ifndef TESTS_SUPPORT_BOXES_H
#define TESTS_SUPPORT_BOXES_H

#include "support/test.h"

/* `count` boxes without strides that cover an array once. Some are empty. No border crosses an axis
 * whose bit is set in `whole`, unless all are. */
void random_partition(uint64_t *state, int ndim, const int64_t *shape, unsigned whole,
                      tw_box *boxes, int count);

/* Any order of axes, some of them padded. */
void random_strides(uint64_t *state, int ndim, tw_box *box);

#endif
