/* Checks on kernels' arguments, as they are set and at a launch. Each may drop the lock. */
#ifndef BELAY_GUARD_API_ARGUMENTS_H
#define BELAY_GUARD_API_ARGUMENTS_H

#include "guard/objects/kernel.h"

void arguments_check(struct call *call, struct guarded_kernel *kernel, unsigned index,
                     size_t size_bytes, const void *value);
void arguments_note_launch(struct call *call, struct guarded_kernel *kernel);

/* Writes "argument 2, 'out'," or as much of that as is known. */
enum { LONGEST_ARG_NAME = 96 };
void arguments_name(struct call *call, const struct guarded_kernel *kernel, unsigned index,
                    char *out, size_t capacity);

#endif
