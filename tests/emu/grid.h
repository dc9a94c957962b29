/* Runs an emulated kernel's grid on the calling thread. */
#ifndef TW_TESTS_EMU_GRID_H
#define TW_TESTS_EMU_GRID_H

#include "include/thread.h"
#include "runtime/device.h"

/* Aborts the test if the kernel deadlocks. */
void emu_run_grid(emu_kernel *kernel, const tw_grid *grid, const void *args, uint64_t seed);

#endif
