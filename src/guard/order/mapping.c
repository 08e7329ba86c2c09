#include "guard/order/mapping.h"

#include <string.h>

#include "base/alloc.h"
#include "guard/draft.h"
#include "guard/host/fence.h"
#include "guard/host/transfer.h"

struct mapping {
    struct link of_root;
    const struct mem *mem;
    struct command *command; /* held */
    struct box box;          /* in the root */
    bool is_write;
    void *drivers_pointer;
    struct fenced view; /* what the application has; it has no zones unless it is a copy */
};

static bool is_for_writing(cl_map_flags flags)
{
    return flags != CL_MAP_READ;
}

/* The spec fixes the address at which a CL_MEM_USE_HOST_PTR buffer is mapped, and a command behind
 * a user event cannot be waited for. */
static bool wants_copy(const struct call *call, const struct mem *mem, cl_map_flags flags)
{
    const struct mem *beneath = mem;
    while (beneath->object.parent && beneath->object.parent->type == OBJECT_MEM)
        beneath = (const struct mem *)beneath->object.parent;
    return guard_is_checking(KIND_HOST_OUT_OF_BOUNDS) && guard_is_checking(KIND_HOST_RACE) &&
           is_for_writing(flags) && !(beneath->flags & CL_MEM_USE_HOST_PTR) &&
           !beneath->object.is_adopted &&
           (call->command->is_blocking || !command_find_gate(call->command));
}

void mapping_prepare(struct call *call, struct mem *mem, struct box box, cl_map_flags flags,
                     cl_bool *is_blocking)
{
    /* Mapping constant memory for writing is harmless until the host writes. */
    bool is_write = is_for_writing(flags) && !mem->root->is_host_read_only;
    access_note_mapping(call, mem, box, is_write ? ACCESS_WRITE : ACCESS_READ);
    call->is_map_copied = wants_copy(call, mem, flags);
    if (call->is_map_copied)
        *is_blocking = CL_TRUE;
}

static struct box host_box_of(const struct mapping *mapping)
{
    return box_of_range((uintptr_t)mapping->view.start, mapping->view.size_bytes);
}

void mapping_open(struct call *call, struct mem *mem, struct box box, cl_map_flags flags,
                  size_t host_bytes, void **pointer)
{
    /* Another thread may have released it while the driver mapped it, and its memory with it. */
    struct mapping *mapping =
        *pointer && !mem->object.is_dead ? alloc_zeroed(sizeof *mapping) : NULL;
    if (!mapping)
        return;
    box.offset += mem->offset;
    *mapping = (struct mapping){.mem = mem,
                                .command = command_hold(call->command),
                                .box = box,
                                .is_write = is_for_writing(flags),
                                .drivers_pointer = *pointer,
                                .view = {.start = *pointer, .size_bytes = host_bytes}};
    list_insert(&mem->root->mappings, &mapping->of_root);
    /* The rows of an image's region have others' pixels between them, which must not be copied. */
    bool is_solid = box_extent(box) == box.width * box.rows * box.slices;
    if (call->is_map_copied && is_solid && host_bytes && fence_copy(&mapping->view))
        *pointer = mapping->view.start;
    else if (!call->command->is_retired && guard_is_checking(KIND_HOST_RACE))
        transfer_pin(call, host_box_of(mapping), PIN_DESTINATION);
}

static struct mapping *find_mapping(const struct call *call, const struct mem *mem)
{
    LIST_FOR_EACH(mapping, &mem->root->mappings, struct mapping, of_root)
        if (mapping->mem == mem && (uintptr_t)mapping->view.start == call_value(call, "mapped_ptr"))
            return mapping;
    return NULL;
}

static void check_zones(const struct mapping *mapping)
{
    ptrdiff_t first, last;
    if (!fence_find_damage(&mapping->view, &first, &last))
        return;
    struct draft *draft =
        draft_open(KIND_HOST_OUT_OF_BOUNDS, SEVERITY_ERROR, callsite_current(),
                   "the host wrote %s a mapped region", first < 0 ? "before" : "past the end of");
    draft_label(draft, "unmapped");
    draft_add(draft,
              "the region has %zu bytes, and those from offset %td to %td were written; "
              "they are dropped",
              mapping->view.size_bytes, first, last);
    draft_relate(draft, mapping->command->site, "mapped");
}

/* A transfer into the copy that is ahead of the unmap in its queue must land first. */
static void await_transfers(struct call *call, const struct mapping *mapping)
{
    struct command *unmap = call->command;
    if (!pins_has_any((uintptr_t)mapping->view.start, mapping->view.size_bytes) ||
        command_find_gate(unmap) || unmap->queue->gated_count)
        return;
    const cl_icd_dispatch *driver = call->route->driver;
    const cl_event *waits = (const cl_event *)call_value(call, "event_wait_list");
    call_leave(call);
    if (waits)
        driver->clWaitForEvents((cl_uint)call_value(call, "num_events_in_wait_list"), waits);
    driver->clFinish(unmap->queue->object.handle);
    call_resume(call);
}

void mapping_prepare_close(struct call *call, struct mem *mem, void **pointer)
{
    struct mapping *mapping = find_mapping(call, mem);
    if (mapping && mapping->view.zones) {
        await_transfers(call, mapping);
        mapping = find_mapping(call, mem);
    }
    if (!mapping)
        return;
    *pointer = mapping->drivers_pointer;
    if (mapping->view.zones) {
        check_zones(mapping);
        memcpy(mapping->drivers_pointer, mapping->view.start, mapping->view.size_bytes);
    }
    struct box box = mapping->box;
    box.offset -= mem->offset;
    if (mapping->is_write)
        access_note_mapping(call, mem, box, ACCESS_WRITE);
}

static void destroy_mapping(struct mapping *mapping)
{
    list_remove(&mapping->of_root);
    fence_retire(&mapping->view);
    command_drop(mapping->command);
    free(mapping);
}

void mapping_close(struct call *call, struct mem *mem)
{
    struct mapping *mapping = find_mapping(call, mem);
    if (!mapping)
        return;
    /* From now on the device may change these bytes, under any transfer that reads them. */
    if (guard_is_checking(KIND_HOST_RACE))
        pin_destroy(pin_create(call, host_box_of(mapping), PIN_DESTINATION, 0, false));
    destroy_mapping(mapping);
}

void mapping_forget_all(struct mem *mem)
{
    LIST_FOR_EACH(mapping, &mem->root->mappings, struct mapping, of_root)
        if (mapping->mem == mem)
            destroy_mapping(mapping);
}

static void report_use(const struct access *access, const struct mapping *mapping)
{
    char name[COMMAND_NAME_BYTES];
    bool is_certain = access->argument < 0 || box_covers(mapping->box, access->box);
    struct draft *draft = draft_open(
        KIND_MAPPED_USE, is_certain ? SEVERITY_ERROR : SEVERITY_WARNING, access->command->site,
        "%s %s a memory object that is mapped for %s", command_name(access->command, name),
        access_verb(access), mapping->is_write ? "writing" : "reading");
    draft_label(draft, "enqueued");
    draft_add(draft, "the host still has bytes %zu to %zu", mapping->box.offset,
              mapping->box.offset + box_extent(mapping->box) - 1);
    if (access->argument >= 0)
        draft_add(draft, " of argument %d", access->argument);
    draft_hint(draft, "enqueue clEnqueueUnmapMemObject first");
    draft_relate(draft, mapping->command->site, "mapped");
    draft_relate(draft, access->mem->object.created, "memory object created");
}

void mapping_check_use(const struct access *access)
{
    const struct command *command = access->command;
    LIST_FOR_EACH(mapping, &access->mem->root->mappings, struct mapping, of_root)
        if ((mapping->is_write || access->use == ACCESS_WRITE) && !mapping->command->is_gated &&
            mapping->command->number <= command->horizon &&
            box_overlaps(mapping->box, access->box)) {
            report_use(access, mapping);
            return;
        }
}
