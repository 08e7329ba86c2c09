/* The passes behind the nan-origin and undefined-arithmetic checks. They only add notices
 * (program/notes.h), and change no value that the kernel computes. */
#ifndef BELAY_COMPILER_SUSPECT_PASSES_H
#define BELAY_COMPILER_SUSPECT_PASSES_H

#include "compiler/ir/unit.h"

void pass_check_arithmetic(struct unit *unit);
void pass_mark_builtins(struct unit *unit);
void pass_mark_operators(struct unit *unit);
void pass_fold_marks(struct unit *unit);
void pass_trace_nans(struct unit *unit);
void pass_lower_notices(struct unit *unit, struct region *region);

#endif
