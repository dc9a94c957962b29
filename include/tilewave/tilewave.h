/* Tilewave: numerics that span GPUs. This header includes the whole host API, for C and C++.
 * Programs that use MPI include <tilewave/mpi.h> as well. */
#ifndef TILEWAVE_TILEWAVE_H
#define TILEWAVE_TILEWAVE_H

#include <tilewave/comm.h>
#include <tilewave/core.h>
#include <tilewave/fft.h>
#include <tilewave/reshape.h>
#include <tilewave/runtime.h>

#endif
