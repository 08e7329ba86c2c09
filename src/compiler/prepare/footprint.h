/* What a function does to memory, where that is known exactly: it reads and writes scalars at
 * constant distances from its pointer parameters, and otherwise only what is provably its own. */
#ifndef BELAY_COMPILER_PREPARE_FOOTPRINT_H
#define BELAY_COMPILER_PREPARE_FOOTPRINT_H

#include "compiler/ir/unit.h"

#define PINNED "belay.pinned" /* metadata of a load that is volatile only to keep it alive */

struct slot {
    unsigned param, alignment;
    uint64_t offset, bytes;
    LLVMTypeRef type;
    LLVMValueRef load, store; /* the first of each in the body, or NULL */
};

struct footprint {
    LLVMValueRef body; /* a copy of the function, with its calls inlined and its loops unrolled */
    ARRAY(struct slot) slots;
    /* Whether it comes to the same to read all slots first and write them last, whatever the
     * parameters point to. Every access is then made on every call. */
    bool is_in_order;
};

/* Takes over `body`, a copy of the function with its calls inlined. False if that does anything
 * else, or has a loop of unknown length. The footprint must be freed in either case. */
bool footprint_find(struct footprint *footprint, struct ir *ir, LLVMValueRef body);
void footprint_free(struct footprint *footprint);

/* Whether a routine can take or give the type. */
bool is_plain_scalar(LLVMTypeRef type);

/* Runs LLVM's passes on a function whose accesses have all been found valid, or are pinned. They
 * may then read constants, which flatten has disguised. */
void run_with_constants(struct ir *ir, LLVMValueRef fn, const char *passes);

#endif
