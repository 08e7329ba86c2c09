#include "runtime/core/object.h"

#include <pthread.h>
#include <string.h>

#include "runtime/runtime.h"

/* A slot's state: 8 bits of tag, 26 of references, 30 of holds. It is 0 while the slot is free. */
enum { TAG_SHIFT = 56, REFERENCE_SHIFT = 30, MAX_REFERENCES = (1 << 26) - 1 };
#define ONE_REFERENCE (UINT64_C(1) << REFERENCE_SHIFT)
#define COUNTS_MASK ((UINT64_C(1) << TAG_SHIFT) - 1)

enum {
    FIRST_CHUNK_SLOTS = 1024, /* each further chunk is twice as large */
    MAX_CHUNKS = 18,
    QUARANTINE_SLOTS = 16384, /* that must be freed after a slot before it is used again */
    LOCK_COUNT = 32,
};

struct destructor {
    struct destructor *next;
    destructor_callback callback;
    void *user_data;
};

struct free_list {
    struct slot *oldest, *newest;
    size_t count;
};

static struct slot first_chunk[FIRST_CHUNK_SLOTS];

static struct {
    pthread_mutex_t lock;
    struct slot *chunks[MAX_CHUNKS];
    atomic_uint chunk_count;
    size_t used_in_last_chunk;
    /* Events are freed so often that, in a shared list, the slots of other objects would be reused
     * much sooner, and their stale handles go unnoticed. */
    struct free_list free_events, free_others;
    uint64_t serial;
    const cl_icd_dispatch *front;
} slots = {.lock = PTHREAD_MUTEX_INITIALIZER, .chunks = {first_chunk}, .chunk_count = 1};

static struct {
    _Alignas(64) pthread_mutex_t mutex;
} locks[LOCK_COUNT];

static void lock_all(void)
{
    for (size_t i = 0; i < LOCK_COUNT; i++)
        pthread_mutex_lock(&locks[i].mutex);
    pthread_mutex_lock(&slots.lock);
}

static void unlock_all(void)
{
    pthread_mutex_unlock(&slots.lock);
    for (size_t i = 0; i < LOCK_COUNT; i++)
        pthread_mutex_unlock(&locks[i].mutex);
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
    for (size_t i = 0; i < LOCK_COUNT; i++)
        pthread_mutex_init(&locks[i].mutex, NULL);
    pthread_atfork(lock_all, unlock_all, unlock_all);
}

void runtime_set_front(const cl_icd_dispatch *front)
{
    slots.front = front;
}

/* ---- Slots ---- */

static size_t chunk_slots(unsigned index)
{
    return (size_t)FIRST_CHUNK_SLOTS << index;
}

static struct free_list *free_list_for(const struct object_type *type)
{
    return type->tag == TAG_EVENT ? &slots.free_events : &slots.free_others;
}

static struct slot *take_unused_slot(void)
{
    unsigned count = slots.chunk_count;
    if (slots.used_in_last_chunk == chunk_slots(count - 1)) {
        struct slot *chunk =
            count < MAX_CHUNKS ? alloc_array(chunk_slots(count), sizeof *chunk) : NULL;
        if (!chunk)
            return NULL;
        slots.chunks[count++] = chunk;
        slots.chunk_count = count;
        slots.used_in_last_chunk = 0;
    }
    struct slot *slot = &slots.chunks[count - 1][slots.used_in_last_chunk++];
    slot->dispatch = slots.front ? slots.front : runtime_dispatch();
    return slot;
}

static bool give_handle(struct object *object, const struct object_type *type)
{
    struct free_list *list = free_list_for(type);
    pthread_mutex_lock(&slots.lock);
    struct slot *slot = list->oldest;
    if (list->count > QUARANTINE_SLOTS) {
        list->oldest = slot->next_free;
        list->count--;
    } else {
        slot = take_unused_slot();
    }
    object->serial = ++slots.serial;
    pthread_mutex_unlock(&slots.lock);
    if (!slot)
        return false;
    object->type = type;
    object->slot = slot;
    slot->object = object;
    /* The tag comes with object_publish(), so a stale handle never finds a half-built object. */
    atomic_store_explicit(&slot->state, 1, memory_order_relaxed);
    return true;
}

static void free_slot(struct slot *slot, const struct object_type *type)
{
    struct free_list *list = free_list_for(type);
    atomic_store_explicit(&slot->state, 0, memory_order_relaxed);
    slot->object = NULL;
    pthread_mutex_lock(&slots.lock);
    *(list->count++ ? &list->newest->next_free : &list->oldest) = slot;
    list->newest = slot;
    pthread_mutex_unlock(&slots.lock);
}

static struct slot *find_slot(const void *handle)
{
    unsigned count = atomic_load_explicit(&slots.chunk_count, memory_order_acquire);
    for (unsigned i = 0; i < count; i++) {
        uintptr_t offset = (uintptr_t)handle - (uintptr_t)slots.chunks[i];
        if (offset < chunk_slots(i) * sizeof(struct slot) && offset % sizeof(struct slot) == 0)
            return &slots.chunks[i][offset / sizeof(struct slot)];
    }
    return NULL;
}

/* ---- Lifetime ---- */

void *object_create_hidden(const struct object_type *type, size_t size_bytes)
{
    /* Not calloc(), which in glibc takes a lock where malloc() has a cache for each thread. */
    struct object *object = alloc_resize(NULL, size_bytes, 1);
    if (!object)
        return NULL;
    memset(object, 0, size_bytes);
    object->type = type;
    object->slot = &object->own_slot;
    atomic_init(&object->own_slot.state, 1);
    return object;
}

void *object_create(const struct object_type *type, size_t size_bytes)
{
    struct object *object = object_create_hidden(type, size_bytes);
    if (object && give_handle(object, type))
        return object;
    free(object);
    return NULL;
}

void object_init_static(struct object *object, const struct object_type *type)
{
    /* This does not fail: static objects are made before any other, so the first chunk has room. */
    object->is_static = true;
    if (give_handle(object, type))
        object_publish(object_hold(object));
}

static void destroy(struct object *object)
{
    /* Newest first, as the spec orders, and before the object's resources go. */
    while (object->destructors) {
        struct destructor *destructor = object->destructors;
        object->destructors = destructor->next;
        destructor->callback(object->slot, destructor->user_data);
        free(destructor);
    }
    if (object->type->destroy)
        object->type->destroy(object);
    if (object->slot != &object->own_slot)
        free_slot(object->slot, object->type);
    free(object);
}

static void explain_bad_handle(const struct object_type *type, const void *handle, uint64_t state)
{
    if (!handle)
        refuse(type->invalid, "the %s is NULL", type->noun);
    else if (!find_slot(handle))
        refuse(type->invalid, "%p is no %s: it is not a handle of Belay's", handle, type->noun);
    else if (state & COUNTS_MASK)
        refuse(type->invalid, "%p is no %s: it is another type of object", handle, type->noun);
    else
        refuse(type->invalid, "%p is no live %s: it has been released", handle, type->noun);
}

void *object_acquire(const struct object_type *type, const void *handle)
{
    struct slot *slot = find_slot(handle);
    uint64_t state = slot ? atomic_load_explicit(&slot->state, memory_order_relaxed) : 0;
    while (slot && state >> TAG_SHIFT == type->tag && (state & COUNTS_MASK))
        if (atomic_compare_exchange_weak(&slot->state, &state, state + 1))
            return slot->object;
    explain_bad_handle(type, handle, state);
    return NULL;
}

void *object_hold(void *object)
{
    if (object)
        atomic_fetch_add_explicit(&((struct object *)object)->slot->state, 1, memory_order_relaxed);
    return object;
}

void object_drop(void *object)
{
    if (object && (atomic_fetch_sub(&((struct object *)object)->slot->state, 1) & COUNTS_MASK) == 1)
        destroy(object);
}

void object_drop_scoped(void *pointer_address)
{
    void *object = NULL;
    memcpy((void *)&object, pointer_address, sizeof object);
    object_drop(object);
}

void *object_publish(void *object)
{
    struct object *base = object;
    struct slot *slot = base->slot;
    atomic_fetch_add(&slot->state, ((uint64_t)base->type->tag << TAG_SHIFT) + ONE_REFERENCE - 1);
    return slot;
}

void *object_return(void *object, cl_int err)
{
    if (!err)
        return object_publish(object);
    object_drop(object);
    return NULL;
}

/* ---- The application's references ---- */

static cl_uint references_in(uint64_t state)
{
    return (cl_uint)(state >> REFERENCE_SHIFT) & MAX_REFERENCES;
}

cl_int object_retain(struct object *object)
{
    uint64_t state = object->slot->state;
    while (references_in(state) < MAX_REFERENCES)
        if (object->is_static ||
            atomic_compare_exchange_weak(&object->slot->state, &state, state + ONE_REFERENCE))
            return CL_SUCCESS;
    return refuse(CL_OUT_OF_RESOURCES, "the %s has reached the limit of %d references",
                  object->type->noun, MAX_REFERENCES);
}

cl_int object_release(struct object *object)
{
    uint64_t state = object->slot->state;
    while (references_in(state))
        if (object->is_static ||
            atomic_compare_exchange_weak(&object->slot->state, &state, state - ONE_REFERENCE))
            return CL_SUCCESS;
    return refuse(object->type->invalid, "%s %p is released more often than it was retained",
                  object->type->noun, object_handle(object));
}

cl_uint object_reference_count(const void *object)
{
    /* An object that the application has released lives on while Belay holds it, and a live object
     * must not report a count of 0. */
    cl_uint count = references_in(((const struct object *)object)->slot->state);
    return MAX(count, 1);
}

cl_int object_add_destructor(struct object *object, destructor_callback callback, void *user_data)
{
    if (!callback)
        return refuse(CL_INVALID_VALUE, "the callback is NULL");
    struct destructor *destructor = alloc_zeroed(sizeof *destructor);
    if (!destructor)
        return refuse_no_memory();
    object_lock(object);
    *destructor = (struct destructor){object->destructors, callback, user_data};
    object->destructors = destructor;
    object_unlock(object);
    return CL_SUCCESS;
}

void object_lock(const void *object)
{
    pthread_mutex_lock(&locks[((const struct object *)object)->serial % LOCK_COUNT].mutex);
}

void object_unlock(const void *object)
{
    pthread_mutex_unlock(&locks[((const struct object *)object)->serial % LOCK_COUNT].mutex);
}
