/* The least and the greatest value of an integer, going by the few instructions that made it. */
#ifndef BELAY_COMPILER_ANALYSIS_RANGE_H
#define BELAY_COMPILER_ANALYSIS_RANGE_H

#include "compiler/ir/unit.h"

struct range {
    int64_t low, high; /* signed */
};

/* Of an integer of at most 64 bits. It holds in inactive lanes too, so it owes nothing to branches
 * or to flags such as nsw. */
struct range range_of(const struct unit *unit, LLVMValueRef value);

static inline uint64_t range_spread(struct range range)
{
    return (uint64_t)range.high - (uint64_t)range.low;
}

#endif
