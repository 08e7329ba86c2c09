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

#endif
