/* Where areas come from, and the maps that lend them to the host. */
#include "guard/custody/area.h"
#include "guard/custody/custody.h"

#include "guard/host/region.h"
#include "guard/host/transfer.h"
#include "guard/order/mapping.h"
#include "guard/probe.h"

/* Each command of a memory object settles all of its views. */
enum { MOST_VIEWS_OF_MEM = 16 };

static bool is_wanted(void)
{
    return guard_is_checking(KIND_UNMAPPED_ACCESS) && custody_is_in_sight();
}

static struct stretch stretch_at(const void *pointer, size_t size_bytes)
{
    return (struct stretch){(uintptr_t)pointer, saturating_add((uintptr_t)pointer, size_bytes)};
}

struct guarded_mem *origin_find_whole(const struct guarded_mem *mem)
{
    while (mem->object.parent && mem->object.parent->type == OBJECT_MEM)
        mem = (const struct guarded_mem *)mem->object.parent;
    return (struct guarded_mem *)mem;
}

static bool find_heap_block(struct stretch bytes, struct host_block *block)
{
    return guard.is_heap_tracked && guard.hooks->find_block(bytes.start, false, block) &&
           !block->is_freed && bytes.end <= block->start + block->size_bytes;
}

/* The object of the program's that has these bytes, if it suits a cover; or an empty one. A
 * collector may scan or move what it has mapped for itself. An allocator other than the C library's
 * may count on madvise() to zero its pages, which it does not do to an abandoned cover. */
static struct stretch find_plain_object(struct stretch bytes)
{
    struct host_block block;
    struct region variable;
    size_t usable_bytes;
    if (find_heap_block(bytes, &block)) {
        enum block_proof proof = guard.hooks->confirm_size(&block, &usable_bytes);
        if (proof == BLOCK_EXACT || proof == BLOCK_MAY_HAVE_GROWN)
            return (struct stretch){block.start, block.start + block.size_bytes};
    } else if (guard.is_heap_tracked && region_find_static(bytes.start, false, &variable) &&
               variable.is_writable && bytes.end <= variable.end) {
        return (struct stretch){variable.start, variable.end};
    }
    return (struct stretch){0};
}

/* A vendor's driver may have handed the pages to a device. An object that holds `call` is the stack
 * of a coroutine. */
static struct stretch find_coverable(const struct call *call, struct stretch bytes)
{
    if (call->route->is_vendor || bytes.end - bytes.start < PAGE_BYTES)
        return (struct stretch){0};
    struct stretch object = find_plain_object(bytes);
    return object.end && !stretch_has(object, (uintptr_t)call) ? bytes : (struct stretch){0};
}

/* Under this check, Belay's device gives each allocation pages of its own. */
static struct stretch take_padding(struct stretch bytes, struct stretch allocation)
{
    return (struct stretch){
        bytes.start == allocation.start ? bytes.start - bytes.start % PAGE_BYTES : bytes.start,
        bytes.end == allocation.end ? ROUND_UP(bytes.end, PAGE_BYTES) : bytes.end};
}

/* Drops the area if that fails. */
static bool pin_area(const struct call *call, struct area *area, enum pin_owner owner)
{
    struct box box = box_of_range(area->bytes.start, area->bytes.end - area->bytes.start);
    if ((area->pin = pin_create(call, box, PIN_WATCHED, owner, false)))
        return true;
    area_drop(area);
    return false;
}

/* Drops the areas that the bytes were part of, unless they are `keeper`'s. True if there were any.
 */
static bool clear_way(const struct call *call, struct stretch bytes, const struct record *keeper)
{
    bool is_found = false;
    AREAS_FOR_EACH(area)
        if (area->sort != AREA_DESTINATION && stretch_meets(area->bytes, bytes) &&
            area->owner != keeper && area_settle(area, call)) {
            area_drop(area);
            is_found = true;
        }
    return is_found;
}

void custody_note_host_ptr(struct call *call, struct guarded_mem *mem)
{
    const struct pin *pin = mem->host_pin;
    if (!pin || pin->owner == PIN_OF_SVM || !is_wanted())
        return;
    struct stretch bytes = stretch_of_box(pin->box);
    /* Memory objects on the same bytes change each other, and the bytes between an image's rows are
     * the program's. */
    if (clear_way(call, bytes, NULL) || pin->owner == PIN_OF_DRIVER || mem->is_host_read_only ||
        mem->host_bytes != mem->size_bytes)
        return;
    struct area *area = area_create(call, AREA_HOST_PTR, bytes, &mem->object);
    if (!area || !pin_area(call, area, PIN_OF_PROGRAM))
        return;
    area->may_copy = true;
    area->coverable = find_coverable(call, bytes);
}

void custody_note_svm(struct call *call, cl_svm_mem_flags flags, void *pointer, size_t size_bytes)
{
    if (!pointer || !size_bytes || !is_wanted())
        return;
    struct stretch bytes = stretch_at(pointer, size_bytes);
    clear_way(call, bytes, NULL);
    struct area *area = flags & CL_MEM_SVM_FINE_GRAIN_BUFFER
                            ? NULL
                            : area_create(call, AREA_SVM, bytes, call->objects[0]);
    if (!area)
        return;
    /* Reading a GPU's SVM would move it, or crash. */
    area->may_copy = !area->is_vendors || find_heap_block(bytes, &(struct host_block){0});
    if (!area->is_vendors)
        area->coverable = take_padding(bytes, bytes);
}

void custody_prepare_svm_frees(struct call *call, size_t count, void **pointers)
{
    for (size_t i = 0; guard.follows_custody && pointers && i < count; i++)
        AREAS_FOR_EACH(area)
            if (area->sort == AREA_SVM && area->bytes.start == (uintptr_t)pointers[i] &&
                area_settle(area, call))
                area_drop(area);
}

void origin_note_destination(struct call *call, const struct pin *pin)
{
    struct guarded_command *command = call->command;
    struct stretch bytes = stretch_of_box(pin->box);
    /* The host may yet use an earlier read's results, and only then let this one start. */
    AREAS_FOR_EACH(other)
        if (other->read && stretch_meets(other->bytes, bytes) && command_find_gate(command))
            return;
    struct area *area = area_create(call, AREA_DESTINATION, bytes, NULL);
    if (!area || !pin_area(call, area, pin->owner))
        return;
    area->box = pin->box;
    area->read = command_hold(command);
    if (!area_add_user(area, command))
        return;
    /* Otherwise an earlier command may be using the memory once this one has run. */
    if (!guard.has_several_queues && !command->queue->is_out_of_order)
        area->coverable = find_coverable(call, bytes);
    if (!list_is_empty(&command->queue->commands) && !pins_is_shared(pin))
        plan_early_covers(area);
}

/* Gives `view` what was known of an older one that it takes in. False if it has been dropped. */
static bool absorb_view(struct area *view, struct area *older)
{
    bool is_alive = true;
    ARRAY_FOR_EACH(user, &older->users)
        is_alive = is_alive && area_add_user(view, *user);
    ARRAY_FOR_EACH(loan, &older->loans)
        is_alive = is_alive && area_add_loan(view, *loan);
    struct guarded_mem *whole = (struct guarded_mem *)older->owner;
    bool was_unwatched = whole->is_unwatched;
    if (is_alive)
        view->last_unmapped = older->last_unmapped;
    area_drop(older);
    whole->is_unwatched = was_unwatched || !is_alive;
    return is_alive;
}

/* `allocation` is empty unless it is known that the view is part of the memory object's storage. */
static struct area *create_view(struct call *call, struct guarded_mem *whole, struct stretch bytes,
                                struct stretch allocation)
{
    struct area *view = area_create(call, AREA_VIEW, bytes, &whole->object);
    if (!view)
        return NULL;
    view->may_copy = true;
    view->is_fleeting = view->is_vendors && !allocation.end;
    if (view->is_fleeting && guard_is_checking(KIND_UNMAPPED_ACCESS))
        judge_shortfall(SHORT_OF_OWN_DEVICE);
    if (!view->is_vendors && guard_is_checking(KIND_UNMAPPED_ACCESS))
        view->coverable = take_padding(bytes, allocation);
    if (view->is_vendors && !view->is_fleeting && !pin_area(call, view, PIN_OF_PROGRAM))
        return NULL;
    LIST_FOR_EACH(use, &whole->uses, struct use, of_mem)
        if (!area_add_user(view, use->command))
            return NULL;
    AREAS_FOR_EACH(older)
        if (older != view && older->owner == view->owner && stretch_meets(older->bytes, bytes) &&
            area_settle(older, call) && !absorb_view(view, older))
            return NULL;
    return view;
}

static struct area *find_view(struct call *call, struct guarded_mem *whole, struct stretch bytes,
                              struct stretch allocation)
{
    clear_way(call, bytes, &whole->object);
    size_t view_count = 0;
    struct stretch hull = bytes;
    AREAS_FOR_EACH(view) {
        view_count += view->owner == &whole->object;
        if (view->owner != &whole->object || !stretch_meets(view->bytes, bytes))
            continue;
        if (view->bytes.start <= bytes.start && bytes.end <= view->bytes.end)
            return area_settle(view, call) ? view : NULL;
        hull = (struct stretch){MIN(hull.start, view->bytes.start), MAX(hull.end, view->bytes.end)};
        view_count--;
    }
    if (view_count < MOST_VIEWS_OF_MEM)
        return create_view(call, whole, hull, allocation);
    judge_shortfall(SHORT_OF_ROOM);
    return NULL;
}

/* A GPU's driver may map a copy, and use that memory for something else after the unmap. */
static struct stretch find_allocation(const struct call *call, const struct guarded_mem *mem,
                                      uintptr_t start_of_mem)
{
    const struct guarded_mem *root = mem->root;
    uintptr_t start = start_of_mem - mem->offset;
    if (mem->image.type || call->command->queue->gpu_generation ||
        !margins_is_whole_buffer_at(call, root, start))
        return (struct stretch){0};
    return (struct stretch){start, start + root->size_bytes};
}

static struct area *find_area_of_map(struct call *call, struct guarded_mem *mem, size_t offset,
                                     struct stretch bytes)
{
    struct guarded_mem *whole = mem ? origin_find_whole(mem) : NULL;
    if (whole && !(whole->flags & CL_MEM_USE_HOST_PTR)) {
        if (whole->object.is_dead || whole->object.is_adopted)
            return NULL;
        struct area *view =
            whole->is_unwatched
                ? NULL
                : find_view(call, whole, bytes, find_allocation(call, mem, bytes.start - offset));
        whole->is_unwatched |= !view;
        AREAS_FOR_EACH(other)
            if (whole->is_unwatched && other->owner == &whole->object && area_settle(other, call))
                area_drop(other);
        return whole->is_unwatched ? NULL : view;
    }
    AREAS_FOR_EACH(area)
        if (area->sort != AREA_DESTINATION && stretch_has(area->bytes, bytes.start))
            return area_settle(area, call) ? area : NULL;
    return NULL;
}

void custody_note_map(struct call *call, struct guarded_mem *mem, cl_map_flags flags, size_t offset,
                      size_t size_bytes, void *pointer)
{
    if (!guard.follows_custody || !pointer || !custody_is_in_sight())
        return;
    struct stretch bytes = stretch_at(pointer, size_bytes);
    struct area *area = find_area_of_map(call, mem, offset, bytes);
    if (area && !size_bytes) /* of an image whose format the guard does not know */
        area_drop(area);
    if (!area || !size_bytes || !area_add_user(area, call->command))
        return;
    bytes.end = MIN(bytes.end, area->bytes.end);
    area_add_loan(area,
                  (struct loan){bytes, .is_write = flags != CL_MAP_READ, .map = call->command});
}

void custody_prepare_unmap(struct call *call, struct guarded_mem *mem, const void *pointer)
{
    const struct record *whole = mem ? &origin_find_whole(mem)->object : NULL;
    AREAS_FOR_EACH(area) {
        bool is_its = (whole && area->owner == whole) ||
                      (area->sort == AREA_SVM && stretch_has(area->bytes, (uintptr_t)pointer));
        /* An unmap changes no bytes, so it matters only to covers, or if it takes the memory. */
        if (is_its && area_settle(area, call) && (area->coverable.end || area->is_fleeting))
            area_add_user(area, call->command);
    }
}

/* Of several maps that gave one pointer, the host is taken to keep those that allow it most. */
static bool allows_less(const struct loan *loan, const struct loan *other)
{
    return loan->is_write != other->is_write ? other->is_write : loan->bytes.end < other->bytes.end;
}

void custody_note_unmap(struct call *call, const void *pointer)
{
    AREAS_FOR_EACH(area) {
        struct loan *ended = NULL;
        ARRAY_FOR_EACH(loan, &area->loans)
            if (loan->bytes.start == (uintptr_t)pointer && !loan->unmap &&
                (!ended || allows_less(loan, ended)))
                ended = loan;
        if (ended)
            ended->unmap = command_hold(call->command);
    }
}
