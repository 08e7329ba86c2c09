/* Which of a kernel's values, and which of its local and private objects, may hold a real that the
 * program has computed. Reals also travel as integers, as when a struct is copied. So the answer is
 * a set of sizes in bits, each of which is its own flag. */
#ifndef BELAY_COMPILER_SUSPECT_FLOWS_H
#define BELAY_COMPILER_SUSPECT_FLOWS_H

#include "compiler/ir/ops.h"

enum { LEAST_REAL_BITS = 16, MOST_REAL_BITS = 64 };

struct flows {
    const struct unit *unit;
    struct map sizes;      /* by value, or by an object's handle */
    unsigned loose_sizes;  /* stored through a handle that only the run can tell */
    unsigned stored_sizes; /* through any */
};

#define OWNED_FLOWS OWNED_BY(flows_free)
struct flows flows_find(const struct unit *unit);
void flows_free(struct flows *flows);

unsigned flows_in_value(const struct flows *flows, LLVMValueRef value);
unsigned flows_in_memory(const struct flows *flows, const struct access *access);

/* Whether it is known to be to local or private memory. */
bool access_is_to_scratch(const struct unit *unit, const struct access *access);
/* Whether an access puts its operand in memory, as an atomic sum of integers does not. */
bool access_stores_value(const struct access *access);
/* Whether each component of the result is a real made of the same component of real operands. */
bool is_real_arithmetic(LLVMValueRef inst);

#endif
