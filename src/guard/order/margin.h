/* The bytes on either side of a region that is mapped for writing. The program has the driver's own
 * pointer, so an overrun shows as a change in them. They are watched only where nothing else can
 * change them. */
#ifndef BELAY_GUARD_ORDER_MARGIN_H
#define BELAY_GUARD_ORDER_MARGIN_H

#include "guard/order/command.h"

struct margins;

/* After the driver has mapped `box` of `root` at `pointer`, and before the guard has recorded that.
 * NULL if there is nothing to watch. Release the result with free(). */
struct margins *margins_create(const struct call *call, const struct guarded_mem *root,
                               struct box box, char *pointer);

/* Reports a change, before the unmap counts as a use of `root`. Accepts NULL. */
void margins_check(const struct margins *margins, const struct guarded_mem *root,
                   const struct callsite *mapped);

#endif
