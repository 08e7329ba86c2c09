/* Has the kernel entered through a function that aligns the stack to a cache line, and tells LLVM
 * that it always is. LLVM would otherwise spill vector registers wherever the caller has left the
 * stack, and each spill of a whole line would touch two. Aligning it in every function instead
 * would cost each a register. Needs: the descriptor, and a module that has not been given its CPU.
 */
#include <string.h>

#include "compiler/native/passes.h"
#include "compiler/target/target.h"

void pass_align_stack(struct unit *unit)
{
    struct ir *ir = &unit->ir;
    static const char flag[] = "override-stack-alignment";
    LLVMAddModuleFlag(ir->module, LLVMModuleFlagBehaviorError, flag, strlen(flag),
                      LLVMValueAsMetadata(ir_i32(ir, unit->target->line_bytes)));
    if (!LLVMGetFirstUse(unit->fn))
        return;
    LLVMValueRef entry =
        LLVMAddFunction(ir->module, "belay_enter", LLVMGlobalGetValueType(unit->fn));
    LLVMSetLinkage(entry, LLVMInternalLinkage);
    ir_add_text_attribute(entry, "stackrealign", "");
    LLVMReplaceAllUsesWith(unit->fn, entry);
    ir_at_end_without_line(ir, LLVMAppendBasicBlockInContext(ir->context, entry, ""));
    LLVMValueRef args[] = {LLVMGetParam(entry, 0), LLVMGetParam(entry, 1)};
    ir_call(ir, unit->fn, args, COUNT(args));
    LLVMBuildRetVoid(ir->builder);
}
