#include "guard/host/backing.h"

#include "guard/draft.h"
#include "guard/host/region.h"
#include "guard/host/transfer.h"
#include "guard/objects/mem.h"
#include "guard/probe.h"

/* With CL_MEM_EXT_HOST_PTR_QCOM or CL_MEM_EXT_PTR_XILINX, say, `host_ptr` is a description. */
static bool has_unknown_flags(cl_mem_flags flags)
{
    return flags >= 2 * (cl_mem_flags)CL_MEM_KERNEL_READ_AND_WRITE;
}

void backing_check(struct call *call, cl_mem_flags flags, const void *host_ptr, size_t size_bytes)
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

void backing_check_image(struct call *call, cl_mem_flags flags, const cl_image_format *format,
                         const cl_image_desc *description, const void *host_ptr)
{
    if (!format || !description)
        return;
    bool takes_mem = description->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER ||
                     description->image_type == CL_MEM_OBJECT_IMAGE2D;
    if (takes_mem && description->mem_object &&
        !record_check(call, "image_desc->mem_object", OBJECT_MEM, description->mem_object)) {
        call->status = call->is_refused ? CL_INVALID_IMAGE_DESCRIPTOR : CL_SUCCESS;
        return;
    }
    backing_check(call, flags, host_ptr, image_host_bytes(format, description));
}

void backing_pin(struct call *call, struct guarded_mem *mem, const void *host_ptr)
{
    if (!(mem->flags & CL_MEM_USE_HOST_PTR) || has_unknown_flags(mem->flags) || !host_ptr ||
        !mem->host_bytes)
        return;
    uintptr_t start = (uintptr_t)host_ptr;
    enum pin_owner owner = transfer_owner_of(start);
    mem->is_host_read_only = owner != PIN_OF_SVM && !probe_accessible_bytes(start, 1, true);
    mem->host_pin =
        pin_create(call, box_of_range(start, mem->host_bytes), PIN_BUFFER, owner, false);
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

void backing_use(struct call *call, struct guarded_mem *mem, struct box box, bool is_write)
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
    struct pin *added = transfer_pin(call, box, is_write ? PIN_DESTINATION : PIN_SOURCE);
    if (added)
        added->is_behind_buffer = true;
}
