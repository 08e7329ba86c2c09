/* The passes that have a kernel report the misuses of program/misuse.h. A kernel in which none can
 * happen is left as it was. */
#ifndef BELAY_COMPILER_MISUSE_PASSES_H
#define BELAY_COMPILER_MISUSE_PASSES_H

#include "compiler/ir/unit.h"

void pass_instrument_subscripts(struct unit *unit);
void pass_follow_members(struct unit *unit);
void pass_mark_calls(struct unit *unit);
void pass_number_events(struct unit *unit);
void pass_instrument_images(struct unit *unit);
void pass_instrument_buffers(struct unit *unit);
void pass_instrument_copies(struct unit *unit);
void pass_prune_misuses(struct unit *unit);
void pass_hoist_misuses(struct unit *unit);

#endif
