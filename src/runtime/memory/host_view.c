#include "runtime/memory/host_view.h"

#include "cpu/shadow/contents.h"

struct host_view {
    struct readback read;
    cl_map_flags flags;
    bool is_blocking;
};

/* The start of what this thread's call in hand is mapping. */
static _Thread_local size_t mapping_now;

struct readback view_describe(const struct mem *mem, struct box box, const struct callsite *site)
{
    struct readback read = {.box = box, .site = site, .created = mem ? mem->created : NULL};
    if (mem && mem->type != CL_MEM_OBJECT_BUFFER) {
        read.image_start = (uintptr_t)mem->data;
        read.pixel_bytes = mem->image.pixel_bytes;
        read.row_pitch = mem->image.row_pitch;
        read.slice_pitch = mem->image.slice_pitch;
    }
    return read;
}

/* A program that does not wait for its map may have written already. That is a fault, but one that
 * noise would make worse. */
static void open_view(void *payload)
{
    const struct host_view *view = payload;
    struct box box = view->read.box;
    if (view->flags == CL_MAP_READ)
        contents_check_readback(view->read);
    contents_map((void *)box.offset, box_extent(box), view->flags != CL_MAP_READ,
                 (view->is_blocking || mapping_now == box.offset) &&
                     box_extent(box) == box.width * box.rows * box.slices);
}

static void close_view(void *payload)
{
    contents_unmap((void *)((const struct host_view *)payload)->read.box.offset);
}

cl_int view_enqueue(struct queue *queue, struct command_request request, const struct mem *mem,
                    struct box box, cl_map_flags flags, struct sync sync)
{
    static const struct action opening = {.work = open_view}, closing = {.work = close_view};
    if (!contents_are_followed())
        return command_enqueue(queue, &request, sync);
    bool is_unmap =
        request.type == CL_COMMAND_UNMAP_MEM_OBJECT || request.type == CL_COMMAND_SVM_UNMAP;
    struct host_view view = {view_describe(mem, box, callsite_current()), flags, sync.is_blocking};
    view.read.may_be_staging = mem && (mem_root(mem)->flags & CL_MEM_ALLOC_HOST_PTR);
    request.action = is_unmap ? &closing : &opening;
    request.payload = &view;
    request.payload_bytes = sizeof view;
    request.is_brief = true;
    mapping_now = box.offset;
    cl_int err = command_enqueue(queue, &request, sync);
    mapping_now = 0;
    return err;
}
