/* Finding an object by an address, for the pointers whose origin the compiler could not follow. */
#ifndef BELAY_CPU_LOOKUP_H
#define BELAY_CPU_LOOKUP_H

#include "cpu/run.h"

/* Where a lane has the first byte of an object. */
static inline uintptr_t lookup_start(const struct worker *worker, uint64_t number, unsigned lane)
{
    const struct launch_object *object = &worker->launch->objects[number];
    uintptr_t start = (uintptr_t)worker->frame.bounds[number].base - object->entry_bytes;
    return object->lane_bytes ? start + worker->frame.private_offset + lane * object->lane_bytes
                              : start;
}

/* The largest object that holds the address, or else one that ends there, or else OBJECT_NONE. */
uint64_t lookup_object(const struct worker *worker, uintptr_t address);
/* The addresses around that one for which the answer, `found`, is the same. */
struct abi_range lookup_range(const struct worker *worker, uint64_t found, uintptr_t address);

/* That answer is a guess: the pointer may have come from an object that touches or overlaps the one
 * `found`, or the kernel may have stored it while it was outside its own. So for an access that
 * `found` does not allow, this gives such an object that does, if there is any. */
uint64_t lookup_again(const struct worker *worker, uint64_t found, const struct abi_site *site,
                      uintptr_t address, unsigned lane);

#endif
