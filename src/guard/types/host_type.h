/* Finds what type the application has given to some of its memory. */
#ifndef BELAY_GUARD_TYPES_HOST_TYPE_H
#define BELAY_GUARD_TYPES_HOST_TYPE_H

#include "guard/call.h"
#include "program/layout.h"

/* Neither pointer is ever freed. */
struct host_type {
    const struct layout *layout; /* of one element; NULL if it is not known */
    const char *variable;        /* that holds the memory, or leads to it; may be NULL */
};

/* From the variables of the call's callers. It gives up where they disagree, and looks only now and
 * then at a call that is made very often with one `purpose`. It drops the lock. */
struct host_type host_type_find(uintptr_t address, size_t size_bytes, const void *purpose);

#endif
