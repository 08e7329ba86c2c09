/* The attributes of functions and calls, as ir.h declares them. */
#include <assert.h>
#include <string.h>

#include "compiler/ir/ir.h"

#define WHOLE_FUNCTION ((unsigned)LLVMAttributeFunctionIndex)

void ir_add_attribute(struct ir *ir, LLVMValueRef fn, const char *name, uint64_t value)
{
    unsigned kind = ir_attribute_kind(name);
    assert(kind);
    (LLVMIsACallInst(fn) ? LLVMAddCallSiteAttribute : LLVMAddAttributeAtIndex)(
        fn, WHOLE_FUNCTION, LLVMCreateEnumAttribute(ir->context, kind, value));
}

void ir_add_text_attribute(LLVMValueRef fn, const char *name, const char *value)
{
    LLVMAddAttributeAtIndex(fn, WHOLE_FUNCTION,
                            LLVMCreateStringAttribute(LLVMGetValueContext(fn), name,
                                                      (unsigned)strlen(name), value,
                                                      (unsigned)strlen(value)));
}

bool ir_has_attribute(LLVMValueRef fn, const char *name)
{
    unsigned kind = ir_attribute_kind(name);
    return kind ? LLVMGetEnumAttributeAtIndex(fn, WHOLE_FUNCTION, kind)
                : LLVMGetStringAttributeAtIndex(fn, WHOLE_FUNCTION, name, (unsigned)strlen(name));
}

void ir_remove_attribute(LLVMValueRef fn, const char *name)
{
    (LLVMIsACallInst(fn) ? LLVMRemoveCallSiteEnumAttribute : LLVMRemoveEnumAttributeAtIndex)(
        fn, WHOLE_FUNCTION, ir_attribute_kind(name));
}
