/* Regions of memory objects that the host has mapped. */
#ifndef BELAY_GUARD_ORDER_MAPPING_H
#define BELAY_GUARD_ORDER_MAPPING_H

#include "guard/order/access.h"

/* Around a map call. `box` is in `mem`. With the costly host checks on, a region that is mapped
 * for writing is waited for, and `pointer` is changed to a copy that lies between guard zones. */
void mapping_prepare(struct call *call, struct mem *mem, struct box box, cl_map_flags flags,
                     cl_bool *is_blocking);
void mapping_open(struct call *call, struct mem *mem, struct box box, cl_map_flags flags,
                  size_t host_bytes, void **pointer);

/* Around an unmap call. `pointer` is changed back to the driver's own. */
void mapping_prepare_close(struct call *call, struct mem *mem, void **pointer);
void mapping_close(struct call *call, struct mem *mem);

void mapping_forget_all(struct mem *mem);

/* Reports an access to memory that the host has mapped. */
void mapping_check_use(const struct access *access);

#endif
