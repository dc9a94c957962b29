/* Cases that need MPI run in a second program, tilewave-bench-mpi, so that this one starts on
 * machines without it. */
#ifndef BENCH_MPI_LAUNCH_H
#define BENCH_MPI_LAUNCH_H

#include "case.h"

/* Whether that program lies beside this one. */
bool mpi_available(void);

bool mpi_measure(const rig *r, int processes, const char *text, result *out);

#endif
