/* Turns a finished module into a shared object. Making machine code is two thirds of a compilation,
 * so the functions of a large kernel are shared out among processes. */
#ifndef BELAY_COMPILER_EMIT_H
#define BELAY_COMPILER_EMIT_H

#include "compiler/ir/unit.h"

/* Uses up the module. False, with the cause in the unit's log, if it fails. */
bool emit_shared_object(struct unit *unit, unsigned max_processes, struct text *output);

#endif
