/* Marks the program's calls of the image functions, the asynchronous copies and wait_group_events,
 * whose inlined code no longer shows what they were. See build.h.
 * Needs: IR as the front end left it. Keeps: the control-flow graph. */
#include <string.h>

#include <llvm-c/DebugInfo.h>

#include "compiler/misuse/build.h"
#include "compiler/misuse/passes.h"
#include "compiler/portable/vendor.h"

static void mark_pixel(struct unit *unit, LLVMValueRef call, const struct signature *signature)
{
    const char *suffix = strstr(signature->name, "_image") + strlen("_image");
    bool has_sampler = signature->parameters[1].sort == SORT_SAMPLER;
    unsigned use = *suffix == 'f'             ? PIXEL_FLOAT
                   : *suffix == 'h'           ? PIXEL_HALF
                   : unit_is_from_spirv(unit) ? PIXEL_INTEGER
                   : *suffix == 'i'           ? PIXEL_SIGNED
                                              : PIXEL_UNSIGNED;
    use |= *signature->name == 'w' ? PIXEL_WRITTEN : 0U;
    use |= has_sampler && !strcmp(signature->parameters[2].type, "int") ? PIXEL_AT_INTEGERS : 0U;
    const LLVMValueRef operands[MARK_OPERAND_COUNT] = {ir_i64(&unit->ir, use)};
    mark_build(unit, MARK_IMAGE, LLVMGetOperand(call, 0), operands);
    if (has_sampler && unit_looks_for(unit, KIND_IMAGE_MISUSE))
        mark_build(unit, MARK_SAMPLER, LLVMGetOperand(call, 1), operands);
}

/* Where a copy has gaps, only its first element counts. */
static LLVMValueRef build_bytes(struct ir *ir, LLVMValueRef call, const struct signature *signature,
                                unsigned side)
{
    const struct parameter *element = &signature->parameters[0];
    LLVMValueRef count = LLVMGetOperand(call, 2);
    if (strstr(signature->name, "strided") && ir_space(LLVMGetOperand(call, side)) != SPACE_LOCAL)
        count = ir_select(ir, ir_compare_int(ir, LLVMIntEQ, LLVMGetOperand(call, 3), 1), count,
                          ir_at_most(ir, count, 1));
    return ir_binary_int(ir, LLVMMul, count,
                         (int64_t)element->component_bytes *
                             (element->width == 3 ? 4 : element->width));
}

/* The mark follows the call, so that the copy's own accesses meet only earlier copies. */
static void mark_copy(struct unit *unit, LLVMValueRef call, const struct signature *signature)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef to = LLVMGetOperand(call, 0), from = LLVMGetOperand(call, 1);
    LLVMPositionBuilderBefore(ir->builder, LLVMGetNextInstruction(call));
    LLVMValueRef source =
        mark_build(unit, MARK_SOURCE, from,
                   (LLVMValueRef[MARK_OPERAND_COUNT]){build_bytes(ir, call, signature, 1),
                                                      ir_i64(ir, ir_space(from))});
    LLVMValueRef given =
        LLVMBuildPtrToInt(ir->builder, LLVMGetOperand(call, signature->count - 1), ir->i64, "");
    LLVMValueRef event = mark_build(unit, MARK_COPY, to,
                                    (LLVMValueRef[]){build_bytes(ir, call, signature, 0),
                                                     ir_i64(ir, ir_space(to)), source, given});
    LLVMReplaceAllUsesWith(call, LLVMBuildIntToPtr(ir->builder, event, LLVMTypeOf(call), ""));
}

static void mark_call(struct unit *unit, LLVMValueRef call)
{
    struct ir *ir = &unit->ir;
    struct signature signature;
    if ((!vendor_read_call(call, &signature) && !mangled_read(ir_callee_name(call), &signature)) ||
        signature.count != ir_operand_count(call) || signature.count < 2)
        return;
    ir_before(ir, call);
    if (text_has_prefix(signature.name, "read_image") ||
        text_has_prefix(signature.name, "write_image"))
        mark_pixel(unit, call, &signature);
    else if (text_has_prefix(signature.name, "async_work_group_"))
        mark_copy(unit, call, &signature);
    else if (!strcmp(signature.name, "wait_group_events"))
        mark_build(unit, MARK_WAIT, LLVMGetOperand(call, 1),
                   (LLVMValueRef[MARK_OPERAND_COUNT]){
                       LLVMBuildSExt(ir->builder, LLVMGetOperand(call, 0), ir->i64, "")});
}

/* A program's own overload may have such a name. */
static bool is_wanted(const struct unit *unit, LLVMValueRef fn)
{
    const char *name = ir_name(fn);
    if (LLVMGetSubprogram(fn))
        return false;
    if (strstr(name, "ocl_event"))
        return unit_looks_for(unit, KIND_UNWAITED_COPY);
    return strstr(name, "ocl_image") &&
           (unit_looks_for(unit, KIND_IMAGE_MISUSE) || unit_looks_for(unit, KIND_WRITE_ONLY_READ));
}

void pass_mark_calls(struct unit *unit)
{
    FOR_EACH_FUNCTION(fn, unit->ir.module)
        for (LLVMUseRef use = is_wanted(unit, fn) ? LLVMGetFirstUse(fn) : NULL; use;
             use = LLVMGetNextUse(use)) {
            LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
            if (call &&
                !unit_is_library(unit, LLVMGetBasicBlockParent(LLVMGetInstructionParent(call))))
                mark_call(unit, call);
        }
}
