/* The real header if there is one. Otherwise nvshmem.h, beside this file, has all that is offered.
 */
#ifndef TILEWAVE_NVSHMEMX_SHIM_H
#define TILEWAVE_NVSHMEMX_SHIM_H
#pragma GCC system_header /* for #include_next */

#if !defined(TW_MP_NO_NVSHMEM) && __has_include_next(<nvshmemx.h>)
#include_next <nvshmemx.h>
#else
#include <nvshmem.h>
#endif

#endif
