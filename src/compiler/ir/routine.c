#include "compiler/ir/routine.h"

#include <stdlib.h>

#include "base/text.h"
#include "compiler/ir/ops.h"

#define MARK "belay.routine"
#define KNOWN_SIZE "belay.size"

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
    LLVMAttributeRef known = LLVMGetStringAttributeAtIndex(
        fn, (LLVMAttributeIndex)LLVMAttributeFunctionIndex, KNOWN_SIZE, sizeof KNOWN_SIZE - 1);
    if (known)
        return (unsigned)strtoul(LLVMGetStringAttributeValue(known, &size), NULL, 10);
    FOR_EACH_INST(inst, fn) {
        LLVMValueRef called = op_of(inst) == OP_CALL ? LLVMGetCalledValue(inst) : NULL;
        size += called && !routine_is_rare(called) ? routine_size(called) : 1;
    }
    return size;
}

void routine_remember_size(LLVMValueRef fn)
{
    OWNED char *size = text_format("%u", routine_size(fn));
    ir_add_text_attribute(fn, KNOWN_SIZE, size);
}

bool routine_is_worth_calling(LLVMValueRef fn, unsigned size)
{
    enum { MIN_WORK = 8 }; /* instructions for each value, which takes a store and a load */
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(fn));
    return size >= MIN_WORK * (LLVMCountParams(fn) + ir_component_count(result));
}

void routine_set_convention(LLVMValueRef fn, unsigned convention)
{
    LLVMSetFunctionCallConv(fn, convention);
    FOR_EACH_USE(use, fn)
        if (LLVMIsACallInst(LLVMGetUser(use)))
            LLVMSetInstructionCallConv(LLVMGetUser(use), convention);
}

void routine_make_operation(struct ir *ir, LLVMValueRef fn)
{
    routine_set_convention(fn, op_convention(OP_CALL));
    ir_add_attribute(ir, fn, "memory", 0);
    ir_add_attribute(ir, fn, "willreturn", 0);
    ir_add_attribute(ir, fn, "nounwind", 0);
    ir_remove_attribute(fn, "convergent");
    FOR_EACH_USE(use, fn)
        if (LLVMIsACallInst(LLVMGetUser(use)))
            ir_remove_attribute(LLVMGetUser(use), "convergent");
}
