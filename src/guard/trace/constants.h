/* The names of OpenCL's constants. */
#ifndef BELAY_GUARD_TRACE_CONSTANTS_H
#define BELAY_GUARD_TRACE_CONSTANTS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"

struct constant {
    uint64_t value;
    const char *name;
};

struct constant_group {
    const char *type;
    bool is_bitfield;
    const struct constant *constants;
};

/* Generated. This and each group end with a zeroed entry. */
extern const struct constant_group constant_groups[];

/* The type of an event's status, which has no name in C. */
#define CONSTANTS_OF_STATUS "command execution status"

/* Appends `value` by name or as flags. False, with nothing appended, if `type` has no constants. */
bool constant_put(struct text *out, const char *type, uint64_t value);

/* The type of what a query answers, or of a property's value. NULL if it is plain data. */
const char *constant_value_type(uint64_t key);

/* Appends the name of CL_SUCCESS or an error code. */
void constant_put_status(struct text *out, int32_t status);

#endif
