#include "compiler/target/cost.h"

#include "compiler/ir/routine.h"

enum {
    ACCESS_INSTRUCTIONS = 4, /* for its address, its test, and the move */
    LONG_VECTOR_BYTES = 32,
    NARROW_VECTOR_BYTES = 8, /* of chars or shorts, which take many shuffles each */
    MANY_COMPONENTS = 8,
    /* In instructions, for each component. */
    USUAL_TRANSPOSING = 2,
    MANY_NARROW_TRANSPOSING = 6,
    SCATTERED_TRANSPOSING = 16,
};

static bool is_division(LLVMValueRef inst)
{
    return op_of(inst) == OP_DIVIDE || LLVMGetInstructionOpcode(inst) == LLVMFDiv ||
           ir_is_intrinsic(inst, "llvm.sqrt");
}

unsigned cost_latency(const struct unit *unit, LLVMValueRef inst)
{
    const struct costs *costs = unit->target->costs;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(inst);
    if (is_division(inst))
        return costs->divide_latency;
    if (op_of(inst) != OP_NONE)
        return costs->load_latency;
    if (opcode == LLVMPHI || opcode == LLVMExtractElement || opcode == LLVMInsertElement ||
        LLVMIsACastInst(inst))
        return 0;
    return !ir_int_bits(LLVMTypeOf(inst)) || opcode == LLVMMul ? costs->multiply_latency
                                                               : costs->simple_latency;
}

double cost_scalar(const struct unit *unit, LLVMValueRef arithmetic)
{
    if (op_of(arithmetic) == OP_CALL && !routine_is_rare(LLVMGetCalledValue(arithmetic)))
        return routine_size(LLVMGetCalledValue(arithmetic)) * unit->target->costs->simple;
    return is_division(arithmetic) ? unit->target->costs->divide : unit->target->costs->simple;
}

double cost_in_lanes(const struct unit *unit, LLVMValueRef arithmetic)
{
    double registers = ir_store_bytes(&unit->ir, LLVMTypeOf(arithmetic)) > 4 ? 2 : 1;
    registers *= op_of(arithmetic) == OP_DIVIDE ? 3 : 1; /* in floating point, or lane by lane */
    return unit->target->costs->vector_factor * cost_scalar(unit, arithmetic) * registers /
           unit->target->lanes;
}

double cost_scalar_access(const struct unit *unit, const struct access *access)
{
    return access->value ? unit->target->costs->store : unit->target->costs->load;
}

double cost_access_in_lanes(const struct unit *unit, const struct access *access,
                            enum spacing spacing)
{
    const struct costs *costs = unit->target->costs;
    if (spacing == SPACING_ROW)
        return 1.0 / unit->target->lanes;
    return (access->value ? costs->scattered : costs->gathered) *
               (spacing == SPACING_PACKED ? costs->packed / costs->gathered : 1) +
           (ir_is_vector(access->type) ? costs->transposed * ir_component_count(access->type) : 0);
}

unsigned cost_access_size(const struct unit *unit, const struct access *access,
                          enum spacing spacing)
{
    return ACCESS_INSTRUCTIONS *
           (spacing == SPACING_ROW ? ir_component_count(access->type) : unit->target->lanes);
}

double cost_transposing(const struct unit *unit, const struct access *access, bool is_scattered)
{
    if (is_scattered)
        return SCATTERED_TRANSPOSING;
    uint64_t bytes = ir_store_bytes(&unit->ir, access->type),
             count = ir_component_count(access->type);
    bool is_narrow = bytes >= NARROW_VECTOR_BYTES && bytes < 4 * count;
    if (is_narrow && count >= MANY_COMPONENTS)
        return MANY_NARROW_TRANSPOSING;
    return is_narrow || bytes >= MIN(4 * unit->target->lanes, LONG_VECTOR_BYTES) ? USUAL_TRANSPOSING
                                                                                 : 0;
}
