/* The one model of what code costs, from the figures of the unit's target. Times are in cycles. */
#ifndef BELAY_COMPILER_TARGET_COST_H
#define BELAY_COMPILER_TARGET_COST_H

#include "compiler/ir/ops.h"
#include "compiler/target/target.h"

/* Until the result of any instruction is ready. */
unsigned cost_latency(const struct unit *unit, LLVMValueRef inst);

enum { ROW_STRIDE_BYTES = 16 }; /* lanes no further apart move as one vector */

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
/* What is added to that if the lanes may have different objects. */
double cost_choosing_in_lanes(const struct unit *unit, const struct access *access,
                              enum spacing spacing);

/* How many instructions an access takes, for one register of lanes. */
unsigned cost_access_size(const struct unit *unit, const struct access *access,
                          enum spacing spacing);

/* How many work-items run together, and how OpenCL's vectors lie: see vectorise/packing.h. */
struct layout_of_lanes {
    unsigned width;
    bool is_whole;
};

/* How many vector registers hold a value of so many work-items. */
unsigned cost_registers(const struct unit *unit, LLVMTypeRef type, unsigned width);
/* What code of so many cycles takes if it has `live` registers' worth of values at once. */
double cost_with_spills(const struct unit *unit, double cycles, unsigned live);
/* And how many instructions it then has. */
double cost_size_with_spills(const struct unit *unit, double instructions, unsigned live);
/* How many times as long code takes for being so long. */
double cost_of_fetching(const struct unit *unit, double instructions);
/* For all work-items of a vector together. The first takes anything but an access. */
double cost_of_vector(const struct unit *unit, LLVMValueRef inst, struct layout_of_lanes lanes);
double cost_of_vector_access(const struct unit *unit, const struct access *access,
                             enum spacing spacing, struct layout_of_lanes lanes);

/* To look up one register of lanes in a table of `count` elements, by shuffles. */
double cost_permuting(const struct unit *unit, const struct access *access, uint64_t count);
/* For one work-item, to reach an element of a private array by blending all `count` of them. */
double cost_trying_each(const struct unit *unit, const struct access *access, uint64_t count);

/* In instructions, for a vector of `width` integers: to change their size, and to do arithmetic on
 * them at a size of `bits`. */
double cost_resizing(const struct unit *unit, unsigned width, unsigned from_bits, unsigned to_bits);
double cost_narrow(const struct unit *unit, LLVMValueRef arithmetic, unsigned width, unsigned bits);

#endif
