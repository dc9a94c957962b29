/* An emulated GPU, so that the GPU planner and the real kernel sources are tested anywhere.
 *
 * It compiles each kernel with the host's compiler and runs a fibre for each GPU thread, in seeded
 * random order, with blocks interleaved and shared memory filled with NaN. It says nothing about
 * speed or weak memory ordering. */
#ifndef TW_TESTS_EMU_EMU_H
#define TW_TESTS_EMU_EMU_H

#include <tilewave/runtime.h>

/* Device 0 is like a Hopper GPU. Devices 1 and 2 have so little shared memory and L2 that small
 * shapes take the paths of large ones. Device 3 is like device 0, but cannot map the others'
 * memory, nor they its. */
tw_status tw_emu_open(int index, tw_device **device);

#endif
