/* Moves one rank's box of an array between a file and memory. The array has one to three axes, and
 * the box's strides count elements of `held`, the type in memory. */
#ifndef CLI_TRANSFER_H
#define CLI_TRANSFER_H

#include <tilewave/reshape.h>

#include "npy.h"

/* Converts as it reads. A real array read into complex memory leaves the imaginary parts alone. */
bool transfer_read(file from, const npy_array *array, tw_box box, dtype held, void *memory);

/* The array's type is the one in memory. No byte outside the box is written. */
bool transfer_write(file to, const npy_array *array, tw_box box, void *memory);

#endif
