#include "guard/order/mapping.h"

#include "base/alloc.h"
#include "guard/draft.h"
#include "guard/host/region.h"
#include "guard/host/transfer.h"

struct mapping {
    struct interval of_mem, of_root, of_drivers;
    struct guarded_command *command; /* held */
    struct box box;                  /* in the root */
    size_t host_bytes;
    bool is_write;
    struct margins *margins; /* or NULL */
};

static bool is_for_writing(cl_map_flags flags)
{
    return flags != CL_MAP_READ;
}

void mapping_prepare(struct call *call, struct guarded_mem *mem, struct box box, cl_map_flags flags)
{
    /* Mapping constant memory for writing is harmless until the host writes. */
    bool is_write = is_for_writing(flags) && !mem->root->is_host_read_only;
    access_note_mapping(call, mem, box, is_write ? ACCESS_WRITE : ACCESS_READ);
}

void mapping_open(struct call *call, struct guarded_mem *mem, struct box box, cl_map_flags flags,
                  size_t host_bytes, void *pointer)
{
    /* Another thread may have released it while the driver mapped it, and its memory with it. */
    struct mapping *mapping =
        pointer && !mem->object.is_dead ? alloc_zeroed(sizeof *mapping) : NULL;
    if (!mapping)
        return;
    struct guarded_mem *root = mem->root;
    box.offset += mem->offset;
    *mapping = (struct mapping){.command = command_hold(call->command),
                                .box = box,
                                .host_bytes = host_bytes,
                                .is_write = is_for_writing(flags)};
    if (mapping->is_write && !mem->image.type)
        mapping->margins = margins_create(call, root, box, pointer);
    uintptr_t start = (uintptr_t)pointer;
    intervals_insert(&mem->mappings, &mapping->of_mem, start, start + 1);
    intervals_insert(&root->mapped[mapping->is_write ? ACCESS_WRITE : ACCESS_READ],
                     &mapping->of_root, box.offset, box.offset + box_extent(box));
    if (!(root->flags & CL_MEM_USE_HOST_PTR))
        intervals_insert(&region_drivers_memory, &mapping->of_drivers, start, start + host_bytes);
    if (!call->command->is_retired && guard_is_checking(KIND_HOST_RACE))
        transfer_pin(call, box_of_range(start, host_bytes), PIN_DESTINATION);
}

static struct mapping *find_mapping(const struct guarded_mem *mem, const void *pointer)
{
    uintptr_t start = (uintptr_t)pointer;
    struct interval *node = intervals_find(&mem->mappings, start, start + 1, NULL);
    return node ? INTERVAL_ITEM(node, struct mapping, of_mem) : NULL;
}

void mapping_prepare_close(struct call *call, struct guarded_mem *mem, const void *pointer)
{
    const struct mapping *mapping = find_mapping(mem, pointer);
    if (!mapping || !mapping->is_write) {
        access_note_use(call, mem);
        return;
    }
    margins_check(mapping->margins, mem->root, mapping->command->site);
    struct box box = mapping->box;
    box.offset -= mem->offset;
    access_note_mapping(call, mem, box, ACCESS_WRITE);
}

static void destroy_mapping(struct mapping *mapping)
{
    /* From now on the device may change these bytes, under any transfer that reads them. */
    if (guard_is_checking(KIND_HOST_RACE))
        pins_excuse_changes(mapping->of_mem.start, mapping->host_bytes);
    intervals_remove(&mapping->of_mem);
    intervals_remove(&mapping->of_root);
    intervals_remove(&mapping->of_drivers);
    command_drop(mapping->command);
    free(mapping->margins);
    free(mapping);
}

void mapping_close(struct guarded_mem *mem, const void *pointer)
{
    struct mapping *mapping = find_mapping(mem, pointer);
    if (mapping)
        destroy_mapping(mapping);
}

void mapping_note_death(struct record *object)
{
    struct guarded_mem *mem = (struct guarded_mem *)object;
    pin_destroy(mem->host_pin);
    mem->host_pin = NULL;
    for (struct interval *node; (node = intervals_find(&mem->mappings, 0, UINTPTR_MAX, NULL));)
        destroy_mapping(INTERVAL_ITEM(node, struct mapping, of_mem));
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

static const struct mapping *find_clash(const struct access *access, enum access_use sort)
{
    struct box box = access->box;
    INTERVALS_FOR_EACH(node, &access->mem->root->mapped[sort], box.offset,
                       saturating_add(box.offset, box_extent(box))) {
        const struct mapping *mapping = INTERVAL_ITEM(node, struct mapping, of_root);
        if (!mapping->command->is_gated && mapping->command->number <= access->command->horizon &&
            box_overlaps(mapping->box, box))
            return mapping;
    }
    return NULL;
}

void mapping_check_use(const struct access *access)
{
    const struct mapping *mapping = find_clash(access, ACCESS_WRITE);
    if (!mapping && access->use == ACCESS_WRITE)
        mapping = find_clash(access, ACCESS_READ);
    if (mapping)
        report_use(access, mapping);
}
