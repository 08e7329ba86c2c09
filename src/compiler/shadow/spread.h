/* How uninitialised bytes spread through a kernel's values. Each value that may hold any gets tags,
 * in one of the two forms of tags.h, which instructions beside its own compute. */
#ifndef BELAY_COMPILER_SHADOW_SPREAD_H
#define BELAY_COMPILER_SHADOW_SPREAD_H

#include "compiler/ir/ops.h"

struct spread {
    struct unit *unit;
    struct ir *ir;
    struct map suspects;  /* the instructions that may give uninitialised bytes */
    struct map bytewise;  /* those of them whose tags are bytes */
    struct map tags;      /* by instruction */
    struct map use_sites; /* by source location */
    value_list phis;
};

/* Finds all that `source` may spread to. Every source comes before any tags are built. */
void spread_add_source(struct spread *spread, LLVMValueRef source);
/* Builds the tags of an instruction that is no source, once its operands have theirs. */
void spread_through(struct spread *spread, LLVMValueRef inst);
/* Completes the phis, and frees all. */
void spread_finish(struct spread *spread);

/* The tags of a value in either form, built at the builder's position. `user` gets the blame for
 * the first arithmetic. */
LLVMValueRef spread_bytes(struct spread *spread, LLVMValueRef value);
LLVMValueRef spread_taint(struct spread *spread, LLVMValueRef value, LLVMValueRef user);
unsigned spread_use_site(struct spread *spread, LLVMValueRef user);

#endif
