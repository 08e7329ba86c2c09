/* Callbacks that a driver may call any number of times: a context's for errors, and a build's.
 *
 * Nothing says which call is the last. So the driver gets a ticket, which is a number and never
 * dangles, and a listener is kept for as long as the record of its context or program. */
#ifndef BELAY_GUARD_OBJECTS_LISTENER_H
#define BELAY_GUARD_OBJECTS_LISTENER_H

#include "guard/objects/record.h"

typedef void (*any_function)(void);

struct listener {
    any_function function;
    void *data;
};

/* For a call that creates a context, or builds, compiles or links. If memory runs out it refuses
 * the call and gives false. */
bool listener_open(struct call *call, struct listener listener, void **ticket);
/* At the end of that call. */
void listener_close(struct call *call);

/* What to call, now that the driver has called back. Its function is NULL if it is long gone. */
struct listener listener_take_call(void *ticket);

struct listener listener_of_context(const struct record *context);
void listener_forget_all(struct record *owner);

/* Whether some build has yet to call back. */
bool listener_awaits_build(void);

#endif
