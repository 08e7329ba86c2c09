/* The guard's records of the driver's objects, kept beside the driver's own handles. */
#ifndef BELAY_GUARD_OBJECTS_OBJECT_H
#define BELAY_GUARD_OBJECTS_OBJECT_H

#include "base/map.h"
#include "guard/call.h"

enum object_type {
    OBJECT_PLATFORM,
    OBJECT_DEVICE,
    OBJECT_CONTEXT,
    OBJECT_QUEUE,
    OBJECT_MEM,
    OBJECT_SAMPLER,
    OBJECT_PROGRAM,
    OBJECT_KERNEL,
    OBJECT_EVENT,
};

struct object {
    void *handle;
    enum object_type type;
    unsigned holds;      /* on this record, by the guard */
    unsigned references; /* on the object, by the application */
    unsigned keepers;    /* other objects and callbacks, which keep it alive in the driver */
    bool is_dead;        /* it has neither references nor keepers */
    bool is_lent;        /* a query or a callback has handed it out, with no reference */
    bool is_adopted;     /* the guard did not see it created, and does not count references */
    bool is_tidied;      /* of a context: it, or one of its queues, has been released */
    struct object *parent, *context;
    const struct callsite *created, *released;
};

/* "command queue" and so on. */
const char *object_noun(enum object_type type);

/* Every record, by handle; some are dead. */
const struct map *object_records(void);
struct object *object_find(const void *handle);

static inline struct object *object_hold(struct object *object)
{
    object->holds++;
    return object;
}

void object_drop(struct object *object); /* accepts NULL */

/* Records what `call` has just made, and holds the record for the caller. NULL for no handle. */
struct object *object_create(struct call *call, enum object_type type, void *handle);
/* Notes that the driver has handed out a handle that it keeps alive itself. */
void object_lend(enum object_type type, void *handle);

void object_keep(struct object *object);
void object_unkeep(struct object *object);
void object_retain(struct object *object);
void object_release(struct call *call, struct object *object);

/* The record of a usable handle. Otherwise NULL, with the call refused and the fault reported. */
struct object *object_check(struct call *call, const char *name, enum object_type type,
                            void *handle);
void object_check_parameter(struct call *call, unsigned index, enum object_type type);
void object_check_list(struct call *call, const char *name, enum object_type type, size_t count,
                       const void *handles);
void object_check_platform_property(struct call *call, const cl_context_properties *properties);

#endif
