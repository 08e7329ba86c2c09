/* How many work-items a vector should hold. */
#ifndef BELAY_COMPILER_VECTORISE_WIDTH_H
#define BELAY_COMPILER_VECTORISE_WIDTH_H

#include "compiler/analysis/shape.h"

enum { MAX_WHOLE_ELEMENTS = 256 }; /* in one long vector, past which LLVM compiles slowly */

/* The most work-items that the launch and the cache allow a vector. */
unsigned width_limit(const struct shapes *shapes);
/* The most registers that are live at once in the deepest loops, not counting those that only pass
 * through. */
unsigned width_find_pressure(const struct shapes *shapes, unsigned width);

/* A power of two above 1, for `fn` in normal form and the unit's lane dimension. */
unsigned width_choose(const struct unit *unit, LLVMValueRef fn);

/* How many bits a mask should have for each lane, on a CPU without mask registers. */
unsigned width_choose_mask(const struct shapes *shapes);

#endif
