/* The guard's records of the driver's objects, kept beside the driver's own handles. */
#ifndef BELAY_GUARD_OBJECTS_RECORD_H
#define BELAY_GUARD_OBJECTS_RECORD_H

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

struct record {
    void *handle;
    enum object_type type;
    unsigned holds;            /* on this record, by the guard */
    unsigned references;       /* on the object, by the application */
    unsigned keepers;          /* other objects and callbacks, which keep it alive in the driver */
    unsigned adopted_releases; /* not taken off `references`, because it was adopted */
    bool is_dead;              /* it has neither references nor keepers */
    bool is_lent;              /* a query or a callback has handed it out, with no reference */
    bool is_adopted;           /* the guard did not see it created, and does not count references */
    bool is_tidied;            /* of a context: it, or one of its queues, has been released */
    uint64_t trace_number;     /* 0 until a trace mentions it */
    struct record *parent, *context;
    struct subscription *subscriptions; /* of a context or a program: see listener.h */
    /* Held until it dies: a context's pool, a program's first build or an event's launch, which are
     * all in vendor/. */
    struct resource *resource;
    const struct callsite *created, *released;
};

/* "command queue" and so on. */
const char *record_noun(enum object_type type);

/* Every record, by handle; some are dead. */
const struct map *record_map(void);
struct record *record_find(const void *handle);

/* Returns the record, which may be NULL. */
static inline void *record_hold(struct record *object)
{
    if (object)
        object->holds++;
    return object;
}

void record_drop(struct record *object); /* accepts NULL */

/* Records what `call` has just made, and holds the record for the caller. NULL for no handle. */
struct record *record_create(struct call *call, enum object_type type, void *handle);
/* Notes that the driver has handed out a handle that it keeps alive itself. */
void record_lend(enum object_type type, void *handle);
/* The same for a link's callback. Its program may be new, at the address of one that has died. */
void record_lend_linked(cl_program handle);

void record_keep(struct record *object);
void record_unkeep(struct record *object);
void record_retain(struct record *object);
void record_release(struct call *call, struct record *object);

/* The record of a usable handle. Otherwise NULL, with the call refused and the fault reported. */
struct record *record_check(struct call *call, const char *name, enum object_type type,
                            void *handle);
void record_check_parameter(struct call *call, unsigned index, enum object_type type);
void record_check_list(struct call *call, const char *name, enum object_type type, size_t count,
                       const void *handles);
void record_check_platform_property(struct call *call, const cl_context_properties *properties);

#endif
