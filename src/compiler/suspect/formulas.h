/* Which of a notice's values the host can work out for itself. Each value that the kernel must hand
 * over takes a register, or a store, from where it is computed until the notice. */
#ifndef BELAY_COMPILER_SUSPECT_FORMULAS_H
#define BELAY_COMPILER_SUSPECT_FORMULAS_H

#include "compiler/suspect/steps.h"

/* For a notice that goes before the instruction `before`. `writes` has all of the kernel's. */
enum formula formula_choose(const struct steps *steps, const value_list *writes,
                            const struct step *step, LLVMValueRef before);

#endif
