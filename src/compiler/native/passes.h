/* The passes that turn regions into one x86-64 function for a run of work-groups, with the
 * description of program/abi.h. In the order in which they run. */
#ifndef BELAY_COMPILER_NATIVE_PASSES_H
#define BELAY_COMPILER_NATIVE_PASSES_H

#include "compiler/ir/unit.h"

void pass_layout(struct unit *unit);
void pass_lower(struct unit *unit);
void pass_group(struct unit *unit);
void pass_frame(struct unit *unit);
void pass_describe(struct unit *unit);
void pass_outline(struct unit *unit);
void pass_polish(struct unit *unit);
void pass_shorten(struct unit *unit);

#endif
