#include "compiler/target/cost.h"

#include <math.h>

#include "compiler/ir/routine.h"

enum {
    ACCESS_INSTRUCTIONS = 4, /* for its address, its test, and the move */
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
    if (op_of(inst) == OP_FIND || op_of(inst) == OP_ADDRESS) /* the CPU foresees the object */
        return 0;
    if (op_of(inst) != OP_NONE)
        return costs->load_latency;
    if (opcode == LLVMPHI || opcode == LLVMExtractElement || opcode == LLVMInsertElement ||
        LLVMIsACastInst(inst))
        return 0;
    LLVMTypeRef type = LLVMTypeOf(inst);
    type = ir_is_vector(type) ? LLVMGetElementType(type) : type;
    return !ir_int_bits(type) || opcode == LLVMMul ? costs->multiply_latency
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
    if (unit->has_whole_vectors)
        return cost_of_vector(unit, arithmetic, (struct layout_of_lanes){unit->width, true}) /
               unit->width;
    if (op_of(arithmetic) == OP_FIND)
        return 2 * unit->target->costs->looked_up; /* its start is wanted too */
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
    if (unit->has_whole_vectors)
        return cost_of_vector_access(unit, access, spacing,
                                     (struct layout_of_lanes){unit->width, true}) /
               unit->width;
    if (spacing == SPACING_ROW)
        return 1.0 / unit->target->lanes;
    return (access->value ? costs->scattered : costs->gathered) *
               (spacing == SPACING_PACKED ? costs->packed / costs->gathered : 1) +
           (ir_is_vector(access->type) ? costs->transposed * ir_component_count(access->type) : 0);
}

double cost_choosing_in_lanes(const struct unit *unit, const struct access *access,
                              enum spacing spacing)
{
    const struct costs *costs = unit->target->costs;
    if (access_is_looked_up(unit, access))
        return costs->looked_up;
    return spacing == SPACING_ROW ? costs->chosen / 2 : costs->chosen;
}

unsigned cost_access_size(const struct unit *unit, const struct access *access,
                          enum spacing spacing)
{
    return ACCESS_INSTRUCTIONS *
           (spacing == SPACING_ROW ? ir_component_count(access->type) : unit->target->lanes);
}

unsigned cost_registers(const struct unit *unit, LLVMTypeRef type, unsigned width)
{
    return (unsigned)DIVIDE_UP(ir_store_bytes(&unit->ir, type) * width, 4 * unit->target->lanes);
}

double cost_with_spills(const struct unit *unit, double cycles, unsigned live)
{
    const struct costs *costs = unit->target->costs;
    double spilled = fmax((double)live - unit->target->registers, 0);
    return cycles * (1 + costs->reloading * spilled / live) + spilled * costs->spill;
}

/* With all values in memory, about every other instruction is a load or a store of one. */
double cost_size_with_spills(const struct unit *unit, double instructions, unsigned live)
{
    return instructions * (1 + 0.6 * fmax((double)live - unit->target->registers, 0) / live);
}

double cost_of_fetching(const struct unit *unit, double instructions)
{
    const struct costs *costs = unit->target->costs;
    return fmin(fmax(instructions / costs->decoded_instructions, 1), costs->decoding);
}

/* Those of the result or of the first operand, whichever takes more. */
static unsigned registers_of(const struct unit *unit, LLVMValueRef inst, unsigned width)
{
    LLVMTypeRef types[] = {LLVMTypeOf(inst), ir_operand_count(inst)
                                                 ? LLVMTypeOf(LLVMGetOperand(inst, 0))
                                                 : unit->ir.none};
    unsigned most = 1;
    for (size_t i = 0; i < COUNT(types); i++)
        if (LLVMTypeIsSized(types[i]))
            most = MAX(most, cost_registers(unit, types[i], width));
    return most;
}

double cost_of_vector(const struct unit *unit, LLVMValueRef inst, struct layout_of_lanes lanes)
{
    const struct costs *costs = unit->target->costs;
    if (LLVMIsAPHINode(inst) || LLVMIsAFreezeInst(inst) || LLVMIsABitCastInst(inst))
        return 0;
    if (LLVMIsAShuffleVectorInst(inst) || LLVMIsAExtractElementInst(inst) ||
        LLVMIsAInsertElementInst(inst))
        return lanes.is_whole ? costs->shuffle * registers_of(unit, inst, lanes.width) : 0;
    if (lanes.width == 1 && !ir_is_vector(LLVMTypeOf(inst)))
        return cost_scalar(unit, inst);
    /* Whole vectors are divided component by component. */
    unsigned times = op_of(inst) == OP_DIVIDE ? 3 * ir_component_count(LLVMTypeOf(inst)) : 1;
    return costs->vector_factor * cost_scalar(unit, inst) *
           MAX(times, registers_of(unit, inst, lanes.width));
}

double cost_of_vector_access(const struct unit *unit, const struct access *access,
                             enum spacing spacing, struct layout_of_lanes lanes)
{
    const struct costs *costs = unit->target->costs;
    unsigned count = ir_component_count(access->type),
             registers = cost_registers(unit, access->type, lanes.width);
    unsigned parts = count * cost_registers(unit, ir_component_type(access->type, 0), lanes.width);
    double move = cost_scalar_access(unit, access),
           test = access->flags & ACCESS_UNCHECKED ? 0 : costs->simple;
    double lane = spacing == SPACING_PACKED ? move + costs->simple
                  : access->value           ? costs->scattered
                                            : costs->gathered;
    if (lanes.width == 1)
        return test + move * registers;
    if (!lanes.is_whole && access_may_be_private(unit, access)) /* it is split there too */
        return test + (spacing == SPACING_ROW ? move * parts : lane * count * lanes.width);
    double transposing = lanes.is_whole ? 0 : costs->shuffle * parts * log2(count);
    return test + transposing + move * registers +
           (spacing == SPACING_ROW ? 0 : lane * lanes.width);
}

double cost_permuting(const struct unit *unit, const struct access *access, uint64_t count)
{
    const struct target *target = unit->target;
    uint64_t bytes = ir_store_bytes(&unit->ir, access->type),
             shuffles = DIVIDE_UP(count * bytes, 4 * target->lanes * target->permuted_registers) *
                        DIVIDE_UP(bytes, 4);
    return (double)shuffles * target->costs->permute;
}

double cost_trying_each(const struct unit *unit, const struct access *access, uint64_t count)
{
    const struct costs *costs = unit->target->costs;
    double each = costs->load + 2 * costs->simple + (access->value ? costs->store : 0);
    return (double)count * each * costs->vector_factor *
           (ir_store_bytes(&unit->ir, access->type) > 4 ? 2 : 1) / unit->target->lanes;
}

static double registers_for(const struct unit *unit, unsigned width, unsigned bits)
{
    unsigned registers = DIVIDE_UP(width * bits, 32 * unit->target->lanes);
    return registers;
}

/* Widening takes a shuffle for each register and one to split the source. Narrowing masks each, and
 * packs them in steps. */
double cost_resizing(const struct unit *unit, unsigned width, unsigned from_bits, unsigned to_bits)
{
    return registers_for(unit, width, MAX(from_bits, to_bits)) * (from_bits < to_bits ? 2 : 3);
}

/* Bytes have no multiplication or shift of their own, and are done as shorts. */
double cost_narrow(const struct unit *unit, LLVMValueRef arithmetic, unsigned width, unsigned bits)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(arithmetic);
    double registers = registers_for(unit, width, bits);
    if (ir_is_division(opcode))
        return registers * (bits == 16 ? 3 : 8);
    if (opcode == LLVMMul)
        return registers * (bits == 8 ? 5 : 1);
    bool is_shift = opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr;
    return registers * (is_shift && bits == 8 ? 2 : 1);
}
