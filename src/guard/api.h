/* The calls of api.table, as data and as code.
 *
 * API_DISPATCHED_CALLS(X) and API_EXTENSION_CALLS(X) expand, for each call, to
 *     X(name, result type, `return` or nothing, (parameters), (their names))
 * and guard_NAME(call, next, ...) checks a call and passes it on to `next`. A call is known by
 * API_NAME, and a parameter by PARAM_NAME. */
#ifndef BELAY_GUARD_API_H
#define BELAY_GUARD_API_H

#include <stddef.h>
#include <stdint.h>

#include "program/callbacks.h"

struct call;

#include "guard/api_calls.h"

#define API_NO_SLOT SIZE_MAX

/* As api.table explains them. */
enum api_role {
    ROLE_VALUE,
    ROLE_HANDLE,
    ROLE_OR_NULL,
    ROLE_STRING,
    ROLE_IN,
    ROLE_OUT,
    ROLE_ANSWER,
    ROLE_PAIRS,
    ROLE_RULE,
    ROLE_OPAQUE,
};

struct api_parameter {
    const char *type, *name;
    enum api_parameter_id id;
    enum api_role role;
    /* Of a pointer: its items, and their number or else the parameter that has it. */
    const char *item_type;
    size_t item_bytes, count;
    enum api_parameter_id counted_by;
};

/* The word after "cl" in a call's name. */
enum api_verb { VERB_OTHER, VERB_CREATE, VERB_RELEASE, VERB_GET, VERB_ENQUEUE };

struct api_call {
    const char *name, *result_type;
    enum api_verb verb;
    size_t slot; /* its offset in cl_icd_dispatch, or API_NO_SLOT */
    unsigned parameter_count;
    const struct api_parameter *parameters;
    unsigned char positions[PARAM_COUNT]; /* counted from 1; 0 for a parameter that it lacks */
};

extern const struct api_call api_calls[API_COUNT];
extern const char *const api_parameter_names[PARAM_COUNT];

#endif
