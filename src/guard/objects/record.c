#include "guard/objects/record.h"

#include <string.h>

#include "base/alloc.h"
#include "guard/draft.h"
#include "guard/objects/listener.h"
#include "guard/objects/queue.h"
#include "guard/probe.h"

enum { REMEMBERED_DEATHS = 2048, MOST_DRIVERS = 16 };

static const struct {
    const char *noun;
    cl_int error;
    size_t record_bytes;
} types[] = {
    [OBJECT_PLATFORM] = {"platform", CL_INVALID_PLATFORM, sizeof(struct record)},
    [OBJECT_DEVICE] = {"device", CL_INVALID_DEVICE, sizeof(struct record)},
    [OBJECT_CONTEXT] = {"context", CL_INVALID_CONTEXT, sizeof(struct record)},
    [OBJECT_QUEUE] = {"command queue", CL_INVALID_COMMAND_QUEUE, sizeof(struct guarded_queue)},
    [OBJECT_MEM] = {"memory object", CL_INVALID_MEM_OBJECT, sizeof(struct guarded_mem)},
    [OBJECT_SAMPLER] = {"sampler", CL_INVALID_SAMPLER, sizeof(struct record)},
    [OBJECT_PROGRAM] = {"program", CL_INVALID_PROGRAM, sizeof(struct guarded_program)},
    [OBJECT_KERNEL] = {"kernel", CL_INVALID_KERNEL, sizeof(struct guarded_kernel)},
    [OBJECT_EVENT] = {"event", CL_INVALID_EVENT, sizeof(struct guarded_event)},
};

static struct map records;
static struct record *graveyard[REMEMBERED_DEATHS];
static size_t death_count;
static struct map dispatch_tables; /* the first words of the handles seen so far */

const char *record_noun(enum object_type type)
{
    return types[type].noun;
}

const struct map *record_map(void)
{
    return &records;
}

struct record *record_find(const void *handle)
{
    return handle ? map_get(&records, handle) : NULL;
}

void record_drop(struct record *object)
{
    while (object && !--object->holds) {
        struct record *parent = object->parent;
        if (object->type == OBJECT_KERNEL)
            kernel_free_record((struct guarded_kernel *)object);
        if (object->type == OBJECT_PROGRAM)
            ARRAY_FREE(&((struct guarded_program *)object)->constants);
        if (object->type == OBJECT_MEM)
            mem_free_record((struct guarded_mem *)object);
        if (object->type == OBJECT_EVENT)
            upcalls.drop_command(((struct guarded_event *)object)->command);
        resource_drop_later(object->resource);
        listener_forget_all(object);
        free(object);
        object = parent;
    }
}

static struct record *add_record(enum object_type type, void *handle, struct record *parent)
{
    /* Not calloc(), which passes the allocator's per-thread cache by. */
    struct record *object = alloc_resize(NULL, 1, types[type].record_bytes);
    struct record *replaced = record_find(handle);
    if (!object || !map_put(&records, handle, object)) {
        free(object);
        record_drop(map_remove(&records, handle));
        guard.may_miss_objects = guard.may_miss_order = true;
        return NULL;
    }
    explicit_bzero(object, types[type].record_bytes);
    *object = (struct record){.handle = handle, .type = type, .holds = 1};
    object->parent = record_hold(parent);
    object->context = type == OBJECT_CONTEXT ? object : parent ? parent->context : NULL;
    if (type == OBJECT_QUEUE) {
        list_init(&((struct guarded_queue *)object)->commands);
        list_init(&((struct guarded_queue *)object)->gated);
    } else if (type == OBJECT_MEM) {
        ((struct guarded_mem *)object)->root = (struct guarded_mem *)object;
        list_init(&((struct guarded_mem *)object)->uses);
    }
    if (type <= OBJECT_CONTEXT && dispatch_tables.count < MOST_DRIVERS)
        map_put(&dispatch_tables, *(void **)handle, &dispatch_tables);
    record_drop(replaced);
    return object;
}

/* The spec promises that these outlive their references for as long as their children live. */
static bool keeps_parent(const struct record *object)
{
    return object->parent && object->type != OBJECT_EVENT;
}

static void die_if_unused(struct record *object);

/* A program that clLinkProgram's callback was given before the call returned. Left adopted it would
 * never die, and its build would keep its context alive. */
static void take_over(struct record *program, struct record *context)
{
    program->is_adopted = false;
    program->references++;
    program->references -= MIN(program->references, program->adopted_releases);
    program->created = callsite_current();
    if (context) {
        program->parent = program->context = record_hold(context);
        record_keep(context);
    }
    die_if_unused(program);
}

struct record *record_create(struct call *call, enum object_type type, void *handle)
{
    if (!handle)
        return NULL;
    struct record *parent = call->objects[0], *object = record_find(handle);
    /* A default device queue is created once, a driver may share equal samplers or sub-devices,
     * and clLinkProgram's callback may come first. */
    bool may_be_shared = type == OBJECT_QUEUE || type == OBJECT_SAMPLER || type == OBJECT_DEVICE;
    if (object && may_be_shared && object->type == type && object->references) {
        object->references++;
        return record_hold(object);
    }
    if (object && call_is(call, API_clLinkProgram) && object->type == type && object->is_lent &&
        object->is_adopted) {
        take_over(record_hold(object), parent);
        return object;
    }
    if (parent && parent->type == OBJECT_KERNEL)
        parent = parent->parent;
    if (!(object = add_record(type, handle, parent)))
        return NULL;
    object->references = 1;
    object->created = callsite_current();
    if (parent && keeps_parent(object))
        record_keep(parent);
    return record_hold(object);
}

static struct record *adopt(enum object_type type, void *handle)
{
    struct record *object = add_record(type, handle, NULL);
    if (object)
        object->is_adopted = true;
    return object;
}

void record_lend(enum object_type type, void *handle)
{
    struct record *object = record_find(handle);
    if (handle && (!object || object->type != type))
        object = adopt(type, handle);
    if (object)
        object->is_lent = true;
}

void record_lend_linked(cl_program handle)
{
    const struct record *earlier = record_find(handle);
    if (earlier && earlier->is_dead)
        adopt(OBJECT_PROGRAM, handle);
    record_lend(OBJECT_PROGRAM, handle);
}

/* A dead record stays for a while, to say where a stale handle was released. */
static void bury(struct record *object)
{
    struct record **grave = &graveyard[death_count++ % REMEMBERED_DEATHS], *oldest = *grave;
    *grave = record_hold(object);
    if (oldest && oldest->is_dead && record_find(oldest->handle) == oldest) {
        map_remove(&records, oldest->handle);
        oldest->holds--;
    }
    record_drop(oldest);
}

static void note_event_death(struct record *event)
{
    struct guarded_command *command = ((struct guarded_event *)event)->command;
    if (command && command->is_user_event && command->is_gated) {
        command->is_abandoned = true;
        guard_wake();
    }
}

static void die_if_unused(struct record *object)
{
    while (!object->references && !object->keepers && !object->is_adopted && !object->is_dead) {
        object->is_dead = true;
        object->is_lent = false;
        if (object->type == OBJECT_MEM)
            upcalls.note_mem_death(object);
        if (object->type == OBJECT_EVENT)
            note_event_death(object);
        resource_drop_later(object->resource);
        object->resource = NULL;
        bury(object);
        if (!keeps_parent(object))
            return;
        object = object->parent;
        object->keepers--;
    }
}

static void revive(struct record *object)
{
    while (object->is_dead) {
        object->is_dead = false;
        if (!keeps_parent(object))
            return;
        object = object->parent;
        object->keepers++;
    }
}

void record_keep(struct record *object)
{
    object->keepers++;
    revive(object);
}

void record_unkeep(struct record *object)
{
    object->keepers--;
    die_if_unused(object);
}

void record_retain(struct record *object)
{
    object->references++;
    revive(object);
}

static void relate_life(struct draft *draft, const struct record *object)
{
    draft_relate(draft, object->references ? NULL : object->released, "released");
    draft_relate(draft, object->created, "created");
}

static struct draft *refuse_handle(struct call *call, const char *name, enum object_type type,
                                   const char *complaint)
{
    if (!guard_is_checking(KIND_INVALID_HANDLE)) {
        call->is_untracked = true;
        return NULL;
    }
    call_refuse(call, strcmp(name, api_parameter_names[PARAM_event_wait_list])
                          ? types[type].error
                          : CL_INVALID_EVENT_WAIT_LIST);
    return draft_open(KIND_INVALID_HANDLE, SEVERITY_ERROR, callsite_current(),
                      "the %s given to %s as '%s' %s", types[type].noun, call->api->name, name,
                      complaint);
}

static void refuse_released(struct call *call, const char *name, const struct record *object)
{
    struct draft *draft = refuse_handle(call, name, object->type, "has been released");
    draft_hint(draft, call->api->verb == VERB_RELEASE
                          ? "each copy of a handle that is released needs a retain of its own"
                          : "release it after its last use, or retain it for each owner");
    relate_life(draft, object);
}

void record_release(struct call *call, struct record *object)
{
    if (object->is_adopted) {
        object->adopted_releases++;
        return;
    }
    if (!object->references) {
        refuse_released(call, call->api->parameters[0].name, object);
        return;
    }
    if (--object->references)
        return;
    object->released = callsite_current();
    if (object->context && (object->type == OBJECT_CONTEXT || object->type == OBJECT_QUEUE))
        object->context->is_tidied = true;
    /* Or the next object might take its address, and make a stale handle look alive. */
    if (call->route->is_vendor && guard.is_heap_tracked)
        guard.hooks->quarantine_block((uintptr_t)object->handle);
    die_if_unused(object);
}

/* Whether a handle that the records do not vouch for may still be good. It reads through the
 * handle, which may point at anyone's memory. */
__attribute__((no_sanitize("address", "thread"))) static bool
may_be_unseen(const struct record *record, enum object_type type, const void *handle)
{
    if (!(guard.may_miss_objects || (type <= OBJECT_DEVICE && !record)) ||
        (record && !record->is_dead && !record->is_adopted) || (uintptr_t)handle % sizeof(void *) ||
        !probe_accessible_bytes((uintptr_t)handle, 1, false))
        return false;
    struct host_block block;
    if (guard.is_heap_tracked && guard.hooks->find_block((uintptr_t)handle, false, &block) &&
        block.is_freed && guard.hooks->confirm_freed(&block, (uintptr_t)handle))
        return false;
    /* A driver may have a table for each type of object, or none. */
    const void *table = *(void *const *)handle;
    return guard.may_miss_objects || (table && map_get(&dispatch_tables, table));
}

static void refuse_unusable(struct call *call, const char *name, enum object_type type,
                            const void *handle)
{
    const struct record *object = record_find(handle);
    if (!handle) {
        draft_hint(refuse_handle(call, name, type, "is NULL"),
                   "check the error code of the call that was to create it");
    } else if (!object) {
        draft_add(refuse_handle(call, name, type, "is not a valid handle"),
                  "%p is no %s that was ever created, or was released long ago", handle,
                  types[type].noun);
    } else if (object->type != type) {
        struct draft *draft = refuse_handle(call, name, type, "is of another type");
        draft_add(draft, "%p is the handle of a%s %s", handle,
                  object->type == OBJECT_EVENT ? "n" : "", types[object->type].noun);
        relate_life(draft, object);
    } else {
        refuse_released(call, name, object);
    }
}

static void warn_of_kept_object(const struct call *call, const char *name,
                                const struct record *object)
{
    struct draft *draft = draft_open(KIND_INVALID_HANDLE, SEVERITY_WARNING, callsite_current(),
                                     "the %s given to %s as '%s' has been released",
                                     types[object->type].noun, call->api->name, name);
    draft_add(draft, "it exists only for as long as other objects or callbacks need it");
    relate_life(draft, object);
}

static bool check_context(struct call *call, const char *name, const struct record *object)
{
    if (!call->context)
        call->context = object->context;
    if (!object->context || object->context == call->context ||
        !guard_is_checking(KIND_INVALID_HANDLE))
        return true;
    struct draft *draft = refuse_handle(call, name, object->type, "belongs to another context");
    if (!call_is(call, API_clSetKernelArg))
        call->status = CL_INVALID_CONTEXT;
    draft_relate(draft, object->created, "created");
    draft_relate(draft, object->context->created, "its context created");
    draft_relate(draft, call->context->created, "the call's context created");
    return false;
}

struct record *record_check(struct call *call, const char *name, enum object_type type,
                            void *handle)
{
    struct record *object = record_find(handle);
    if (!object || object->type != type || (object->is_dead && !object->is_lent)) {
        if (!handle || !may_be_unseen(object, type, handle)) {
            refuse_unusable(call, name, type, handle);
            return NULL;
        }
        if (!(object = adopt(type, handle))) {
            call->is_untracked = true;
            return NULL;
        }
    }
    if (!object->references && !object->is_lent && !object->is_adopted &&
        call->api->verb != VERB_RELEASE)
        warn_of_kept_object(call, name, object);
    return check_context(call, name, object) ? object : NULL;
}

void record_check_parameter(struct call *call, unsigned index, enum object_type type)
{
    const char *name = call->api->parameters[index].name;
    call->objects[index] = record_hold(record_check(call, name, type, (void *)call->values[index]));
}

void record_check_list(struct call *call, const char *name, enum object_type type, size_t count,
                       const void *handles)
{
    for (size_t i = 0; handles && i < count && call_is_on_track(call); i++)
        record_check(call, name, type, ((void *const *)handles)[i]);
}

void record_check_platform_property(struct call *call, const cl_context_properties *properties)
{
    for (; properties && properties[0] && call_is_on_track(call); properties += 2)
        if (properties[0] == CL_CONTEXT_PLATFORM && properties[1])
            record_check(call, "properties", OBJECT_PLATFORM, (void *)properties[1]);
}
