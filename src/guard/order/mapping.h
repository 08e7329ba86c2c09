/* Regions of memory objects that the host has mapped. */
#ifndef BELAY_GUARD_ORDER_MAPPING_H
#define BELAY_GUARD_ORDER_MAPPING_H

#include "guard/order/access.h"

/* Around a map call. `box` is in `mem`. */
void mapping_prepare(struct call *call, struct guarded_mem *mem, struct box box,
                     cl_map_flags flags);
void mapping_open(struct call *call, struct guarded_mem *mem, struct box box, cl_map_flags flags,
                  size_t host_bytes, void *pointer);

/* Around an unmap call. */
void mapping_prepare_close(struct call *call, struct guarded_mem *mem, const void *pointer);
void mapping_close(struct guarded_mem *mem, const void *pointer);

/* Forgets its mappings, and lets go of the host memory behind it. */
void mapping_note_death(struct record *object);

/* Reports an access to memory that the host has mapped. */
void mapping_check_use(const struct access *access);

/* ---- margin.c ---- */

struct margins;

/* Whether a map shows that all of `root` lies at `start`. A vendor's driver may have copied just
 * the region, to a place with other data around it. */
bool margins_is_whole_buffer_at(const struct call *call, const struct guarded_mem *root,
                                uintptr_t start);

/* After the driver has mapped `box` of `root` at `pointer`, and before the guard has recorded that.
 * NULL if there is nothing to watch. Release the result with free(). */
struct margins *margins_create(const struct call *call, const struct guarded_mem *root,
                               struct box box, char *pointer);

/* Reports a change, before the unmap counts as a use of `root`. Accepts NULL. */
void margins_check(const struct margins *margins, const struct guarded_mem *root,
                   const struct callsite *mapped);

#endif
