/* Which processes a communicator stands for. */
#ifndef TW_MP_BOOTSTRAP_H
#define TW_MP_BOOTSTRAP_H

#include "result.h"

/* CUFFT_COMM_NONE means the job of `tilewave run`, or else MPI's world, or else this process. */
cufftResult tw_mp_bootstrap(tw_mp_comm comm, tw_bootstrap *bootstrap);

#endif
