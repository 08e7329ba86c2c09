#include "compiler/prepare/share_calls.h"

#include "compiler/analysis/cfg.h"
#include "compiler/edit/ssa.h"
#include "compiler/prepare/place.h"

typedef ARRAY(value_list) group_list;

/* A place in a private variable. Through a phi, it would keep that in memory. No base for any other
 * value. */
static struct place private_place(struct ir *ir, LLVMValueRef value)
{
    struct place place = place_of(ir, value);
    return LLVMIsAAllocaInst(place.base) ? place : (struct place){0};
}

static LLVMValueRef point_at(struct ir *ir, struct place place, LLVMTypeRef type)
{
    return LLVMBuildPointerCast(ir->builder, ir_offset(ir, place.base, ir_i64(ir, place.offset)),
                                type, "");
}

static bool is_same_place(struct ir *ir, LLVMValueRef call, LLVMValueRef other, unsigned arg)
{
    struct place one = private_place(ir, LLVMGetOperand(call, arg)),
                 two = private_place(ir, LLVMGetOperand(other, arg));
    return one.base == two.base && one.offset == two.offset;
}

static bool has_same_places(struct ir *ir, LLVMValueRef call, LLVMValueRef other)
{
    for (unsigned i = 0; i < ir_operand_count(call); i++)
        if (!is_same_place(ir, call, other, i))
            return false;
    return true;
}

static void free_groups(group_list *groups)
{
    ARRAY_FOR_EACH(group, groups)
        ARRAY_FREE(group);
    ARRAY_FREE(groups);
}

/* Empty if there would be too many. */
static group_list group_by_places(struct ir *ir, const value_list *calls, size_t most_groups)
{
    group_list groups = {0};
    ARRAY_FOR_EACH(call, calls) {
        size_t i = 0;
        while (i < groups.count && !has_same_places(ir, groups.items[i].items[0], *call))
            i++;
        if (i == most_groups) {
            free_groups(&groups);
            break;
        }
        if (i < groups.count || ARRAY_PUSH(&groups, (value_list){0}))
            ARRAY_PUSH(&groups.items[i], *call);
    }
    return groups;
}

/* `jumps` has the branch that stands for each call. */
static LLVMValueRef merge_argument(struct ir *ir, const value_list *calls, const value_list *jumps,
                                   LLVMBasicBlockRef shared, unsigned arg)
{
    LLVMValueRef first = LLVMGetOperand(calls->items[0], arg);
    struct place place = private_place(ir, first);
    ARRAY_FOR_EACH(call, calls)
        place.base = is_same_place(ir, calls->items[0], *call, arg) ? place.base : NULL;
    ir_at_end(ir, shared);
    if (place.base)
        return point_at(ir, place, LLVMTypeOf(first));
    ir_before(ir, LLVMGetFirstInstruction(shared));
    LLVMValueRef phi = LLVMBuildPhi(ir->builder, LLVMTypeOf(first), "");
    for (size_t i = 0; i < jumps->count; i++)
        ir_add_incoming(phi, LLVMGetOperand(calls->items[i], arg),
                        LLVMGetInstructionParent(jumps->items[i]));
    return phi;
}

/* Each call gets a copy of the result, which the next call would replace. */
static void lead_back(struct ir *ir, const value_list *calls, LLVMValueRef merged,
                      LLVMValueRef number)
{
    LLVMBasicBlockRef shared = ir_here(ir);
    LLVMValueRef way_back = LLVMBuildSwitch(
        ir->builder, number, LLVMGetInstructionParent(calls->items[0]), (unsigned)calls->count);
    for (size_t i = 0; i < calls->count; i++) {
        LLVMValueRef call = calls->items[i], result = NULL;
        if (i)
            LLVMAddCase(way_back, ir_i32(ir, i), LLVMGetInstructionParent(call));
        if (LLVMGetFirstUse(call)) {
            ir_before(ir, call);
            result = LLVMBuildPhi(ir->builder, LLVMTypeOf(call), "");
            ir_add_incoming(result, merged, shared);
        }
        ir_replace(call, result);
    }
}

/* The calls of one block are in their order. */
static void merge_calls(struct ir *ir, LLVMValueRef caller, const value_list *calls)
{
    LLVMBasicBlockRef shared = LLVMAppendBasicBlockInContext(ir->context, caller, "shared");
    ir_at_end_without_line(ir, shared);
    LLVMValueRef number = LLVMBuildPhi(ir->builder, ir->i32, "call");
    OWNED value_list jumps = {0};
    ARRAY_FOR_EACH(call, calls) {
        ir_split_before(ir, *call);
        ir_add_incoming(number, ir_i32(ir, jumps.count), ir_here(ir));
        ARRAY_PUSH(&jumps, LLVMBuildBr(ir->builder, shared));
    }
    LLVMValueRef merged = LLVMInstructionClone(calls->items[0]);
    for (unsigned i = 0; i < ir_operand_count(merged); i++)
        LLVMSetOperand(merged, i, merge_argument(ir, calls, &jumps, shared, i));
    ir_at_end(ir, shared);
    lead_back(ir, calls, ir_insert(ir, merged), number);
}

/* Returns a variable that holds the value of `inst`. For a pointer it starts as the pointer's base,
 * so that the origin is known even on the paths that are never taken. */
static LLVMValueRef keep_in_variable(struct ir *ir, LLVMValueRef inst)
{
    LLVMValueRef base = inst;
    while (LLVMIsAGetElementPtrInst(base))
        base = LLVMGetOperand(base, 0);
    ir_before(ir, ir_point_after(inst));
    LLVMValueRef variable = ir_variable(ir, LLVMTypeOf(inst));
    ir_set(ir, variable, inst);
    if (!LLVMIsAInstruction(base) && LLVMTypeOf(base) == LLVMTypeOf(inst)) {
        ir_before(ir, LLVMGetNextInstruction(variable));
        ir_set(ir, variable, base);
    }
    return variable;
}

/* To LLVM, the switch can lead from any call to the code after any other, and so skip the
 * definition of a value that is used there. Such values go through variables. */
static void restore_dominance(struct ir *ir, LLVMValueRef fn)
{
    OWNED struct map variables = {0};
    OWNED_CFG struct cfg cfg = cfg_build(fn);
    FOR_EACH_INST(inst, fn)
        for (unsigned i = 0; i < ir_operand_count(inst); i++) {
            LLVMValueRef value = LLVMGetOperand(inst, i),
                         user = LLVMIsAPHINode(inst)
                                    ? LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(inst, i))
                                    : inst;
            int home = cfg_block_of(&cfg, value), block = cfg_block_of(&cfg, user);
            if (home == NO_BLOCK || block == NO_BLOCK || cfg_dominates(&cfg, home, block))
                continue;
            struct place place = private_place(ir, value);
            if (!place.base && !map_get(&variables, value))
                map_put(&variables, value, keep_in_variable(ir, value));
            ir_before(ir, user);
            LLVMSetOperand(inst, i,
                           place.base ? point_at(ir, place, LLVMTypeOf(value))
                                      : ir_get(ir, map_get(&variables, value)));
        }
    ssa_promote(ir, fn);
}

size_t share_calls(struct ir *ir, LLVMValueRef caller, LLVMValueRef fn, size_t most_calls)
{
    /* That leaves no two edges between the same blocks, and so no phi with two entries for one. */
    ir_run(ir, caller, "unreachableblockelim,break-crit-edges");
    OWNED value_list calls = {0};
    FOR_EACH_INST(inst, caller)
        if (LLVMIsACallInst(inst) && LLVMGetCalledValue(inst) == fn &&
            LLVMGetCalledFunctionType(inst) == LLVMGlobalGetValueType(fn))
            ARRAY_PUSH(&calls, inst);
    OWNED_BY(free_groups) group_list groups = group_by_places(ir, &calls, most_calls);
    size_t count = groups.count ? groups.count : MIN(calls.count, 1);
    if (!groups.count && calls.count)
        merge_calls(ir, caller, &calls);
    ARRAY_FOR_EACH(group, &groups)
        if (group->count > 1)
            merge_calls(ir, caller, group);
    restore_dominance(ir, caller);
    return count;
}
