/* The passes that give each access its check, and that prove or hoist checks again. */
#ifndef BELAY_COMPILER_CHECKS_PASSES_H
#define BELAY_COMPILER_CHECKS_PASSES_H

#include "compiler/ir/unit.h"

void pass_check_subscripts(struct unit *unit);
void pass_promote_stored_pointers(struct unit *unit);
void pass_encode_pointers(struct unit *unit);
void pass_insert_checks(struct unit *unit);
void pass_order_shared_loads(struct unit *unit);
void pass_note_atomic_use(struct unit *unit);
void pass_lower_encoding(struct unit *unit);
void pass_insert_polls(struct unit *unit);
void pass_count_spins(struct unit *unit);
void pass_prove_bounds(struct unit *unit, struct region *region);
void pass_hoist_table_checks(struct unit *unit, struct region *region);
void pass_hoist_checks(struct unit *unit, struct region *region);

/* In insert_polls.c: returns the number of a new site at the line of a loop. */
unsigned polls_add_loop_site(struct unit *unit, LLVMBasicBlockRef latch, LLVMBasicBlockRef header);

#endif
