/* The interface of cuFFTMp, served by Tilewave. Link with -lcufftMp. tw_mp.h documents each call.
 *
 * The toolkit's headers come first, and then each call that a distributed plan needs is renamed. So
 * neither the order of includes nor that of libraries matters, but every file that touches a
 * distributed plan must include this header.
 *
 * The calls of MPI are inline code, so one libcufftMp serves every MPI. They are left out where
 * there is no <mpi.h>, or if TW_MP_NO_MPI is defined. */
#ifndef TILEWAVE_CUFFTMP_H
#define TILEWAVE_CUFFTMP_H

#include "tw_mp.h"

#define cufftCreate tw_mp_create
#define cufftDestroy tw_mp_destroy
#define cufftSetStream tw_mp_set_stream
#define cufftSetAutoAllocation tw_mp_set_auto_allocation
#define cufftXtSetDistribution tw_mp_set_distribution
#define cufftXtSetSubformatDefault tw_mp_set_default_formats
#define cufftMakePlan2d tw_mp_make_2d
#define cufftMakePlan3d tw_mp_make_3d
#define cufftGetSize tw_mp_get_size
#define cufftSetWorkArea tw_mp_set_work_area

#define cufftXtMalloc tw_mp_malloc
#define cufftXtFree tw_mp_free
#define cufftXtMemcpy tw_mp_memcpy

#define cufftXtExec tw_mp_exec
#define cufftExecC2C tw_mp_exec_c2c
#define cufftExecR2C tw_mp_exec_r2c
#define cufftExecC2R tw_mp_exec_c2r
#define cufftExecZ2Z tw_mp_exec_z2z
#define cufftExecD2Z tw_mp_exec_d2z
#define cufftExecZ2D tw_mp_exec_z2d

#define cufftXtExecDescriptor tw_mp_exec_desc
#define cufftXtExecDescriptorC2C tw_mp_exec_desc_c2c
#define cufftXtExecDescriptorR2C tw_mp_exec_desc_r2c
#define cufftXtExecDescriptorC2R tw_mp_exec_desc_c2r
#define cufftXtExecDescriptorZ2Z tw_mp_exec_desc_z2z
#define cufftXtExecDescriptorD2Z tw_mp_exec_desc_d2z
#define cufftXtExecDescriptorZ2D tw_mp_exec_desc_z2d

#define cufftMpCreateReshape tw_mp_reshape_create
#define cufftMpDestroyReshape tw_mp_reshape_destroy
#define cufftMpGetReshapeSize tw_mp_reshape_get_size
#define cufftMpExecReshapeAsync tw_mp_reshape_exec

#if !defined(TW_MP_NO_MPI) && __has_include(<mpi.h>)
#include <mpi.h>
#include <stdlib.h>

static inline MPI_Comm tw_mp_mpi_comm(void *handle)
{
    return handle ? *(MPI_Comm *)handle : MPI_COMM_WORLD;
}

static inline void tw_mp_mpi_finish(void)
{
    int finished;
    MPI_Finalized(&finished);
    if (!finished)
        MPI_Finalize();
}

static inline bool tw_mp_mpi_locate(void *handle, bool may_start, int *process, int *processes)
{
    int started, finished;
    MPI_Initialized(&started);
    MPI_Finalized(&finished);
    if (!started && may_start)
        started = MPI_Init(NULL, NULL) == MPI_SUCCESS && atexit(tw_mp_mpi_finish) == 0;
    MPI_Comm comm = tw_mp_mpi_comm(handle);
    return started && !finished && comm != MPI_COMM_NULL &&
           MPI_Comm_rank(comm, process) == MPI_SUCCESS &&
           MPI_Comm_size(comm, processes) == MPI_SUCCESS;
}

static inline int tw_mp_mpi_allgather(void *handle, const void *mine, void *all, size_t bytes)
{
    return MPI_Allgather(mine, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE,
                         tw_mp_mpi_comm(handle)) != MPI_SUCCESS;
}

#define TW_MP_MPI_CALLS tw_mp_mpi_locate, tw_mp_mpi_allgather
#else
#define TW_MP_MPI_CALLS NULL, NULL
#endif

static inline cufftResult cufftMpAttachComm(cufftHandle plan, cufftMpCommType comm_type, void *comm)
{
    const tw_mp_comm processes = {comm_type, comm, TW_MP_MPI_CALLS};
    return tw_mp_attach(plan, processes);
}

static inline cufftResult cufftMpAttachReshapeComm(cufftReshapeHandle handle,
                                                   cufftMpCommType comm_type, void *comm)
{
    const tw_mp_comm processes = {comm_type, comm, TW_MP_MPI_CALLS};
    return tw_mp_reshape_attach(handle, processes);
}

/* The later generation of the interface attaches and makes in one call. It puts the communicator
 * before its type, and each box's strides beside its corners. */

static inline cufftResult cufftMpMakePlan2d(cufftHandle plan, int nx, int ny, cufftType type,
                                            void *comm, cufftMpCommType comm_type, size_t *work)
{
    const cufftResult result = cufftMpAttachComm(plan, comm_type, comm);
    return result != CUFFT_SUCCESS ? result : tw_mp_make_2d(plan, nx, ny, type, work);
}

static inline cufftResult cufftMpMakePlan3d(cufftHandle plan, int nx, int ny, int nz,
                                            cufftType type, void *comm, cufftMpCommType comm_type,
                                            size_t *work)
{
    const cufftResult result = cufftMpAttachComm(plan, comm_type, comm);
    return result != CUFFT_SUCCESS ? result : tw_mp_make_3d(plan, nx, ny, nz, type, work);
}

static inline cufftResult
cufftMpMakePlanDecomposition(cufftHandle plan, int ndim, const int *n, const long long *lower_in,
                             const long long *upper_in, const long long *strides_in,
                             const long long *lower_out, const long long *upper_out,
                             const long long *strides_out, cufftType type, void *comm,
                             cufftMpCommType comm_type, size_t *work)
{
    const cufftResult result = cufftMpAttachComm(plan, comm_type, comm);
    if (result != CUFFT_SUCCESS)
        return result;
    return tw_mp_make_decomposition(plan, ndim, n, lower_in, upper_in, strides_in, lower_out,
                                    upper_out, strides_out, type, work);
}

/* cufftMpMakeReshape has 11 arguments in that generation, and 9 in the earlier one. C++ overloads
 * it, and C counts them, so there a compound literal needs parentheses. */
#ifdef __cplusplus
#define tw_mp_reshape_make_11 cufftMpMakeReshape

static inline cufftResult cufftMpMakeReshape(cufftReshapeHandle handle, size_t element_size,
                                             int ndim, const long long *lower_in,
                                             const long long *upper_in, const long long *lower_out,
                                             const long long *upper_out,
                                             const long long *strides_in,
                                             const long long *strides_out)
{
    return tw_mp_reshape_make(handle, element_size, ndim, lower_in, upper_in, lower_out, upper_out,
                              strides_in, strides_out);
}
#else
#define TW_MP_TWELFTH(a, b, c, d, e, f, g, h, i, j, k, twelfth, ...) twelfth
#define cufftMpMakeReshape(...)                                                                  \
    TW_MP_TWELFTH(__VA_ARGS__, tw_mp_reshape_make_11, tw_mp_reshape_make, tw_mp_reshape_make, 0) \
    (__VA_ARGS__)
#endif

static inline cufftResult tw_mp_reshape_make_11(
    cufftReshapeHandle handle, size_t element_size, int ndim, const long long *lower_in,
    const long long *upper_in, const long long *strides_in, const long long *lower_out,
    const long long *upper_out, const long long *strides_out, void *comm, cufftMpCommType comm_type)
{
    const cufftResult result = cufftMpAttachReshapeComm(handle, comm_type, comm);
    if (result != CUFFT_SUCCESS)
        return result;
    return tw_mp_reshape_make(handle, element_size, ndim, lower_in, upper_in, lower_out, upper_out,
                              strides_in, strides_out);
}

#endif
