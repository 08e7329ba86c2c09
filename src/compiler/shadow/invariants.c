#include "compiler/shadow/invariants.h"

enum {
    MAX_DEPTH = 8,
    MAX_OPERANDS = 3,
    MAX_COMPARED = 256, /* earlier instructions, so that the time stays linear */
};

struct invariants invariants_open(struct unit *unit)
{
    return (struct invariants){.unit = unit,
                               .start = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(unit->fn))};
}

void invariants_close(struct invariants *invariants)
{
    map_free(&invariants->copies);
    ARRAY_FREE(&invariants->built);
}

static struct ir *at_start(const struct invariants *invariants)
{
    ir_before(&invariants->unit->ir, invariants->start);
    return &invariants->unit->ir;
}

static bool is_same(LLVMValueRef one, LLVMValueRef other)
{
    if (ir_opcode(one) != ir_opcode(other) || LLVMTypeOf(one) != LLVMTypeOf(other) ||
        LLVMGetNumOperands(one) != LLVMGetNumOperands(other))
        return false;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(one); i++)
        if (LLVMGetOperand(one, i) != LLVMGetOperand(other, i))
            return false;
    return true;
}

/* Takes what has just been built, and gives an earlier one like it if there is any. */
static LLVMValueRef intern(struct invariants *invariants, LLVMValueRef value)
{
    if (!LLVMIsAInstruction(value))
        return value;
    for (size_t i = 0; i < MIN(invariants->built.count, MAX_COMPARED); i++)
        if (is_same(invariants->built.items[i], value))
            return invariants->built.items[i];
    ARRAY_PUSH(&invariants->built, value);
    return value;
}

static bool depends_only_on_operands(const struct unit *unit, LLVMValueRef inst)
{
    if (op_of(inst) == OP_QUERY) {
        uint64_t what = op_constant(inst, 0);
        return what == QUERY_GLOBAL_SIZE || what == QUERY_ENQUEUED_LOCAL_SIZE ||
               what == QUERY_GROUP_COUNT || what == QUERY_GLOBAL_OFFSET ||
               (what == QUERY_LOCAL_SIZE && unit_has(unit, VARIANT_EVEN_GROUPS));
    }
    LLVMOpcode opcode = ir_opcode(inst);
    /* A shift or a division by anything else might be safe only where it stands. */
    if (opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr || ir_is_division(opcode))
        return ir_is_harmless_divisor(LLVMGetOperand(inst, 1));
    return op_of(inst) == OP_ARG || LLVMIsABinaryOperator(inst) || opcode == LLVMTrunc ||
           opcode == LLVMZExt || opcode == LLVMSExt;
}

static LLVMValueRef copy(struct invariants *invariants, LLVMValueRef value, unsigned depth);

static LLVMValueRef build_copy(struct invariants *invariants, LLVMValueRef inst, unsigned depth)
{
    LLVMValueRef operands[MAX_OPERANDS] = {0};
    if (!depth || !depends_only_on_operands(invariants->unit, inst))
        return NULL;
    for (unsigned i = 0; i < ir_operand_count(inst); i++)
        if (!(operands[i] = copy(invariants, LLVMGetOperand(inst, i), depth - 1)))
            return NULL;
    LLVMValueRef clone = ir_insert(at_start(invariants), LLVMInstructionClone(inst));
    for (unsigned i = 0; i < ir_operand_count(inst); i++)
        LLVMSetOperand(clone, i, operands[i]);
    ir_drop_poison_flags(clone);
    return intern(invariants, clone);
}

static LLVMValueRef copy(struct invariants *invariants, LLVMValueRef value, unsigned depth)
{
    if (!LLVMIsAInstruction(value) || !ir_int_bits(LLVMTypeOf(value)))
        return LLVMIsAConstantInt(value);
    LLVMValueRef known = map_get(&invariants->copies, value);
    if (!known) {
        known = build_copy(invariants, value, depth);
        map_put(&invariants->copies, value, known ? known : invariants->start);
    }
    return known == invariants->start ? NULL : known;
}

LLVMValueRef invariant_copy(struct invariants *invariants, LLVMValueRef value)
{
    at_start(invariants);
    return copy(invariants, value, MAX_DEPTH);
}

LLVMValueRef invariant_resize(struct invariants *invariants, LLVMValueRef value, LLVMTypeRef type)
{
    return intern(invariants, ir_resize(at_start(invariants), value, type));
}

LLVMValueRef invariant_add(struct invariants *invariants, LLVMValueRef one, LLVMValueRef other)
{
    struct ir *ir = at_start(invariants);
    if (LLVMIsNull(one) || LLVMIsNull(other))
        return LLVMIsNull(one) ? other : one;
    return intern(invariants, ir_binary(ir, LLVMAdd, one, other));
}

LLVMValueRef invariant_multiply(struct invariants *invariants, LLVMValueRef one, LLVMValueRef other)
{
    struct ir *ir = at_start(invariants);
    if (one == ir_int(LLVMTypeOf(one), 1) || LLVMIsNull(other))
        return other;
    if (other == ir_int(LLVMTypeOf(one), 1) || LLVMIsNull(one))
        return one;
    return intern(invariants, ir_binary(ir, LLVMMul, one, other));
}
