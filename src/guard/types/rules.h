/* The type-mismatch check, as rules of api.table. Each may drop the lock. */
#ifndef BELAY_GUARD_TYPES_RULES_H
#define BELAY_GUARD_TYPES_RULES_H

#include "guard/objects/kernel.h"
#include "guard/objects/mem.h"

void types_check_value(struct call *call, const struct guarded_kernel *kernel, unsigned index,
                       size_t size_bytes, const void *value);
void types_check_svm(struct call *call, const struct guarded_kernel *kernel, unsigned index,
                     const void *pointer);
void types_check_launch(struct call *call, const struct guarded_kernel *kernel);

/* `box` of `mem` gets new contents: from `host_box` of `pointer` unless that is NULL, or from the
 * device. */
void types_note_write(struct guarded_mem *mem, struct box box, const void *pointer,
                      struct box host_box);
void types_note_copy(struct guarded_mem *mem, struct box box);
void types_check_read(struct guarded_mem *mem, struct box box, const void *pointer,
                      struct box host_box);

/* The program has a variable for a mapping's address only once the call has returned. So a mapping
 * counts as a transfer when it ends. */
void types_note_map(struct guarded_mem *mem, struct box box, cl_map_flags flags,
                    const void *pointer);
void types_check_unmap(struct guarded_mem *mem, const void *pointer);

#endif
