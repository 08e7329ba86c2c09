/* Where each pointer of a flattened kernel comes from. */
#ifndef BELAY_COMPILER_ANALYSIS_ORIGINS_H
#define BELAY_COMPILER_ANALYSIS_ORIGINS_H

#include "compiler/analysis/cfg.h"
#include "compiler/ir/unit.h"

struct origin {
    /* What it is derived from on every path: an object's pointer, or an instruction that gives a
     * pointer out of nowhere, such as a load. NULL if that depends on the path. */
    LLVMValueRef root;
    unsigned zeros;    /* low bits that are certainly zero in its offset from the object's base */
    bool is_looked_up; /* on some path, it is made from an address */
};

struct origins {
    const struct unit *unit;
    struct map by_inst; /* the caller frees it with its values */
};

void origins_find(struct origins *origins, const struct unit *unit, const value_list *instructions);
struct origin origins_get(const struct origins *origins, LLVMValueRef pointer);

/* For a cast from an integer: the one pointer from which the integer was computed, or NULL. */
LLVMValueRef origin_of_integer(LLVMValueRef integer);

#endif
