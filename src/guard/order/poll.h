/* What the host learns by asking after an event. */
#ifndef BELAY_GUARD_ORDER_POLL_H
#define BELAY_GUARD_ORDER_POLL_H

#include "guard/order/command.h"

void poll_note_status(struct call *call, struct guarded_event *event, cl_event_info name,
                      void *value);

#endif
