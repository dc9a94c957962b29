/* NVIDIA's run-time compiler. It needs no driver and no GPU. */
#ifndef TW_RUNTIME_CUDA_NVRTC_H
#define TW_RUNTIME_CUDA_NVRTC_H

#include <tilewave/core.h>

/* Finds NVRTC, once for the process: the one that TILEWAVE_NVRTC names, or else one that is already
 * loaded, in the toolkit, or on the loader's path. A driver cannot run the code of a later major
 * version, so the search stops at `newest_major`. */
tw_status tw_nvrtc_load(int newest_major);

/* "NVRTC 13.0 (/path/libnvrtc.so.13)". */
const char *tw_nvrtc_name(void);

/* Compiles a source that includes embedded files, for an architecture such as 90. The binary, from
 * malloc, is machine code, or PTX when the GPU is newer than the compiler. */
tw_status tw_nvrtc_compile(const char *source, int arch, void **binary, size_t *size);

#endif
