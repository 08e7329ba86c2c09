/* After Braun and others: a load looks backwards for its value, and leaves a phi wherever ways
 * meet. Those that merge nothing are then removed. */
#include "compiler/ir/ssa.h"

#include "base/map.h"

struct variable {
    LLVMValueRef alloca;
    struct map last_stores; /* by block */
    value_list exposed;     /* loads that no store precedes in their block */
    /* While it is promoted. */
    struct map entry_values; /* by block */
    value_list phis;
};

static bool is_promotable(LLVMValueRef alloca)
{
    FOR_EACH_USE(use, alloca) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsALoadInst(user) && !LLVMIsAStoreInst(user))
            return false;
        LLVMValueRef value = LLVMIsALoadInst(user) ? user : LLVMGetOperand(user, 0);
        if (value == alloca || LLVMGetVolatile(user) ||
            LLVMTypeOf(value) != LLVMGetAllocatedType(alloca))
            return false;
    }
    return true;
}

/* Leaves each variable with its exposed loads, and with the last store of each block. */
static void resolve_within(const struct map *variables, LLVMBasicBlockRef block)
{
    FOR_EACH_INST_IN(inst, block) {
        bool is_store = LLVMIsAStoreInst(inst);
        struct variable *variable = is_store || LLVMIsALoadInst(inst)
                                        ? map_get(variables, LLVMGetOperand(inst, is_store))
                                        : NULL;
        if (!variable)
            continue;
        LLVMValueRef earlier = map_get(&variable->last_stores, block);
        if (is_store) {
            map_put(&variable->last_stores, block, inst);
            if (earlier)
                LLVMInstructionEraseFromParent(earlier);
        } else if (earlier) {
            ir_replace(inst, LLVMGetOperand(earlier, 0));
        } else {
            ARRAY_PUSH(&variable->exposed, inst);
        }
    }
}

static LLVMBasicBlockRef source_of(LLVMUseRef edge)
{
    return LLVMGetInstructionParent(LLVMGetUser(edge));
}

static LLVMValueRef value_on_entry(struct ir *ir, struct variable *variable,
                                   LLVMBasicBlockRef block)
{
    LLVMTypeRef type = LLVMGetAllocatedType(variable->alloca);
    while (!map_get(&variable->entry_values, block)) {
        LLVMUseRef edge = LLVMGetFirstUse(LLVMBasicBlockAsValue(block));
        if (!edge)
            return LLVMGetUndef(type);
        if (LLVMGetNextUse(edge)) {
            LLVMPositionBuilderBefore(ir->builder, LLVMGetFirstInstruction(block));
            LLVMSetCurrentDebugLocation2(ir->builder, NULL);
            LLVMValueRef phi = LLVMBuildPhi(ir->builder, type, "");
            ARRAY_PUSH(&variable->phis, phi);
            map_put(&variable->entry_values, block, phi);
            break;
        }
        block = source_of(edge);
        if (map_get(&variable->last_stores, block))
            return LLVMGetOperand(map_get(&variable->last_stores, block), 0);
    }
    return map_get(&variable->entry_values, block);
}

static void connect_phis(struct ir *ir, struct variable *variable)
{
    for (size_t i = 0; i < variable->phis.count; i++) {
        LLVMValueRef phi = variable->phis.items[i];
        FOR_EACH_USE(edge, LLVMBasicBlockAsValue(LLVMGetInstructionParent(phi))) {
            LLVMBasicBlockRef from = source_of(edge);
            LLVMValueRef store = map_get(&variable->last_stores, from);
            LLVMValueRef value =
                store ? LLVMGetOperand(store, 0) : value_on_entry(ir, variable, from);
            LLVMAddIncoming(phi, &value, &from, 1);
        }
    }
}

/* The one value other than itself that a phi takes, or NULL. */
static LLVMValueRef only_value(LLVMValueRef phi)
{
    LLVMValueRef only = NULL;
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef value = LLVMGetIncomingValue(phi, i);
        if (value != phi && only && value != only)
            return NULL;
        only = value == phi ? only : value;
    }
    return only;
}

static void remove_idle_phis(value_list *work)
{
    struct map removed = {0};
    while (work->count) {
        LLVMValueRef phi = work->items[--work->count];
        LLVMValueRef only = map_get(&removed, phi) ? NULL : only_value(phi);
        if (!only)
            continue;
        FOR_EACH_USE(use, phi)
            if (LLVMIsAPHINode(LLVMGetUser(use)))
                ARRAY_PUSH(work, LLVMGetUser(use));
        map_put(&removed, phi, work);
        ir_replace(phi, only);
    }
    map_free(&removed);
}

static void promote(struct ir *ir, struct variable *variable)
{
    ARRAY_FOR_EACH(load, &variable->exposed)
        ir_replace(*load, value_on_entry(ir, variable, LLVMGetInstructionParent(*load)));
    connect_phis(ir, variable);
    MAP_FOR_EACH(entry, &variable->last_stores)
        LLVMInstructionEraseFromParent(entry->value);
    LLVMInstructionEraseFromParent(variable->alloca);
    remove_idle_phis(&variable->phis);
    map_free(&variable->last_stores);
    map_free(&variable->entry_values);
    ARRAY_FREE(&variable->exposed);
    ARRAY_FREE(&variable->phis);
}

void ssa_promote(struct ir *ir, LLVMValueRef fn)
{
    struct map by_alloca = {0};
    ARRAY(struct variable) variables = {0};
    FOR_EACH_INST_IN(inst, LLVMGetEntryBasicBlock(fn))
        if (LLVMIsAAllocaInst(inst) && is_promotable(inst))
            ARRAY_PUSH(&variables, (struct variable){.alloca = inst});
    ARRAY_FOR_EACH(variable, &variables)
        map_put(&by_alloca, variable->alloca, variable);
    FOR_EACH_BLOCK(block, fn)
        resolve_within(&by_alloca, block);
    ARRAY_FOR_EACH(variable, &variables)
        promote(ir, variable);
    map_free(&by_alloca);
    ARRAY_FREE(&variables);
}
