/* Property lists: pairs of a name and a value, ended by a zero. */
#ifndef BELAY_RUNTIME_CORE_PROPERTIES_H
#define BELAY_RUNTIME_CORE_PROPERTIES_H

#include "runtime/core/object.h"

enum { MAX_PROPERTIES = 4 };

/* A list as it was given, for the queries that repeat it. It has no words if it was NULL. */
struct property_list {
    cl_properties words[2 * MAX_PROPERTIES + 1];
    size_t word_count;
};

struct property_names {
    cl_int invalid; /* the error for a name that is unknown or repeated */
    cl_properties names[MAX_PROPERTIES];
};

/* Checks and copies a list of cl_properties or of cl_context_properties, which may be NULL. */
cl_int properties_read(const void *list, const struct property_names *known,
                       struct property_list *out);
cl_properties properties_get(const struct property_list *list, cl_properties name,
                             cl_properties fallback);

#endif
