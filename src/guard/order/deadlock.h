/* Blocking calls that wait for a user event. */
#ifndef BELAY_GUARD_ORDER_DEADLOCK_H
#define BELAY_GUARD_ORDER_DEADLOCK_H

#include "guard/order/command.h"

/* Holds the call back from the driver, where it could not be interrupted, until no unset user
 * event is in its way. Refuses it if nothing can set that event any more. */
void deadlock_wait(struct call *call);

/* Before any call goes down. Without the guard, a wait that began earlier would be in the driver by
 * now, so one that `call` could affect is sent there first. This may drop the lock. */
void deadlock_keep_order(const struct call *call);

void deadlock_forget(void); /* in the child of a fork */

#endif
