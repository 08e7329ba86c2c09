/* A way in is a dispatch table whose functions guard each call and pass it on to another table. */
#ifndef BELAY_ENTRY_ROUTE_H
#define BELAY_ENTRY_ROUTE_H

#include "guard/api/guard.h"

/* The including file's own way in. Set `route.driver` before any call can come. */
static struct route route;

#define DEFINE_ENTRY(name, ...)                                                                    \
    GUARD_ENTRY(entry_##name, &route, route.driver->name, name, __VA_ARGS__)
API_DISPATCHED_CALLS(DEFINE_ENTRY)

#define LIST_ENTRY(name, ...) .name = entry_##name,
static const cl_icd_dispatch front = {API_DISPATCHED_CALLS(LIST_ENTRY)};

#endif
