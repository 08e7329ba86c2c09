/* Functions that the application gets by name. */
#ifndef BELAY_GUARD_API_EXTENSION_H
#define BELAY_GUARD_API_EXTENSION_H

#include "guard/call.h"

/* Replaces the driver's function with a guarded one, if it is in the table. One that is not is
 * left alone, and turns off the checks that it could mislead. */
void extension_wrap(struct call *call, const char *name, void **function);

/* The same outside any call. False, and nothing is noted, if there is no wrapper for it. */
bool extension_try_wrapping(const struct route *route, const char *name, void **function);

#endif
