/* Answers the operations whose operands have become known: an image's format, an address space, a
 * load from a constant table, a division by a constant, and the object of a pointer that has
 * been in a variable. Needs: checks. Keeps: the control-flow graph. */
#include "compiler/ir/ops.h"
#include "compiler/opt/passes.h"

/* The handle of the one object whose address is a term of `sum`. */
static LLVMValueRef addressed_object(LLVMValueRef sum, unsigned depth)
{
    if (op_of(sum) == OP_ADDRESS)
        return LLVMGetOperand(sum, 0);
    if (!depth || LLVMGetInstructionOpcode(sum) != LLVMAdd)
        return NULL;
    LLVMValueRef left = addressed_object(LLVMGetOperand(sum, 0), depth - 1);
    LLVMValueRef right = addressed_object(LLVMGetOperand(sum, 1), depth - 1);
    return left && right ? NULL : left ? left : right;
}

static LLVMValueRef fold_load(struct unit *unit, LLVMValueRef load, const struct object *object)
{
    struct access access;
    access_read(load, &access);
    if (object->home != HOME_CONSTANT || !access_is_constant_within(unit, &access, object))
        return NULL;
    return ir_load(&unit->ir, access.type, ir_offset(&unit->ir, object->variable, access.offset));
}

static LLVMValueRef fold_decoding(struct unit *unit, enum op op, LLVMValueRef word)
{
    if (LLVMIsAConstantInt(word))
        return op_decode(&unit->ir, op, word);
    if (op_of(word) != OP_ENCODE)
        return NULL;
    if (op != OP_DECODE_NUMBER)
        return LLVMGetOperand(word, 1);
    const struct object *object = unit_object(unit, LLVMGetOperand(word, 0));
    return object ? ir_i64(&unit->ir, unit_number(unit, object)) : NULL;
}

static LLVMValueRef fold(struct unit *unit, LLVMValueRef inst, enum op op)
{
    struct ir *ir = &unit->ir;
    if (op == OP_FIND)
        return addressed_object(LLVMGetOperand(inst, 0), 4);
    if (op == OP_DECODE_NUMBER || op == OP_DECODE_OFFSET || op == OP_DECODE_SET_OFFSET)
        return fold_decoding(unit, op, LLVMGetOperand(inst, 0));
    if (op == OP_NUMBERED && LLVMIsAConstantInt(LLVMGetOperand(inst, 0)))
        return unit->objects.items[op_constant(inst, 0)].handle;
    if (op == OP_DIVIDE)
        return op_restore_division(ir, inst);
    const struct object *object = unit_object(unit, LLVMGetOperand(inst, 0));
    if (!object)
        return NULL;
    size_t number = unit_number(unit, object), arg = number - OBJECT_FIRST_ARG;
    switch (op) {
    case OP_LOAD:
        return fold_load(unit, inst, object);
    case OP_ADDRESS:
        return number == OBJECT_NONE ? ir_i64(ir, 0) : NULL;
    case OP_SPACE:
        return ir_i32(ir, object->space);
    case OP_IMAGE_INFO:
        if (LLVMGetOperand(inst, 1) != ir_i32(ir, IMAGE_FORMAT) || arg >= VARIANT_MAX_ARGS ||
            !unit->variant.arg_facts[arg])
            return NULL;
        return ir_i64(ir, unit->variant.arg_facts[arg]);
    default:
        return NULL;
    }
}

void pass_fold_operations(struct unit *unit)
{
    FOR_EACH_INST(inst, unit->fn) {
        enum op op = op_of(inst);
        if (op == OP_NONE)
            continue;
        ir_before(&unit->ir, inst);
        LLVMValueRef answer = fold(unit, inst, op);
        if (answer) {
            ir_replace(inst, answer);
            unit->progress++;
        }
    }
}
