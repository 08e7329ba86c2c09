#include "compiler/workgroup/carried.h"

#include "base/alloc.h"
#include "compiler/ir/ops.h"

/* Recomputing keeps an index affine, which is worth far more than the instructions that it takes.
 */
enum { MAX_RECOMPUTED_INSTRUCTIONS = 24 };

LLVMValueRef barrier_ending(LLVMBasicBlockRef block)
{
    LLVMValueRef last = LLVMGetPreviousInstruction(LLVMGetBasicBlockTerminator(block));
    return last && op_of(last) == OP_BARRIER ? last : NULL;
}

static bool is_index_arithmetic(LLVMValueRef inst)
{
    enum op op = op_of(inst);
    if (op != OP_NONE)
        return op_is_pure(op) && op != OP_FIND && op != OP_CALL;
    bool is_pure = LLVMIsABinaryOperator(inst) || LLVMIsACastInst(inst) || LLVMIsAICmpInst(inst) ||
                   LLVMIsASelectInst(inst) || LLVMIsAFreezeInst(inst) || LLVMIsAIntrinsicInst(inst);
    return is_pure && ir_int_bits(LLVMTypeOf(inst));
}

static bool is_recomputable(const struct shapes *shapes, LLVMValueRef inst, bool may_use_shared,
                            int *budget)
{
    if (!is_index_arithmetic(inst) || --*budget < 0)
        return false;
    for (unsigned i = 0; i < ir_operand_count(inst); i++) {
        LLVMValueRef operand = LLVMGetOperand(inst, i);
        if (LLVMIsAInstruction(operand) && !(may_use_shared && shape_is_uniform(shapes, operand)) &&
            !is_recomputable(shapes, operand, may_use_shared, budget))
            return false;
    }
    return true;
}

static struct carried_value *carried_get(struct carried *carried, LLVMValueRef inst)
{
    struct carried_value *value = map_get(&carried->by_inst, inst);
    if (value)
        return value;
    int budget = MAX_RECOMPUTED_INSTRUCTIONS;
    bool is_uniform = shape_is_uniform(carried->shapes, inst);
    value = alloc_zeroed(sizeof *value);
    value->inst = inst;
    if (!is_recomputable(carried->shapes, inst, !is_uniform, &budget))
        value->carriage = is_uniform ? CARRY_SHARED : CARRY_EACH;
    if (value->carriage == CARRY_SHARED)
        value->slot = (unsigned)carried->all.count;
    map_put(&carried->by_inst, inst, value);
    ARRAY_PUSH(&carried->all, value);
    return value;
}

struct search {
    struct carried *carried;
    struct map needed_at; /* by instruction: blocks at whose start others are recomputed from it */
    LLVMValueRef *visitors; /* by block: the last instruction found live at its start */
};

static void need_operands(struct search *search, LLVMValueRef inst, int block)
{
    for (unsigned i = 0; i < ir_operand_count(inst); i++) {
        LLVMValueRef operand = LLVMGetOperand(inst, i);
        if (!LLVMIsAInstruction(operand))
            continue;
        int_list *blocks = map_get(&search->needed_at, operand);
        if (!blocks) {
            blocks = alloc_zeroed(sizeof *blocks);
            map_put(&search->needed_at, operand, blocks);
        }
        ARRAY_PUSH(blocks, block);
    }
}

static int_list blocks_that_use(struct search *search, LLVMValueRef inst)
{
    const struct cfg *cfg = &search->carried->shapes->cfg;
    int_list *needed = map_remove(&search->needed_at, inst),
             blocks = needed ? *needed : (int_list){0};
    free(needed);
    FOR_EACH_USE(use, inst) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsAPHINode(user))
            ARRAY_PUSH(&blocks, cfg_block_of(cfg, user));
        else
            for (unsigned i = 0; i < LLVMCountIncoming(user); i++)
                if (LLVMGetIncomingValue(user, i) == inst)
                    ARRAY_PUSH(&blocks, cfg_number(cfg, LLVMGetIncomingBlock(user, i)));
    }
    return blocks;
}

/* Walks back from the uses of `inst` to its definition, noting each barrier on the way. */
static void trace(struct search *search, LLVMValueRef inst, int home)
{
    const struct cfg *cfg = &search->carried->shapes->cfg;
    OWNED int_list work = blocks_that_use(search, inst);
    while (work.count) {
        int block = work.items[--work.count];
        if (block == home || search->visitors[block] == inst)
            continue;
        search->visitors[block] = inst;
        ARRAY_FOR_EACH(pred, &cfg->blocks[block].preds) {
            ARRAY_PUSH(&work, *pred);
            if (!barrier_ending(cfg->blocks[*pred].ref))
                continue;
            struct carried_value *value = carried_get(search->carried, inst);
            ARRAY_PUSH(&search->carried->live[block], value);
            if (value->carriage == CARRY_RECOMPUTED)
                need_operands(search, inst, block);
        }
    }
}

/* Users are traced before their operands, since recomputing a value makes its operands live. */
void carried_find(struct carried *carried, const struct shapes *shapes)
{
    const struct cfg *cfg = &shapes->cfg;
    *carried = (struct carried){.shapes = shapes,
                                .live = alloc_array((size_t)cfg->count, sizeof *carried->live)};
    struct search search = {carried, {0}, alloc_array((size_t)cfg->count, sizeof *search.visitors)};
    for (int i = cfg->count - 1; i >= 0; i--)
        for (LLVMValueRef inst = LLVMGetLastInstruction(cfg->blocks[i].ref); inst;
             inst = LLVMGetPreviousInstruction(inst))
            trace(&search, inst, i);
    map_free(&search.needed_at);
    free((void *)search.visitors);
}

void carried_free(struct carried *carried)
{
    ARRAY_FOR_EACH(value, &carried->all)
        free(*value);
    for (int i = 0; i < carried->shapes->cfg.count; i++)
        ARRAY_FREE(&carried->live[i]);
    free(carried->live);
    ARRAY_FREE(&carried->all);
    map_free(&carried->by_inst);
}
