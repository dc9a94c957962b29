#include "runtime/cuda/memory.h"

#include <fcntl.h>

#include "core/size.h"
#include "runtime/cuda/driver.h"
#include "runtime/host.h"

static tw_status explain_allocation(const tw_device *device, int64_t bytes, tw_status status)
{
    if (status != TW_ERR_MEMORY)
        return status;
    return tw_fail(status, "out of memory on GPU %d: cannot allocate %s", device->info.index,
                   tw_format_size(bytes).text);
}

tw_status tw_cuda_alloc(tw_device *device, int64_t bytes, void **memory)
{
    void *address = NULL;
    TW_TRY(
        explain_allocation(device, bytes, TW_CU_IN(device, cuMemAlloc, &address, (size_t)bytes)));
    *memory = address;
    return TW_OK;
}

void tw_cuda_free(tw_device *device, void *memory)
{
    TW_CU_QUIETLY(device, cuMemFree, memory);
}

tw_status tw_cuda_check_address(tw_device *device, const void *address)
{
    static const int asked[] = {CU_POINTER_MEMORY_TYPE, CU_POINTER_IS_MANAGED,
                                CU_POINTER_DEVICE_ORDINAL};
    int type = 0, managed = 0, owner = -1;
    void *answers[] = {&type, &managed, &owner};
    TW_TRY(TW_CU_IN(device, cuPointerGetAttributes, TW_LENGTH(asked), asked, answers, address));
    if (managed)
        return TW_OK;
    if (type != CU_MEMORYTYPE_DEVICE)
        return tw_fail(TW_ERR_ARGUMENT, "%p is not GPU memory, and the device is GPU %d", address,
                       device->info.index);
    if (owner != device->info.index)
        return tw_fail(TW_ERR_ARGUMENT, "%p is memory of GPU %d, and the device is GPU %d", address,
                       owner, device->info.index);
    return TW_OK;
}

tw_status tw_cuda_copy(tw_device *device, void *to, const void *from, int64_t bytes,
                       tw_stream stream)
{
    return TW_CU_IN(device, cuMemcpyAsync, to, from, (size_t)bytes, stream);
}

/* Shareable memory comes in whole pages of the virtual memory interface. */
static tw_status shareable(tw_device *device, int64_t *bytes, CUmemAllocationProp *properties)
{
    *properties = (CUmemAllocationProp){.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                        .handle_types = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
                                        .location_type = CU_MEM_LOCATION_TYPE_DEVICE,
                                        .location = ((tw_cuda_device *)device)->handle};
    size_t page = 1;
    TW_TRY(TW_CU_IN(device, cuMemGetAllocationGranularity, &page, properties, 0));
    *bytes = tw_round_up(*bytes, (int64_t)page);
    return TW_OK;
}

tw_status tw_cuda_share(tw_device *device, int64_t bytes, int *fd)
{
    CUmemAllocationProp properties;
    uint64_t memory = 0;
    TW_TRY(shareable(device, &bytes, &properties));
    TW_TRY(explain_allocation(
        device, bytes, TW_CU_IN(device, cuMemCreate, &memory, (size_t)bytes, &properties, 0)));
    const tw_status status =
        TW_CU_IN(device, cuMemExportToShareableHandle, fd, memory, properties.handle_types, 0);
    TW_CU_QUIETLY(device, cuMemRelease, memory);
    if (status == TW_OK)
        fcntl(*fd, F_SETFD, FD_CLOEXEC);
    return status;
}

static tw_status map_device_memory(tw_device *device, int fd, int64_t bytes, tw_mapping *mapping)
{
    CUmemAllocationProp properties;
    uint64_t memory = 0;
    TW_TRY(shareable(device, &bytes, &properties));
    TW_TRY(TW_CU_IN(device, cuMemImportFromShareableHandle, &memory, fd, properties.handle_types));
    const CUmemAccessDesc access = {properties.location_type, properties.location,
                                    CU_MEM_ACCESS_READWRITE};
    tw_mapping made = {.bytes = bytes};
    tw_status status = TW_CU_IN(device, cuMemAddressReserve, &made.address, bytes, 0, NULL, 0);
    if (status == TW_OK)
        status = TW_CU_IN(device, cuMemMap, made.address, bytes, 0, memory, 0);
    if (status == TW_OK)
        status = TW_CU_IN(device, cuMemSetAccess, made.address, bytes, &access, 1);
    TW_CU_QUIETLY(device, cuMemRelease, memory);
    if (status == TW_OK)
        *mapping = made;
    else if (made.address)
        tw_cuda_unmap(device, &made);
    return status;
}

static tw_status map_host_memory(tw_device *device, int fd, int64_t bytes, tw_mapping *mapping)
{
    tw_mapping made;
    TW_TRY(tw_host_map(fd, bytes, &made));
    tw_status status = TW_CU_IN(device, cuMemHostRegister, made.host, (size_t)bytes,
                                CU_MEMHOSTREGISTER_PORTABLE_DEVICEMAP);
    if (status == TW_OK)
        status = TW_CU_IN(device, cuMemHostGetDevicePointer, &made.address, made.host, 0);
    if (status == TW_OK)
        *mapping = made;
    else
        tw_cuda_unmap(device, &made);
    return status;
}

tw_status tw_cuda_map(tw_device *device, tw_memory_kind kind, int fd, int64_t bytes,
                      tw_mapping *mapping)
{
    return (kind == TW_MEMORY_HOST ? map_host_memory : map_device_memory)(device, fd, bytes,
                                                                          mapping);
}

void tw_cuda_unmap(tw_device *device, const tw_mapping *mapping)
{
    if (mapping->host) {
        TW_CU_QUIETLY(device, cuMemHostUnregister, mapping->host);
        tw_host_unmap(mapping);
    } else {
        TW_CU_QUIETLY(device, cuMemUnmap, mapping->address, (size_t)mapping->bytes);
        TW_CU_QUIETLY(device, cuMemAddressFree, mapping->address, (size_t)mapping->bytes);
    }
}
