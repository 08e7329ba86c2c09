/* The one model of what code costs, from the figures of the unit's target. Times are in cycles. */
#ifndef BELAY_COMPILER_TARGET_COST_H
#define BELAY_COMPILER_TARGET_COST_H

#include "compiler/ir/ops.h"
#include "compiler/target/target.h"

/* Until the result of any instruction is ready. */
unsigned cost_latency(const struct unit *unit, LLVMValueRef inst);

/* How the lanes of an access lie in memory. */
enum spacing {
    SPACING_ROW,    /* so close that they move as one vector */
    SPACING_PACKED, /* apart, but each shares its move or its cache line with other accesses */
    SPACING_APART,
};

/* For one work-item: on its own, or as its share of a register of lanes. */
double cost_scalar(const struct unit *unit, LLVMValueRef arithmetic);
double cost_in_lanes(const struct unit *unit, LLVMValueRef arithmetic);
double cost_scalar_access(const struct unit *unit, const struct access *access);
double cost_access_in_lanes(const struct unit *unit, const struct access *access,
                            enum spacing spacing);

/* How many instructions an access takes, for one register of lanes. */
unsigned cost_access_size(const struct unit *unit, const struct access *access,
                          enum spacing spacing);
/* How many arithmetic instructions it is worth to take one component of one of OpenCL's vectors
 * into lanes, or back. */
double cost_transposing(const struct unit *unit, const struct access *access, bool is_scattered);

#endif
