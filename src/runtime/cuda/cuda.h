/* NVIDIA GPUs, through the driver and NVRTC. Both are opened at run time. */
#ifndef TW_RUNTIME_CUDA_CUDA_H
#define TW_RUNTIME_CUDA_CUDA_H

#include "runtime/device.h"

extern const tw_device_ops tw_cuda_ops;

#endif
