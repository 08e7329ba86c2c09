/* A pointer that is a constant distance from another. */
#ifndef BELAY_COMPILER_PREPARE_PLACE_H
#define BELAY_COMPILER_PREPARE_PLACE_H

#include "compiler/ir/address.h"

struct place {
    LLVMValueRef base;
    uint64_t offset;
};

static inline struct place place_of(const struct ir *ir, LLVMValueRef pointer)
{
    uint64_t offset = 0, step = 0;
    while (ir_opcode(pointer) == LLVMAddrSpaceCast ||
           (ir_opcode(pointer) == LLVMGetElementPtr && gep_is_constant(ir, pointer, &step))) {
        offset += ir_opcode(pointer) == LLVMGetElementPtr ? step : 0;
        pointer = LLVMGetOperand(pointer, 0);
    }
    return (struct place){pointer, offset};
}

/* Whether an access there would pass its check. The base is an alloca or a global. */
static inline bool place_is_valid(const struct ir *ir, struct place place, uint64_t bytes,
                                  unsigned alignment)
{
    uint64_t size_bytes = variable_bytes(ir, place.base);
    return bytes <= size_bytes && place.offset <= size_bytes - bytes &&
           place.offset % alignment == 0;
}

#endif
