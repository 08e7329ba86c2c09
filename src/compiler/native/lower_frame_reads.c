/* Reads from the frame what the last operations stand for: arguments, sizes, and the bases and
 * bounds of objects. All that is known to be needed is read once, on entry. Handles become numbers.
 * Needs: the entry point. Leaves: no operation but divisions. */
#include "compiler/ir/memory.h"
#include "compiler/native/passes.h"

static LLVMValueRef read_invariant(struct ir *ir, LLVMTypeRef type, LLVMValueRef base,
                                   LLVMValueRef offset)
{
    LLVMValueRef load = ir_load(ir, type, ir_offset(ir, base, offset));
    ir_set_metadata(ir, load, "invariant.load", LLVMMDNodeInContext2(ir->context, NULL, 0));
    return load;
}

struct tables {
    LLVMValueRef frame, values, arena, bounds;
};

static LLVMValueRef read_field(struct ir *ir, const struct tables *tables, LLVMTypeRef type,
                               LLVMValueRef handle, LLVMValueRef field)
{
    LLVMValueRef row =
        ir_binary_int(ir, LLVMMul, LLVMBuildPtrToInt(ir->builder, handle, ir->i64, ""),
                      sizeof(struct abi_bounds));
    return read_invariant(ir, type, tables->bounds, ir_binary(ir, LLVMAdd, row, field));
}

static LLVMValueRef read_base(struct unit *unit, const struct tables *tables, LLVMValueRef handle)
{
    struct ir *ir = &unit->ir;
    const struct object *object = unit_object(unit, handle);
    switch (object ? object->home : HOME_CALLER) {
    case HOME_VALUES:
        return ir_offset(ir, tables->values, ir_i64(ir, object->offset));
    case HOME_ARENA:
        return ir_offset(ir, tables->arena, ir_i64(ir, object->offset));
    case HOME_PRIVATE:
        return ir_offset(ir, tables->arena, ir_i64(ir, unit->arena_bytes + object->offset));
    case HOME_CONSTANT:
        return LLVMConstPointerCast(object->variable, ir->ptr);
    default:
        return read_field(ir, tables, ir->ptr, handle,
                          ir_i64(ir, offsetof(struct abi_bounds, base)));
    }
}

static LLVMValueRef read(struct unit *unit, const struct tables *tables, LLVMValueRef inst,
                         enum op op)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef first = LLVMGetOperand(inst, 0);
    switch (op) {
    case OP_ARG:
        return read_invariant(ir, LLVMTypeOf(inst), tables->values, first);
    case OP_SETTING:
        return ir_load(ir, ir->i64, ir_offset(ir, tables->frame, first));
    case OP_BASE:
        return read_base(unit, tables, first);
    case OP_FIELD:
        return read_field(ir, tables, ir->i64, first, LLVMGetOperand(inst, 1));
    default:
        return tables->frame;
    }
}

/* The same node for all calls of one operation with the same constants. */
static LLVMMetadataRef question_of(struct ir *ir, LLVMValueRef inst)
{
    LLVMMetadataRef parts[3] = {0};
    for (unsigned i = 0; i < MIN((size_t)LLVMGetNumOperands(inst), COUNT(parts)); i++)
        parts[i] = LLVMValueAsMetadata(LLVMGetOperand(inst, i));
    return LLVMMDNodeInContext2(ir->context, parts, COUNT(parts));
}

static void number_handles(struct unit *unit)
{
    ARRAY_FOR_EACH(object, &unit->objects)
        if (!LLVMIsAGlobalVariable(object->handle))
            object->handle = NULL; /* it goes with that of object 0 */
    ARRAY_FOR_EACH(object, &unit->objects)
        if (object->handle) {
            LLVMReplaceAllUsesWith(
                object->handle,
                LLVMConstIntToPtr(ir_i64(&unit->ir, unit_number(unit, object)), unit->ir.ptr));
            LLVMDeleteGlobal(object->handle);
            object->handle = NULL;
        }
}

void pass_lower_frame_reads(struct unit *unit)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef frame = LLVMGetParam(unit->fn, 0),
                 start = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(unit->fn));
    while (LLVMIsAAllocaInst(start))
        start = LLVMGetNextInstruction(start);
    ir_before(ir, start);
    struct tables tables = {
        .frame = frame,
        .values =
            read_invariant(ir, ir->ptr, frame, ir_i64(ir, offsetof(struct abi_frame, values))),
        .arena = read_invariant(ir, ir->ptr, frame, ir_i64(ir, offsetof(struct abi_frame, arena))),
        .bounds =
            read_invariant(ir, ir->ptr, frame, ir_i64(ir, offsetof(struct abi_frame, bounds))),
    };
    OWNED struct map answers = {0};
    FOR_EACH_INST(inst, unit->fn) {
        enum op op = op_of(inst);
        if (op == OP_NONE || op == OP_DIVIDE)
            continue;
        if (!LLVMIsAConstant(LLVMGetOperand(inst, 0))) {
            ir_before(ir, inst);
            ir_replace(inst, read(unit, &tables, inst, op));
            continue;
        }
        LLVMMetadataRef question = question_of(ir, inst);
        if (!map_get(&answers, question)) {
            ir_before(ir, LLVMGetNextInstruction(tables.bounds));
            map_put(&answers, question, read(unit, &tables, inst, op));
        }
        ir_replace(inst, map_get(&answers, question));
    }
    number_handles(unit);
}
