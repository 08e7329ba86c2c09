/* Mapping and migration. Host and device share one memory, so these commands only order and keep
 * count. */
#include "runtime/core/api.h"
#include "runtime/memory/host_view.h"
#include "runtime/memory/image.h"

/* False when memory runs out. */
static bool add_mapping(struct mem *mem, const void *pointer)
{
    object_lock(mem);
    uintptr_t count = (uintptr_t)map_get(&mem->mappings, pointer);
    bool is_added = map_put(&mem->mappings, pointer, (void *)(count + 1));
    mem->map_count += is_added;
    object_unlock(mem);
    return is_added;
}

/* False if the pointer is not mapped. */
static bool take_mapping(struct mem *mem, const void *pointer)
{
    object_lock(mem);
    uintptr_t count = pointer ? (uintptr_t)map_remove(&mem->mappings, pointer) : 0;
    /* This cannot fail: the entry that was just removed has left room. */
    if (count > 1)
        map_put(&mem->mappings, pointer, (void *)(count - 1));
    mem->map_count -= count > 0;
    object_unlock(mem);
    return count > 0;
}

static cl_int enqueue(struct queue *queue, struct mem *mem, cl_command_type type, struct box box,
                      cl_map_flags flags, struct sync sync)
{
    void *uses[] = {mem};
    struct command_request request = {.type = type, .uses = uses, .use_count = COUNT(uses)};
    return view_enqueue(queue, request, mem, box, flags, sync);
}

static cl_int map(struct queue *queue, struct mem *mem, cl_command_type type, cl_map_flags flags,
                  struct box box, struct sync sync)
{
    cl_int err = mem_check_map_flags(flags);
    if (!err)
        err = mem_check_host_access(mem, flags & CL_MAP_READ,
                                    flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION));
    if (err)
        return err;
    if (!add_mapping(mem, (void *)box.offset))
        return refuse_no_memory();
    err = enqueue(queue, mem, type, box, flags, sync);
    if (err)
        take_mapping(mem, (void *)box.offset);
    return err;
}

cl_int api_enqueue_map_buffer(struct queue *queue, struct mem *buffer, cl_map_flags flags,
                              size_t offset, size_t size_bytes, struct sync sync, void **out)
{
    cl_int err = size_bytes ? mem_check_range(buffer, "buffer", offset, size_bytes)
                            : refuse(CL_INVALID_VALUE, "the size is 0");
    if (err)
        return err;
    *out = buffer->data + offset;
    return map(queue, buffer, CL_COMMAND_MAP_BUFFER, flags,
               box_of_range((uintptr_t)*out, size_bytes), sync);
}

cl_int api_enqueue_map_image(struct queue *queue, struct mem *image, cl_map_flags flags,
                             const size_t *origin, const size_t *region, size_t *row_pitch_out,
                             size_t *slice_pitch_out, struct sync sync, void **out)
{
    struct transfer_box box = {0};
    struct place pixels = {0};
    cl_int err = image_locate(image, origin, region, &box, &pixels);
    if (err)
        return err;
    bool has_slices = image_has_slices(image_shape_of(image->type));
    if (!row_pitch_out || (has_slices && !slice_pitch_out))
        return refuse(CL_INVALID_VALUE, "image_%s_pitch is NULL", row_pitch_out ? "slice" : "row");
    err = map(queue, image, CL_COMMAND_MAP_IMAGE, flags, place_box(pixels, box), sync);
    if (!err)
        *row_pitch_out = pixels.row_pitch;
    if (!err && slice_pitch_out)
        *slice_pitch_out = has_slices ? pixels.slice_pitch : 0;
    *out = pixels.start;
    return err;
}

cl_int api_enqueue_unmap_mem_object(struct queue *queue, struct mem *mem, void *pointer,
                                    struct sync sync)
{
    if (!take_mapping(mem, pointer))
        return refuse(CL_INVALID_VALUE,
                      "%p is not a pointer that a map of this object returned, or it has been "
                      "unmapped already",
                      pointer);
    cl_int err = enqueue(queue, mem, CL_COMMAND_UNMAP_MEM_OBJECT,
                         box_of_range((uintptr_t)pointer, 0), 0, sync);
    if (err)
        add_mapping(mem, pointer);
    return err;
}

cl_int api_enqueue_migrate_mem_objects(struct queue *queue, cl_uint count, const cl_mem *mems,
                                       cl_mem_migration_flags flags, struct sync sync)
{
    if (!count || !mems)
        return refuse(CL_INVALID_VALUE, "the list of memory objects is NULL or empty");
    cl_int err = mem_check_migration_flags(flags);
    for (cl_uint i = 0; !err && i < count; i++) {
        SCOPED struct mem *mem = NULL;
        err = mem_acquire_in(queue->context, mems[i], MEM_ANY, &mem);
    }
    struct command_request request = {.type = CL_COMMAND_MIGRATE_MEM_OBJECTS};
    return err ? err : command_enqueue(queue, &request, sync);
}
