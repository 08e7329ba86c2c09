/* Tells the debugger how to find each listed variable from the kernel's abi_frame, which always
 * says whose turn it is. Needs: the finished entry point. Adds: one store on entry. */
#include <dwarf.h>

#include <llvm-c/DebugInfo.h>

#include "compiler/debug/passes.h"

/* From the address of the slot that holds the frame's. */
static LLVMMetadataRef way_to(const struct unit *unit, LLVMDIBuilderRef builder, unsigned number)
{
    uint64_t base = number * sizeof(struct abi_bounds) + offsetof(struct abi_bounds, base);
    // clang-format off
    uint64_t shared[] = {
        DW_OP_deref,
        DW_OP_plus_uconst, offsetof(struct abi_frame, bounds), DW_OP_deref,
        DW_OP_plus_uconst, base, DW_OP_deref};
    uint64_t private[] = {
        DW_OP_deref, DW_OP_dup,
        DW_OP_plus_uconst, offsetof(struct abi_frame, bounds), DW_OP_deref,
        DW_OP_plus_uconst, base, DW_OP_deref,
        DW_OP_swap, DW_OP_plus_uconst, offsetof(struct abi_frame, private_offset), DW_OP_deref,
        DW_OP_plus};
    // clang-format on
    return unit->objects.items[number].home == HOME_PRIVATE
               ? LLVMDIBuilderCreateExpression(builder, private, COUNT(private))
               : LLVMDIBuilderCreateExpression(builder, shared, COUNT(shared));
}

void pass_locate_variables(struct unit *unit)
{
    if (!unit->variables.count)
        return;
    struct ir *ir = &unit->ir;
    ir_before(ir, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(unit->fn)));
    LLVMSetCurrentDebugLocation2(ir->builder, NULL);
    LLVMValueRef slot = LLVMBuildAlloca(ir->builder, ir->ptr, "frame");
    LLVMValueRef store = ir_store(ir, LLVMGetParam(unit->fn, 0), slot);
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(ir->module);
    ARRAY_FOR_EACH(variable, &unit->variables) {
        const struct object *object = &unit->objects.items[variable->object];
        if (object->home != HOME_NONE && !object->is_interleaved)
            LLVMDIBuilderInsertDeclareRecordBefore(builder, slot, variable->description,
                                                   way_to(unit, builder, variable->object),
                                                   variable->location, store);
    }
    LLVMDisposeDIBuilder(builder);
}
