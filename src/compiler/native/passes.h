/* The passes that give the last operations their code, and make the kernel ready for LLVM's code
 * generator. */
#ifndef BELAY_COMPILER_NATIVE_PASSES_H
#define BELAY_COMPILER_NATIVE_PASSES_H

#include "compiler/ir/unit.h"

void pass_lower_calls(struct unit *unit);
void pass_lower_operations(struct unit *unit, struct region *region);
void pass_lower_frame_reads(struct unit *unit);
void pass_emit_descriptor(struct unit *unit);
void pass_outline(struct unit *unit);
void pass_align_stack(struct unit *unit);
void pass_clean_up(struct unit *unit);
void pass_branch_on_searches(struct unit *unit);
void pass_sink_into_branches(struct unit *unit);
void pass_extend_at_loads(struct unit *unit);
void pass_fuse_bit_logic(struct unit *unit);
void pass_split_long_blocks(struct unit *unit);

#endif
