/* A call of a routine becomes one of its vector form, which is built once for each width. That
 * takes a vector for each argument and then a mask of 32-bit lanes, and returns a struct with a
 * vector for each component of the result.
 *
 * The vectoriser reads functions without parameters or result. So it is given a copy of the routine
 * in which operations stand for those, and which runs only if the last parameter is set. Inactive
 * lanes then take no rare branch and prolong no loop. */
#include <assert.h>

#include <llvm-c/DebugInfo.h>

#include "base/alloc.h"
#include "compiler/edit/clone.h"
#include "compiler/ir/routine.h"
#include "compiler/vectorise/packing.h"
#include "compiler/vectorise/passes.h"
#include "compiler/vectorise/widen.h"

static LLVMValueRef build_parameter(struct unit *unit, LLVMTypeRef type, unsigned index)
{
    return op_build(unit, OP_PARAMETER, type, (LLVMValueRef[]){ir_i32(&unit->ir, index)}, 1);
}

static LLVMTypeRef result_type(const struct widener *w, LLVMTypeRef scalar)
{
    unsigned count = ir_component_count(scalar);
    OWNED LLVMTypeRef *parts = alloc_array(count, sizeof(LLVMTypeRef));
    for (unsigned c = 0; c < count; c++)
        parts[c] = wide_part_type(w, ir_component_type(scalar, c));
    return LLVMStructTypeInContext(w->ir->context, parts, count, false);
}

/* A routine has one return. */
static LLVMValueRef copy_as_region(struct unit *unit, LLVMValueRef routine)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef fn = clone_new_function(ir, "routine");
    LLVMBasicBlockRef start = LLVMAppendBasicBlockInContext(ir->context, fn, "start");
    OWNED struct map copies = {0};
    ir_at_end_without_line(ir, start);
    unsigned count = LLVMCountParams(routine);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef param = LLVMGetParam(routine, i);
        map_put(&copies, param, build_parameter(unit, LLVMTypeOf(param), i));
    }
    LLVMValueRef is_active =
        ir_compare_int(ir, LLVMIntSLT, build_parameter(unit, ir->i32, count), 0);
    clone_function(ir, fn, routine, &copies);
    LLVMBasicBlockRef end = LLVMAppendBasicBlockInContext(ir->context, fn, "end");
    ir_at_end(ir, start);
    LLVMBuildCondBr(ir->builder, is_active, map_get(&copies, LLVMGetEntryBasicBlock(routine)), end);
    LLVMValueRef result = NULL;
    FOR_EACH_INST(inst, fn)
        if (LLVMIsAReturnInst(inst)) {
            assert(!result);
            ir_before(ir, inst);
            result =
                op_build(unit, OP_RESULT, ir->none, (LLVMValueRef[]){LLVMGetOperand(inst, 0)}, 1);
            ir_replace(inst, LLVMBuildBr(ir->builder, end));
        }
    ir_at_end(ir, end);
    LLVMBuildRetVoid(ir->builder);
    return fn;
}

/* Gives the operations their meaning. The result waits in a variable until the function ends. */
static void bind_to_function(struct ir *ir, LLVMValueRef fn)
{
    ir_at_end(ir, LLVMGetEntryBasicBlock(fn));
    LLVMValueRef result = ir_variable(ir, LLVMGetReturnType(LLVMGlobalGetValueType(fn)));
    FOR_EACH_INST(inst, fn) {
        ir_before(ir, inst);
        if (op_of(inst) == OP_PARAMETER) {
            ir_replace(inst, LLVMGetParam(fn, (unsigned)op_constant(inst, 0)));
        } else if (op_of(inst) == OP_RESULT) {
            ir_set(ir, result, LLVMGetOperand(inst, 0));
            LLVMInstructionEraseFromParent(inst);
        } else if (LLVMIsAReturnInst(inst)) {
            ir_replace(inst, LLVMBuildRet(ir->builder, ir_get(ir, result)));
        }
    }
}

/* Leaves the builder where it was, at the end of a block. */
static LLVMValueRef build_vector_form(struct widener *w, LLVMValueRef routine, const char *name,
                                      LLVMTypeRef type)
{
    struct ir *ir = w->ir;
    LLVMBasicBlockRef caller = ir_here(ir);
    LLVMMetadataRef location = LLVMGetCurrentDebugLocation2(ir->builder);
    struct region region = {
        .fn = copy_as_region(w->unit, routine), .width = w->width, .is_routine = true};
    bool has_whole_vectors = w->unit->has_whole_vectors; /* the width suits only the kernel's */
    w->unit->has_whole_vectors = false;
    packing_split(ir, region.fn);
    pass_widen(w->unit, &region);
    w->unit->has_whole_vectors = has_whole_vectors;
    LLVMValueRef fn = LLVMAddFunction(ir->module, name, type);
    ir_move_blocks(region.fn, fn);
    bind_to_function(ir, fn);
    LLVMSetLinkage(fn, LLVMInternalLinkage);
    routine_mark(fn);
    ir_add_attribute(ir, fn, "memory", 0);
    ir_add_attribute(ir, fn, "willreturn", 0);
    if (routine_is_rare(routine))
        ir_add_attribute(ir, fn, "cold", 0);
    ir_at_end(ir, caller);
    LLVMSetCurrentDebugLocation2(ir->builder, location);
    return fn;
}

static void call_vector_form(struct widener *w, LLVMValueRef call)
{
    struct ir *ir = w->ir;
    unsigned count = ir_operand_count(call);
    LLVMValueRef routine = LLVMGetCalledValue(call);
    OWNED LLVMValueRef *args = alloc_array(count + 1, sizeof(LLVMValueRef));
    OWNED LLVMTypeRef *types = alloc_array(count + 1, sizeof(LLVMTypeRef));
    for (unsigned i = 0; i < count; i++)
        args[i] = wide_part(w, LLVMGetOperand(call, i), 0);
    args[count++] =
        LLVMBuildSExt(ir->builder, mask_flags(w, w->mask), wide_part_type(w, ir->i32), "");
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(args[i]);
    OWNED char *name = text_format("belay.vector%u.%s", w->width, ir_name(routine));
    LLVMValueRef fn = LLVMGetNamedFunction(ir->module, name);
    if (!fn)
        fn = build_vector_form(
            w, routine, name,
            LLVMFunctionType(result_type(w, LLVMTypeOf(call)), types, count, false));
    LLVMValueRef result = ir_call(ir, fn, args, count);
    for (unsigned c = 0; c < ir_component_count(LLVMTypeOf(call)); c++)
        wide_define(w, call)->parts[c] = ir_component(ir, result, c);
}

static void give_result(struct widener *w, LLVMValueRef value)
{
    LLVMValueRef result = LLVMGetPoison(result_type(w, LLVMTypeOf(value)));
    for (unsigned c = 0; c < ir_component_count(LLVMTypeOf(value)); c++)
        result = ir_with_component(w->ir, result, c, wide_part(w, value, c));
    op_build(w->unit, OP_RESULT, w->ir->none, &result, 1);
}

bool widen_call(struct widener *w, LLVMValueRef inst)
{
    switch (op_of(inst)) {
    case OP_CALL:
        call_vector_form(w, inst);
        return true;
    case OP_PARAMETER:
        wide_define(w, inst)->parts[0] = build_parameter(
            w->unit, wide_part_type(w, LLVMTypeOf(inst)), (unsigned)op_constant(inst, 0));
        return true;
    case OP_RESULT:
        give_result(w, LLVMGetOperand(inst, 0));
        return true;
    default:
        return false;
    }
}
