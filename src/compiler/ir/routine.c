#include "compiler/ir/routine.h"

#include "compiler/ir/ops.h"

#define MARK "belay.routine"

void routine_mark(LLVMValueRef fn)
{
    ir_add_text_attribute(fn, MARK, "");
}

bool is_routine(LLVMValueRef fn)
{
    return LLVMIsAFunction(fn) && ir_has_attribute(fn, MARK);
}

bool routine_is_rare(LLVMValueRef fn)
{
    return ir_has_attribute(fn, "cold");
}

unsigned routine_size(LLVMValueRef fn)
{
    unsigned size = 0;
    FOR_EACH_INST(inst, fn) {
        LLVMValueRef called = op_of(inst) == OP_CALL ? LLVMGetCalledValue(inst) : NULL;
        size += called && !routine_is_rare(called) ? routine_size(called) : 1;
    }
    return size;
}

void routine_set_convention(LLVMValueRef fn, unsigned convention)
{
    LLVMSetFunctionCallConv(fn, convention);
    FOR_EACH_USE(use, fn)
        if (LLVMIsACallInst(LLVMGetUser(use)))
            LLVMSetInstructionCallConv(LLVMGetUser(use), convention);
}
