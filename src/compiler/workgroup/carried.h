/* The values that are live across a kernel's barriers, and how each gets to the other side. */
#ifndef BELAY_COMPILER_WORKGROUP_CARRIED_H
#define BELAY_COMPILER_WORKGROUP_CARRIED_H

#include "compiler/analysis/shape.h"

enum carriage {
    CARRY_RECOMPUTED, /* from ids, arguments and shared values */
    CARRY_SHARED,     /* once for the whole group */
    CARRY_EACH,       /* in the arena, for each work-item */
};

struct carried_value {
    LLVMValueRef inst;
    enum carriage carriage;
    unsigned slot; /* shared: its own number. Each: its first object, or 0 before it has any. */
};

typedef ARRAY(struct carried_value *) carried_list;

struct carried {
    const struct shapes *shapes; /* along ALL_DIMS */
    struct map by_inst;
    carried_list all;
    carried_list *live; /* for each block that follows a barrier, by number; users first */
};

/* Each barrier ends its block, and is the only way into the next. */
void carried_find(struct carried *carried, const struct shapes *shapes);
void carried_free(struct carried *carried);

/* The barrier that ends a block, or NULL. */
LLVMValueRef barrier_ending(LLVMBasicBlockRef block);

#endif
