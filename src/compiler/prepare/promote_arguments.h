/* Makes a routine (ir/routine.h) of one of the program's functions, such as a hash's transform. The
 * caller reads the function's slots (footprint.h), passes them as values, and writes back what it
 * gets. Those accesses are checked like any others, and the routine has none. */
#ifndef BELAY_COMPILER_PREPARE_PROMOTE_ARGUMENTS_H
#define BELAY_COMPILER_PREPARE_PROMOTE_ARGUMENTS_H

#include "base/map.h"
#include "compiler/prepare/footprint.h"

struct promotion {
    LLVMValueRef fn, routine;
    struct footprint footprint;
};

/* NULL if the function is unfit, or too short to be worth moving its slots. `promotions` has those
 * of its callees, by function. Needs: what flatten does before it inlines. */
struct promotion *promotion_create(struct unit *unit, LLVMValueRef fn,
                                   const struct map *promotions);
void promotion_destroy(struct promotion *promotion);
/* Turns the kernel's calls of the function into calls of the routine, where their arguments allow
 * it. Returns how many calls it has left alone. */
size_t promotion_apply(struct unit *unit, const struct promotion *promotion);

#endif
