/* Inlining, in time and space that keep in step with the source. */
#ifndef BELAY_COMPILER_PREPARE_INLINE_H
#define BELAY_COMPILER_PREPARE_INLINE_H

#include "compiler/ir/unit.h"

/* Inlines every call that the kernel leads to. The calls of a large function may instead come to
 * call a routine, or run one copy of it. The control flow may then be irreducible. */
void inline_calls(struct unit *unit);

#endif
