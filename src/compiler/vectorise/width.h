/* How many work-items a vector should hold. */
#ifndef BELAY_COMPILER_VECTORISE_WIDTH_H
#define BELAY_COMPILER_VECTORISE_WIDTH_H

#include "compiler/analysis/shape.h"

/* A power of two above 1, for `fn` in normal form and the unit's lane dimension. */
unsigned width_choose(const struct unit *unit, LLVMValueRef fn);

/* How many bits a mask should have for each lane, on a CPU without mask registers. */
unsigned width_choose_mask(const struct shapes *shapes);

#endif
