/* What lets one file be both C11 and CUDA C.
 *
 * Kernels are specialised by constant arguments: TW_FN functions are always inlined, and loops
 * marked TW_UNROLL unroll fully once their bounds are known, which keeps small arrays in registers.
 */
#ifndef TW_RUNTIME_KERNELS_PRELUDE_H
#define TW_RUNTIME_KERNELS_PRELUDE_H

#define TW_WARP 32

#ifdef __CUDACC__

#define TW_FN static __device__ __forceinline__
#define TW_UNROLL _Pragma("unroll")
#define TW_NO_UNROLL _Pragma("unroll 1")
#define TW_GPU_ALIGNED(bytes) __align__(bytes)

#else

#include <stdbool.h>

/* Unoptimised and instrumented builds check the code rather than run it fast. */
#if !defined(__OPTIMIZE__) || defined(__SANITIZE_ADDRESS__)
#define TW_FN static inline __attribute__((unused))
#define TW_UNROLL
#elif defined(__clang__)
#define TW_FN static inline __attribute__((always_inline, unused))
#define TW_UNROLL _Pragma("clang loop unroll(full)")
#else
#define TW_FN static inline __attribute__((always_inline, unused))
#define TW_UNROLL _Pragma("GCC unroll 32")
#endif
#define TW_NO_UNROLL
#define TW_GPU_ALIGNED(bytes)

#endif

#endif
