/* Blocking calls that wait for a user event. */
#ifndef BELAY_GUARD_ORDER_DEADLOCK_H
#define BELAY_GUARD_ORDER_DEADLOCK_H

#include "guard/order/command.h"

/* Holds the call back from the driver, where it could not be interrupted, until no unset user
 * event is in its way. Refuses it if nothing can set that event any more. */
void deadlock_wait(struct call *call);

#endif
