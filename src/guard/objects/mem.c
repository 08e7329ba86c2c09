#include "guard/objects/mem.h"

#include <string.h>

#include "guard/objects/query.h"

static const cl_mem_flags device_access = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;

void mem_describe(struct guarded_mem *mem, cl_mem_flags flags, size_t size_bytes)
{
    mem->flags = flags;
    mem->size_bytes = mem->host_bytes = size_bytes;
}

void mem_describe_part(struct guarded_mem *mem, struct guarded_mem *whole, cl_mem_flags flags,
                       const void *region)
{
    cl_buffer_region part;
    memcpy(&part, region, sizeof part);
    mem->flags = flags & device_access ? flags : flags | (whole->flags & device_access);
    mem->size_bytes = part.size;
    mem->root = whole->root;
    mem->offset = whole->offset + part.origin;
}

void mem_note_write(struct guarded_mem *mem, struct box box)
{
    struct stretches *unset = &mem->root->unset;
    if (!unset->count)
        return;
    size_t end = MIN(saturating_add(box.offset, box_extent(box)), mem->size_bytes);
    stretches_remove(unset, saturating_add(mem->offset, box.offset), mem->offset + end);
    if (unset->count > MEM_MOST_UNSET_STRETCHES)
        unset->count = 0;
}

void mem_free_record(struct guarded_mem *mem)
{
    ARRAY_FREE(&mem->unset);
    writers_free(&mem->writers);
    free(mem->waiting_read);
    free(mem->types);
}

void mem_describe_shared(struct call *call, struct guarded_mem *mem, cl_mem_flags flags)
{
    const cl_icd_dispatch *driver = call->route->driver;
    cl_mem handle = mem->object.handle;
    cl_image_format format;
    cl_image_desc shape = {0};
    size_t size_bytes = 0;
    bool is_image = false;
    WITHOUT_LOCK(call) {
        size_bytes = QUERY(size_t, 0, driver->clGetMemObjectInfo, handle, CL_MEM_SIZE);
        shape.image_type = QUERY(cl_uint, 0, driver->clGetMemObjectInfo, handle, CL_MEM_TYPE);
        is_image = shape.image_type != CL_MEM_OBJECT_BUFFER &&
                   !driver->clGetImageInfo(handle, CL_IMAGE_FORMAT, sizeof format, &format, NULL);
        if (is_image) {
            shape.image_width = QUERY(size_t, 0, driver->clGetImageInfo, handle, CL_IMAGE_WIDTH);
            shape.image_height = QUERY(size_t, 0, driver->clGetImageInfo, handle, CL_IMAGE_HEIGHT);
            shape.image_depth = QUERY(size_t, 0, driver->clGetImageInfo, handle, CL_IMAGE_DEPTH);
            shape.image_array_size =
                QUERY(size_t, 0, driver->clGetImageInfo, handle, CL_IMAGE_ARRAY_SIZE);
        }
    }
    if (is_image)
        image_describe(mem, flags, &format, &shape);
    else
        mem_describe(mem, flags, size_bytes);
}
