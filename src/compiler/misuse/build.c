#include "compiler/misuse/build.h"

LLVMValueRef mark_build(struct unit *unit, enum mark sort, LLVMValueRef pointer,
                        const LLVMValueRef operands[MARK_OPERAND_COUNT])
{
    struct ir *ir = &unit->ir;
    LLVMValueRef args[MARK_OPERAND + MARK_OPERAND_COUNT] = {
        pointer ? LLVMBuildPointerCast(ir->builder, pointer, ir->ptr, "") : LLVMConstNull(ir->ptr),
        ir_i64(ir, 0), ir_i32(ir, sort)};
    for (unsigned i = 0; i < MARK_OPERAND_COUNT; i++)
        args[MARK_OPERAND + i] = operands[i] ? operands[i] : ir_i64(ir, 0);
    unit->has_marks = true;
    return op_build(unit, OP_MARK, ir->i64, args, COUNT(args));
}

enum mark mark_of(LLVMValueRef value)
{
    return op_of(value) == OP_MARK ? (enum mark)op_constant(value, MARK_SORT) : MARK_NONE;
}

void misuse_build(struct unit *unit, LLVMValueRef inst, struct abi_misuse misuse,
                  LLVMValueRef condition, LLVMValueRef value)
{
    struct ir *ir = &unit->ir;
    if (condition && LLVMIsNull(condition))
        return;
    unsigned site = unit_add_site(unit, inst, SITE_MISUSE);
    unit->sites.items[site].misuse = misuse;
    unit->has_misuses = true;
    LLVMValueRef args[] = {ir_i32(ir, site), ir_i64(ir, 1),
                           condition ? condition : ir_int(ir->i1, 1),
                           value ? value : ir_i64(ir, 0)};
    op_build(unit, OP_MISUSE, ir->none, args, COUNT(args));
}

LLVMValueRef handle_build_number(struct unit *unit, LLVMValueRef handle)
{
    struct ir *ir = &unit->ir;
    const struct object *object = unit_object(unit, handle);
    if (object)
        return ir_i64(ir, unit_number(unit, object));
    LLVMValueRef word =
        op_build(unit, OP_ENCODE, ir->i64, (LLVMValueRef[]){handle, ir_i64(ir, 0)}, 2);
    return op_build(unit, OP_DECODE_NUMBER, ir->i64, &word, 1);
}

void misuse_build_for_argument(struct unit *unit, LLVMValueRef inst, unsigned arg,
                               LLVMValueRef condition, enum site_kind kind)
{
    const struct variant_misuses *wanted = &unit->variant.misuses;
    uint64_t object = arg + OBJECT_FIRST_ARG;
    if (kind != SITE_STORE && variant_has_arg(wanted->write_only, arg))
        misuse_build(unit, inst, (struct abi_misuse){MISUSE_WRITE_ONLY, object, .detail = kind},
                     condition, NULL);
    if (kind != SITE_STORE && variant_has_arg(wanted->aliased, arg))
        misuse_build(unit, inst, (struct abi_misuse){MISUSE_ALIASED_READ, .object = object},
                     condition, NULL);
    if (kind != SITE_LOAD && variant_has_arg(wanted->aliased, arg))
        misuse_build(unit, inst, (struct abi_misuse){MISUSE_ALIASED_WRITE, .object = object},
                     condition, NULL);
}
