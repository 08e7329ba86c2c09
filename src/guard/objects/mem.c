#include "guard/objects/mem.h"

#include <string.h>

#include "guard/draft.h"
#include "guard/host/transfer.h"
#include "guard/objects/image.h"
#include "guard/objects/svm.h"
#include "guard/order/command.h"
#include "guard/order/mapping.h"
#include "guard/probe.h"

static const cl_mem_flags device_access = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;

void mem_init(struct guarded_mem *mem)
{
    mem->root = mem;
    list_init(&mem->uses);
}

void mem_note_death(struct record *object)
{
    struct guarded_mem *mem = (struct guarded_mem *)object;
    pin_destroy(mem->host_pin);
    mem->host_pin = NULL;
    mapping_forget_all(mem);
}

/* With CL_MEM_EXT_HOST_PTR_QCOM or CL_MEM_EXT_PTR_XILINX, say, `host_ptr` is a description. */
static bool has_unknown_flags(cl_mem_flags flags)
{
    return flags >= 2 * (cl_mem_flags)CL_MEM_KERNEL_READ_AND_WRITE;
}

void mem_check_host_ptr(struct call *call, cl_mem_flags flags, const void *host_ptr,
                        size_t size_bytes)
{
    if (has_unknown_flags(flags)) {
        if (host_ptr && call->route->is_vendor && guard_is_checking(KIND_HOST_OUT_OF_BOUNDS))
            draft_add(draft_open(KIND_UNCHECKED, SEVERITY_WARNING, callsite_current(),
                                 "the memory given to %s as 'host_ptr' is not checked",
                                 call->api->name),
                      "a flag that Belay does not know may give it another meaning");
        return;
    }
    /* Constant data behind a writable buffer is fine until something writes it. */
    if (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR))
        pointer_check(call, "host_ptr", host_ptr, size_bytes, 1, POINTER_READ);
}

void mem_describe(struct call *call, struct guarded_mem *mem, cl_mem_flags flags,
                  const void *host_ptr, size_t host_bytes)
{
    mem->flags = flags;
    mem->size_bytes = host_bytes;
    if (!(flags & CL_MEM_USE_HOST_PTR) || has_unknown_flags(flags) || !host_ptr || !host_bytes)
        return;
    uintptr_t start = (uintptr_t)host_ptr;
    struct region svm;
    bool is_svm = svm_find_region(start, &svm);
    mem->is_host_read_only = !is_svm && !probe_accessible_bytes(start, 1, true);
    mem->host_pin = pin_create(call, box_of_range(start, host_bytes), PIN_BUFFER,
                               transfer_owner_of(start), false);
}

void mem_describe_part(struct call *call, struct guarded_mem *mem, struct guarded_mem *whole,
                       cl_mem_flags flags, const void *region)
{
    (void)call;
    cl_buffer_region part;
    memcpy(&part, region, sizeof part);
    mem->flags = flags & device_access ? flags : flags | (whole->flags & device_access);
    mem->size_bytes = part.size;
    mem->root = whole->root;
    mem->offset = whole->offset + part.origin;
}

void mem_describe_shared(struct call *call, struct guarded_mem *mem, cl_mem_flags flags)
{
    const cl_icd_dispatch *driver = call->route->driver;
    cl_mem handle = mem->object.handle;
    cl_image_format format;
    cl_image_desc shape = {0};
    size_t size_bytes = 0;
    call_leave(call);
    driver->clGetMemObjectInfo(handle, CL_MEM_SIZE, sizeof size_bytes, &size_bytes, NULL);
    driver->clGetMemObjectInfo(handle, CL_MEM_TYPE, sizeof shape.image_type, &shape.image_type,
                               NULL);
    bool is_image = shape.image_type != CL_MEM_OBJECT_BUFFER &&
                    !driver->clGetImageInfo(handle, CL_IMAGE_FORMAT, sizeof format, &format, NULL);
    if (is_image) {
        driver->clGetImageInfo(handle, CL_IMAGE_WIDTH, sizeof(size_t), &shape.image_width, NULL);
        driver->clGetImageInfo(handle, CL_IMAGE_HEIGHT, sizeof(size_t), &shape.image_height, NULL);
        driver->clGetImageInfo(handle, CL_IMAGE_DEPTH, sizeof(size_t), &shape.image_depth, NULL);
        driver->clGetImageInfo(handle, CL_IMAGE_ARRAY_SIZE, sizeof(size_t), &shape.image_array_size,
                               NULL);
    }
    call_resume(call);
    if (is_image)
        image_describe(call, mem, flags, &format, &shape, NULL);
    else
        mem_describe(call, mem, flags, NULL, size_bytes);
}

static void report_lost_memory(struct call *call, const struct guarded_mem *root,
                               struct pin_release release)
{
    struct draft *draft = draft_open(KIND_HOST_USE_AFTER_FREE, SEVERITY_ERROR, callsite_current(),
                                     "%s uses a CL_MEM_USE_HOST_PTR buffer whose memory is %s",
                                     call->api->name, release.verb);
    draft_hint(draft, "keep the memory until the buffer is released, or use CL_MEM_COPY_HOST_PTR");
    draft_relate(draft, release.site, "%s", release.verb);
    draft_relate(draft, root->object.created, "buffer created");
    if (release.is_gone && guard_is_checking(KIND_HOST_USE_AFTER_FREE))
        call_refuse(call, CL_INVALID_OPERATION);
}

static void judge_write(struct call *call, const struct guarded_mem *root, uintptr_t address)
{
    struct region file;
    if ((!region_find_static(address, true, &file) || file.is_writable) &&
        probe_may_open(address, 1)) {
        pointer_note_closed(call, address);
        return;
    }
    struct draft *draft = draft_open(KIND_HOST_INACCESSIBLE, SEVERITY_ERROR, callsite_current(),
                                     "%s would write a CL_MEM_USE_HOST_PTR buffer whose memory is "
                                     "read-only",
                                     call->api->name);
    draft_hint(draft, "give the buffer writable memory, or use CL_MEM_COPY_HOST_PTR");
    draft_relate(draft, root->object.created, "buffer created");
    call_refuse(call, CL_INVALID_OPERATION);
}

void mem_use_host_memory(struct call *call, struct guarded_mem *mem, struct box box, bool is_write)
{
    const struct guarded_mem *root = mem->root;
    const struct pin *pin = root->host_pin;
    if (!pin)
        return;
    struct pin_release release = pin_find_release(pin);
    if (release.verb)
        report_lost_memory(call, root, release);
    /* An image's box ignores the host's pitches, and the driver has yet to check any box. */
    if (mem->image.type || !box_covers(box_of_range(0, pin->box.width), box))
        box = box_of_range(0, pin->box.width);
    box.offset += pin->box.offset;
    /* The program may have made it writable since it created the buffer. */
    if (is_write && root->is_host_read_only && guard_is_checking(KIND_HOST_INACCESSIBLE) &&
        !probe_accessible_bytes(box.offset, 1, true))
        judge_write(call, root, box.offset);
    transfer_pin(call, box, is_write ? PIN_DESTINATION : PIN_SOURCE);
}
