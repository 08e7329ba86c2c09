/* The passes that optimise the code of one work-item. */
#ifndef BELAY_COMPILER_OPT_PASSES_H
#define BELAY_COMPILER_OPT_PASSES_H

#include "compiler/ir/unit.h"

void pass_fold_operations(struct unit *unit);
void pass_promote_private_arrays(struct unit *unit);
void pass_remove_dead_code(struct unit *unit);
void pass_simplify(struct unit *unit);
void pass_convert_switches(struct unit *unit);
void convert_switches_in(struct unit *unit, LLVMValueRef fn); /* the same, for a routine */
void pass_unroll_loops(struct unit *unit);
void pass_reassociate(struct unit *unit);
void pass_simplify_float_selects(struct unit *unit);
void pass_join_components(struct unit *unit);
void pass_group_alike_arrays(struct unit *unit);
void pass_eliminate_redundant_loads(struct unit *unit);
void pass_promote_loop_memory(struct unit *unit);
void pass_consume_loads_early(struct unit *unit);
void pass_forward_loop_stores(struct unit *unit);
void pass_normalise_loops(struct unit *unit);
void pass_unswitch_loops(struct unit *unit);
void pass_rebase_counters(struct unit *unit);

#endif
