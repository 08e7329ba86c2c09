/* The object that a host pointer points into. */
#ifndef BELAY_GUARD_HOST_REGION_H
#define BELAY_GUARD_HOST_REGION_H

#include "guard/call.h"
#include "guard/intervals.h"

enum region_type {
    REGION_UNKNOWN,
    REGION_HEAP,
    REGION_MAPPING,
    REGION_SVM,
    REGION_STATIC,
    REGION_SEGMENT,
    REGION_VARIABLE,
    REGION_FRAME,
    REGION_STACK,
    REGION_UNMAPPED,
};

struct region {
    enum region_type type;
    uintptr_t start, end;
    uintptr_t slot_end;            /* how far a temporary in a variable's place may reach, or 0 */
    uintptr_t possible_end;        /* how far it may reach if `end` is not certain, or 0 */
    bool may_have_grown;           /* up to there, by a call that the hooks did not see */
    bool may_be_joined;            /* to what follows it, which is then no fault */
    bool is_belays_own;            /* a heap block that the program was never given */
    const char *name;              /* of a variable, or of a frame's function; may be NULL */
    bool is_readable, is_writable; /* known without asking the kernel */
    bool is_gone;                  /* freed, or its function has returned */
    void *allocated_from;
    const struct callsite *created, *released;
};

/* Each is false if `address` is not of its sort. Without `is_thorough` the answer may come from a
 * cache or a stale record: enough to pass a range, but never to refuse one. */
bool region_find_on_stack(const struct call *call, uintptr_t address, bool is_thorough,
                          struct region *region);
bool region_find_static(uintptr_t address, bool is_thorough, struct region *region);
bool region_find_allocated(uintptr_t address, bool is_thorough, struct region *region);
bool region_find_svm(uintptr_t address, struct region *region);

/* The mapped regions of memory objects that are not the program's own memory. */
extern struct intervals region_drivers_memory;
bool region_is_drivers_memory(uintptr_t address);

/* Once, before any of these. Needs no lock. */
void region_prepare(void);
/* In a program built with AddressSanitizer, the first byte of the range that is off limits; or 0.
 */
uintptr_t region_find_poison(uintptr_t start, size_t size_bytes);

/* Whether `address` is on this thread's stack. Needs no lock. */
bool region_is_on_own_stack(uintptr_t address);

#endif
