/* Reference-counted objects, and the handles by which the application knows them.
 *
 * A handle is the address of a slot, not of the object. Loaders read a handle's first word before a
 * driver sees it, so slots stay mapped for ever with that word intact, and wait long for reuse. A
 * handle is good while anything holds its object: queries give out handles, such as a kernel's
 * program, that the application has already released. */
#ifndef BELAY_RUNTIME_CORE_OBJECT_H
#define BELAY_RUNTIME_CORE_OBJECT_H

#include <CL/cl_icd.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "base/alloc.h"
#include "base/macros.h"
#include "base/ulimit.h"
#include "report/refusal.h"

struct object;

struct object_type {
    uint8_t tag;      /* unique and not 0 among the types that have handles */
    const char *noun; /* "memory object" */
    cl_int invalid;   /* the error for a bad handle */
    /* Frees what the object owns, but not the object. It must accept a half-built one. */
    void (*destroy)(struct object *object);
};

enum object_tag {
    TAG_PLATFORM = 1,
    TAG_DEVICE,
    TAG_CONTEXT,
    TAG_QUEUE,
    TAG_MEM,
    TAG_SAMPLER,
    TAG_PROGRAM,
    TAG_KERNEL,
    TAG_EVENT,
};

struct slot {
    const cl_icd_dispatch *dispatch;
    _Atomic uint64_t state; /* the tag, the application's references and Belay's own holds */
    struct object *object;
    struct slot *next_free;
};

/* A callback for the object's end. All of the API's have this shape. */
typedef void(CL_CALLBACK *destructor_callback)(void *handle, void *user_data);

/* The first member of every object. */
struct object {
    const struct object_type *type;
    struct slot *slot;
    uint64_t serial; /* tells it from the other objects that have had its handle */
    bool is_static;  /* the application's references to it are not counted */
    struct destructor *destructors;
    struct slot own_slot; /* counts the holds of an object that has no handle */
};

/* Functions take `void *` for a pointer to any struct that starts with a struct object. */

/* A zeroed object that the caller holds once. NULL when memory runs out. */
void *object_create(const struct object_type *type, size_t size_bytes);
/* The same for an object that the application never sees. */
void *object_create_hidden(const struct object_type *type, size_t size_bytes);
/* Gives a handle to a zeroed object that is never destroyed. */
void object_init_static(struct object *object, const struct object_type *type);

/* The object behind `handle`, which the caller must drop. If it is stale, foreign or of another
 * type, gives NULL and has refused the call with `type->invalid`. */
void *object_acquire(const struct object_type *type, const void *handle);
void *object_hold(void *object); /* returns it; accepts NULL */
void object_drop(void *object);  /* accepts NULL; never call it under a lock */

/* Declares a pointer whose object is dropped when the block ends. */
#define SCOPED __attribute__((cleanup(object_drop_scoped)))
void object_drop_scoped(void *pointer_address);

static inline void *object_handle(const void *object)
{
    return object ? ((const struct object *)object)->slot : NULL;
}

/* Turns one of the caller's holds into a reference of the application's. Returns the handle. */
void *object_publish(void *object);
/* Ends a clCreate call: publishes the object on success, and otherwise drops it and gives NULL. */
void *object_return(void *object, cl_int err);

/* The clRetain, clRelease and clSet...DestructorCallback calls. */
cl_int object_retain(struct object *object);
cl_int object_release(struct object *object);
cl_int object_add_destructor(struct object *object, destructor_callback callback, void *user_data);
cl_uint object_reference_count(const void *object);

/* Guards the members that change after creation. Objects share these locks: hold one at a time. */
void object_lock(const void *object);
void object_unlock(const void *object);

static inline cl_int refuse_no_memory(void)
{
    return refuse(CL_OUT_OF_HOST_MEMORY, "the process is out of memory%s", ulimit_clause().text);
}

static inline cl_int refuse_absent(cl_int code, const char *feature)
{
    return refuse(code, "Belay does not offer %s", feature);
}

#endif
