/* Runs event callbacks, in order, on a thread of their own. A callback may then take a lock that
 * the application holds while it waits for the event, or be slow, and no command is held up. */
#ifndef BELAY_RUNTIME_QUEUE_NOTIFIER_H
#define BELAY_RUNTIME_QUEUE_NOTIFIER_H

#include "base/list.h"
#include "program/callbacks.h"
#include "runtime/core/object.h"

/* One call to be made. The notifier drops `event` and frees the notice afterwards. */
struct notice {
    struct link link;
    struct object *event;
    cl_int status;
    event_callback callback;
    void *user_data;
};

/* Both need the pool's lock. The first is false if the system allows no more threads. */
bool notifier_start(void);
void notifier_post(struct notice *notice);

/* Gives the calls posted so far a little time to return. The spec does not promise that they have
 * when a wait ends, but on most drivers they have, and programs rely on it. Hold no lock. */
void notifier_settle(void);

#endif
