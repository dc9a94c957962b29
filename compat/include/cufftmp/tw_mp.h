/* What libcufftMp exports. Programs include <cufftMp.h>, which gives these calls cuFFTMp's names.
 *
 * A plan is *distributed* once it has a communicator; the calls pass any other plan on to cuFFT.
 * *Collective* calls are made by every process of the communicator, in the same order, and fail on
 * all of them or on none. One thread at a time uses the plans and reshapes of a set of processes.
 */
#ifndef TILEWAVE_TW_MP_H
#define TILEWAVE_TW_MP_H

#include <stdbool.h>
#include <stddef.h>

#include <cufftXt.h>

#ifdef __cplusplus
#define TW_MP_API extern "C" __attribute__((visibility("default")))
#else
#define TW_MP_API __attribute__((visibility("default")))
#endif

/* The cause of this thread's latest failure on a distributed plan or a reshape: tw_last_error, for
 * programs that do not have Tilewave's own headers on their path. */
TW_MP_API const char *tw_mp_last_error(void);

typedef enum cufftMpCommType_t {
    CUFFT_COMM_MPI = 0, /* the handle points to an MPI_Comm */
    CUFFT_COMM_NONE = 1 /* all the processes that the launcher started */
} cufftMpCommType;

/* A communicator, and the program's own MPI, whose functions are NULL if it has none. To them a
 * NULL handle is the world. Nothing here is used after the call that takes it has returned. */
typedef struct tw_mp_comm {
    cufftMpCommType type;
    void *handle;
    /* Finds this process's place, after initialising MPI if that is needed and `may_start`. */
    bool (*locate)(void *handle, bool may_start, int *process, int *processes);
    int (*allgather)(void *handle, const void *mine, void *all, size_t bytes);
} tw_mp_comm;

/* Handles and their settings. All but the stream are set before the plan is made. */
TW_MP_API cufftResult tw_mp_create(cufftHandle *handle);
TW_MP_API cufftResult tw_mp_destroy(cufftHandle handle);
TW_MP_API cufftResult tw_mp_set_stream(cufftHandle handle, cudaStream_t stream);
TW_MP_API cufftResult tw_mp_set_auto_allocation(cufftHandle handle, int automatic);

/* Makes a plan distributed, on the GPU that is current. Collective. */
TW_MP_API cufftResult tw_mp_attach(cufftHandle handle, tw_mp_comm comm);

/* Replaces the slabs by this process's own half-open boxes, with strides in elements. The input box
 * of a real plan is the real one, whichever way it runs. Making the plan checks them. */
TW_MP_API cufftResult tw_mp_set_distribution(cufftHandle handle, int ndim,
                                             const long long *lower_in, const long long *upper_in,
                                             const long long *lower_out, const long long *upper_out,
                                             const long long *strides_in,
                                             const long long *strides_out);

/* Allows runs on raw pointers, and names the format that each direction reads. On a plan that has
 * been made it is collective, and plans again. */
TW_MP_API cufftResult tw_mp_set_default_formats(cufftHandle handle, cufftXtSubFormat forward,
                                                cufftXtSubFormat inverse);

/* Making plans. Collective. `work` may be NULL. */
TW_MP_API cufftResult tw_mp_make_2d(cufftHandle handle, int nx, int ny, cufftType type,
                                    size_t *work);
TW_MP_API cufftResult tw_mp_make_3d(cufftHandle handle, int nx, int ny, int nz, cufftType type,
                                    size_t *work);
TW_MP_API cufftResult tw_mp_make_decomposition(
    cufftHandle handle, int ndim, const int *n, const long long *lower_in,
    const long long *upper_in, const long long *strides_in, const long long *lower_out,
    const long long *upper_out, const long long *strides_out, cufftType type, size_t *work);

/* Peers cannot reach the caller's memory, so a work area is a few bytes that are never touched.
 * Plans that are given the same one share the scratch that the library allocates. Giving a plan
 * without automatic allocation its first area is collective; any other area is ignored. */
TW_MP_API cufftResult tw_mp_get_size(cufftHandle handle, size_t *work);
TW_MP_API cufftResult tw_mp_set_work_area(cufftHandle handle, void *area);

/* A descriptor has room for both formats of its plan, and may outlive it. */
TW_MP_API cufftResult tw_mp_malloc(cufftHandle handle, cudaLibXtDesc **descriptor,
                                   cufftXtSubFormat format);
TW_MP_API cufftResult tw_mp_free(cudaLibXtDesc *descriptor);

/* Waits for the GPU, copies this process's part, and waits again. A copy between descriptors of
 * different formats is collective. */
TW_MP_API cufftResult tw_mp_memcpy(cufftHandle handle, void *to, void *from, cufftXtCopyType type);

/* Runs on raw pointers, which are equal on every process or on none. No run allocates, compiles or
 * waits on the host. */
TW_MP_API cufftResult tw_mp_exec(cufftHandle handle, void *in, void *out, int direction);
TW_MP_API cufftResult tw_mp_exec_c2c(cufftHandle handle, cufftComplex *in, cufftComplex *out,
                                     int direction);
TW_MP_API cufftResult tw_mp_exec_r2c(cufftHandle handle, cufftReal *in, cufftComplex *out);
TW_MP_API cufftResult tw_mp_exec_c2r(cufftHandle handle, cufftComplex *in, cufftReal *out);
TW_MP_API cufftResult tw_mp_exec_z2z(cufftHandle handle, cufftDoubleComplex *in,
                                     cufftDoubleComplex *out, int direction);
TW_MP_API cufftResult tw_mp_exec_d2z(cufftHandle handle, cufftDoubleReal *in,
                                     cufftDoubleComplex *out);
TW_MP_API cufftResult tw_mp_exec_z2d(cufftHandle handle, cufftDoubleComplex *in,
                                     cufftDoubleReal *out);

/* Runs on descriptors. `out` takes the format that `in` did not have. */
TW_MP_API cufftResult tw_mp_exec_desc(cufftHandle handle, cudaLibXtDesc *in, cudaLibXtDesc *out,
                                      int direction);
TW_MP_API cufftResult tw_mp_exec_desc_c2c(cufftHandle handle, cudaLibXtDesc *in, cudaLibXtDesc *out,
                                          int direction);
TW_MP_API cufftResult tw_mp_exec_desc_r2c(cufftHandle handle, cudaLibXtDesc *in,
                                          cudaLibXtDesc *out);
TW_MP_API cufftResult tw_mp_exec_desc_c2r(cufftHandle handle, cudaLibXtDesc *in,
                                          cudaLibXtDesc *out);
TW_MP_API cufftResult tw_mp_exec_desc_z2z(cufftHandle handle, cudaLibXtDesc *in, cudaLibXtDesc *out,
                                          int direction);
TW_MP_API cufftResult tw_mp_exec_desc_d2z(cufftHandle handle, cudaLibXtDesc *in,
                                          cudaLibXtDesc *out);
TW_MP_API cufftResult tw_mp_exec_desc_z2d(cufftHandle handle, cudaLibXtDesc *in,
                                          cudaLibXtDesc *out);

/* Reshapes. The array reaches from the origin to the furthest corner of any box. Attaching and
 * making are collective. The size is always 0, and the workspace is ignored. */
typedef struct tw_mp_reshape *cufftReshapeHandle;

TW_MP_API cufftResult tw_mp_reshape_create(cufftReshapeHandle *handle);
TW_MP_API cufftResult tw_mp_reshape_destroy(cufftReshapeHandle handle);
TW_MP_API cufftResult tw_mp_reshape_attach(cufftReshapeHandle handle, tw_mp_comm comm);
TW_MP_API cufftResult tw_mp_reshape_make(cufftReshapeHandle handle, size_t element_size, int ndim,
                                         const long long *lower_in, const long long *upper_in,
                                         const long long *lower_out, const long long *upper_out,
                                         const long long *strides_in, const long long *strides_out);
TW_MP_API cufftResult tw_mp_reshape_get_size(cufftReshapeHandle handle, size_t *work);
TW_MP_API cufftResult tw_mp_reshape_exec(cufftReshapeHandle handle, void *out, const void *in,
                                         void *workspace, cudaStream_t stream);

#endif
