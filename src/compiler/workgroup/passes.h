/* The passes that make one function for a whole work-group: its regions between barriers, its
 * memory, and the loops over its work-items. */
#ifndef BELAY_COMPILER_WORKGROUP_PASSES_H
#define BELAY_COMPILER_WORKGROUP_PASSES_H

#include "compiler/ir/unit.h"

void pass_find_columns(struct unit *unit);
void pass_interleave_arrays(struct unit *unit);
void pass_split_regions(struct unit *unit);
void pass_keep_one_region(struct unit *unit);
void pass_lay_out_memory(struct unit *unit);
void pass_build_item_loops(struct unit *unit);

#endif
