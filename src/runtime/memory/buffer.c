/* Making buffers and sub-buffers. */
#include <inttypes.h>
#include <string.h>

#include "program/limits.h"
#include "runtime/core/api.h"
#include "runtime/device/imitated.h"
#include "runtime/memory/mem.h"

cl_int api_create_buffer_with_properties(struct context *context,
                                         const cl_mem_properties *properties, cl_mem_flags flags,
                                         size_t size_bytes, void *host_ptr, struct mem **out)
{
    cl_int err = mem_create(context, properties, flags, host_ptr, out);
    if (err)
        return err;
    if (!size_bytes)
        return refuse(CL_INVALID_BUFFER_SIZE, "the size is 0");
    if (!device_may_allocate(size_bytes))
        return refuse(CL_INVALID_BUFFER_SIZE,
                      "%zu bytes are more than CL_DEVICE_MAX_MEM_ALLOC_SIZE, %" PRIu64, size_bytes,
                      device_max_alloc_bytes());
    struct mem *buffer = *out;
    buffer->type = CL_MEM_OBJECT_BUFFER;
    buffer->size_bytes = size_bytes;
    err = mem_give_memory(buffer, host_ptr);
    if (!err && (flags & CL_MEM_COPY_HOST_PTR))
        memcpy(buffer->data, host_ptr, size_bytes);
    return err;
}

static cl_int check_region(const struct mem *parent, cl_buffer_create_type type,
                           const cl_buffer_region *region)
{
    if (parent->parent)
        return refuse(CL_INVALID_MEM_OBJECT, "the buffer is itself a sub-buffer");
    if (type != CL_BUFFER_CREATE_TYPE_REGION)
        return refuse(CL_INVALID_VALUE, "0x%X is not CL_BUFFER_CREATE_TYPE_REGION", type);
    if (!region)
        return refuse(CL_INVALID_VALUE, "buffer_create_info is NULL");
    if (!region->size)
        return refuse(CL_INVALID_BUFFER_SIZE, "the region's size is 0");
    cl_int err = mem_check_range(parent, "parent buffer", region->origin, region->size);
    size_t alignment =
        imitated_number(CL_DEVICE_MEM_BASE_ADDR_ALIGN, (uint64_t)8 * BUFFER_ALIGNMENT) / 8;
    if (!err && region->origin % alignment)
        return refuse(CL_MISALIGNED_SUB_BUFFER_OFFSET,
                      "origin %zu is not a multiple of the device's alignment, %zu bytes",
                      region->origin, alignment);
    return err;
}

cl_int api_create_sub_buffer(struct mem *parent, cl_mem_flags flags, cl_buffer_create_type type,
                             const void *info, struct mem **out)
{
    const cl_buffer_region *region = info;
    cl_int err = check_region(parent, type, region);
    if (!err)
        err = mem_create_view(parent, NULL, flags, region->origin, out);
    if (err)
        return err;
    (*out)->type = CL_MEM_OBJECT_BUFFER;
    (*out)->size_bytes = region->size;
    return CL_SUCCESS;
}
