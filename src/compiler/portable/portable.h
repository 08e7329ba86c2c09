/* The compiler's other ending: a kernel with its checks, as OpenCL C for a vendor's compiler. */
#ifndef BELAY_COMPILER_PORTABLE_PORTABLE_H
#define BELAY_COMPILER_PORTABLE_PORTABLE_H

#include "compiler/ir/unit.h"
#include "program/portable.h"

/* Appends to `answer` the record that program/portable.h describes, for a unit that has been
 * through the pipeline. `flags` are of enum portable_flag. False on failure, with the cause in its
 * log. */
bool portable_write(struct unit *unit, uint32_t flags, struct text *answer);

#endif
