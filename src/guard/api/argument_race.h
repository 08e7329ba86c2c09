/* Finds threads that each set a kernel's arguments for a launch of their own, and overtake one
 * another. These are rules of api.table. */
#ifndef BELAY_GUARD_API_ARGUMENT_RACE_H
#define BELAY_GUARD_API_ARGUMENT_RACE_H

#include "guard/objects/kernel.h"

/* `value` is NULL for local memory, and for a null buffer. */
void argument_race_note_set(struct call *call, struct guarded_kernel *kernel, unsigned index,
                            size_t size_bytes, const void *value);
/* It may drop the lock. */
void argument_race_note_launch(struct call *call, struct guarded_kernel *kernel);

#endif
