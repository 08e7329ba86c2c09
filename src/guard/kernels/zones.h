/* Guard zones, for a kernel that cannot have checks put in it. For one launch each of its buffers
 * is replaced by a copy with spare bytes on both sides, so that a write which lands near the buffer
 * harms nothing and leaves a mark. */
#ifndef BELAY_GUARD_KERNELS_ZONES_H
#define BELAY_GUARD_KERNELS_ZONES_H

#include "guard/kernels/launch.h"

/* The kernel has been enqueued if the launch has a piece afterwards, whatever the status. */
cl_int zones_enqueue(struct vendor_launch *launch, const struct shim_kernel *kernel);

/* As verdict_report(). */
void zones_report(const struct vendor_launch *launch, struct text *why);

#endif
