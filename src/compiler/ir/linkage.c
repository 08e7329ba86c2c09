#include "compiler/ir/linkage.h"

#include <string.h>

#include "compiler/ir/ir.h"

static bool is_variable(LLVMValueRef global)
{
    return !LLVMIsDeclaration(global) && ir_space(global) == SPACE_GLOBAL &&
           !LLVMIsGlobalConstant(global);
}

/* A bit for each address space that a pointer within the type may lead to. */
static unsigned spaces_within(LLVMTypeRef type)
{
    unsigned spaces = 0;
    switch (LLVMGetTypeKind(type)) {
    case LLVMPointerTypeKind:
        spaces = LLVMGetPointerAddressSpace(type);
        return 1U << (spaces == SPACE_CONSTANT ? SPACE_CONSTANT : SPACE_GLOBAL);
    case LLVMArrayTypeKind:
        return spaces_within(LLVMGetElementType(type));
    case LLVMStructTypeKind:
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            spaces |= spaces_within(LLVMStructGetTypeAtIndex(type, i));
        return spaces;
    default:
        return 0;
    }
}

static void make_external(LLVMValueRef global, value_list *work)
{
    if (LLVMGetLinkage(global) != LLVMInternalLinkage)
        return;
    if (!*ir_name(global))
        ir_rename(global, "unnamed");
    LLVMSetLinkage(global, LLVMExternalLinkage);
    ARRAY_PUSH(work, global);
}

static void add_named(LLVMValueRef constant, value_list *work)
{
    if (LLVMIsAGlobalVariable(constant))
        make_external(constant, work);
    else if (!LLVMIsAGlobalValue(constant))
        for (unsigned i = 0; i < ir_operand_count(constant); i++)
            add_named(LLVMGetOperand(constant, i), work);
}

static void add_namers(LLVMValueRef constant, value_list *work)
{
    FOR_EACH_USE(use, constant) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAGlobalVariable(user))
            make_external(user, work);
        else if (LLVMIsAConstant(user))
            add_namers(user, work);
    }
}

void linkage_choose(LLVMModuleRef module)
{
    unsigned spaces = 0;
    FOR_EACH_GLOBAL(global, module) {
        if (LLVMIsDeclaration(global) || !strncmp(ir_name(global), "llvm.", strlen("llvm.")))
            continue;
        LLVMSetLinkage(global, LLVMInternalLinkage);
        LLVMSetUnnamedAddress(global, LLVMNoUnnamedAddr);
        spaces |= is_variable(global) ? spaces_within(LLVMGlobalGetValueType(global)) : 0;
    }
    OWNED value_list work = {0};
    FOR_EACH_GLOBAL(global, module)
        if (is_variable(global) ||
            (ir_space(global) <= SPACE_CONSTANT && spaces >> ir_space(global) & 1))
            make_external(global, &work);
    while (work.count) {
        LLVMValueRef global = work.items[--work.count];
        add_named(LLVMGetInitializer(global), &work);
        add_namers(global, &work);
    }
}
