/* What works on this device and would not on common GPUs. These are rules of api.table. */
#ifndef BELAY_GUARD_API_PORTABILITY_H
#define BELAY_GUARD_API_PORTABILITY_H

#include "guard/objects/queue.h"

/* A program that has asked for a limit may go up to what it was told. `value` may be NULL. */
void portability_note_answer(cl_uint query, const void *value, size_t capacity);

/* After a launch has been accepted. `local` may be NULL. This may drop the lock. */
void portability_check_launch(struct call *call, struct guarded_kernel *kernel, cl_uint work_dim,
                              const size_t *local);

/* The program has a way to learn whether the event is complete. */
void portability_note_watch(struct guarded_event *event);
void portability_check_timing(const struct guarded_event *event);

#endif
