/* A variable may need a phi at each block of its stores' iterated dominance frontier. A load looks
 * up the dominator tree for a store or for such a block, which only then gets its phi. Those that
 * merge nothing are removed in the end. */
#include "compiler/edit/ssa.h"

#include "base/alloc.h"
#include "compiler/analysis/cfg.h"

enum { MAX_SMALL_BLOCKS = 200 }; /* up to here mem2reg is quick enough */

struct variable {
    LLVMValueRef alloca;
    struct map last_stores; /* by block */
    value_list exposed;     /* loads that no store precedes in their block */
};

/* What one variable does in a block. Its sources are stores and phis. */
struct facts {
    const struct variable *variable;
    bool is_merge;
    LLVMValueRef entry_source, last_store;
};

struct promoter {
    struct ir *ir;
    struct cfg cfg;
    int_list *frontiers;
    struct facts *facts;
    /* Of the variable in hand. */
    const struct variable *variable;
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

static void find_frontiers(struct promoter *promoter)
{
    const struct cfg_block *blocks = promoter->cfg.blocks;
    for (int i = 0; i < promoter->cfg.count; i++)
        ARRAY_FOR_EACH(pred, &blocks[i].preds)
            for (int above = *pred; above != blocks[i].dominator; above = blocks[above].dominator) {
                int_list *frontier = &promoter->frontiers[above];
                if (frontier->count && frontier->items[frontier->count - 1] == i)
                    break;
                ARRAY_PUSH(frontier, i);
            }
}

static struct facts *facts_of(struct promoter *promoter, int block)
{
    struct facts *facts = &promoter->facts[block];
    if (facts->variable != promoter->variable)
        *facts = (struct facts){.variable = promoter->variable};
    return facts;
}

static void find_merges(struct promoter *promoter)
{
    OWNED int_list work = {0};
    MAP_FOR_EACH(entry, &promoter->variable->last_stores) {
        int block = cfg_block_of(&promoter->cfg, entry->value);
        if (block != NO_BLOCK) {
            facts_of(promoter, block)->last_store = entry->value;
            ARRAY_PUSH(&work, block);
        }
    }
    while (work.count) {
        const int_list *frontier = &promoter->frontiers[work.items[--work.count]];
        ARRAY_FOR_EACH(block, frontier)
            if (!facts_of(promoter, *block)->is_merge) {
                facts_of(promoter, *block)->is_merge = true;
                ARRAY_PUSH(&work, *block);
            }
    }
}

static LLVMValueRef add_phi(struct promoter *promoter, int block)
{
    LLVMBuilderRef builder = promoter->ir->builder;
    LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(promoter->cfg.blocks[block].ref));
    LLVMSetCurrentDebugLocation2(builder, NULL);
    LLVMValueRef phi = LLVMBuildPhi(builder, LLVMGetAllocatedType(promoter->variable->alloca), "");
    ARRAY_PUSH(&promoter->phis, phi);
    return phi;
}

/* NULL if no store reaches the block. */
static LLVMValueRef source_on_entry(struct promoter *promoter, int block)
{
    const struct cfg_block *blocks = promoter->cfg.blocks;
    LLVMValueRef source = NULL;
    int top = block;
    for (; !source && top > 0; top = blocks[top].dominator) {
        const struct facts *facts = facts_of(promoter, top);
        source = facts->entry_source ? facts->entry_source
                 : facts->is_merge   ? add_phi(promoter, top)
                                     : facts_of(promoter, blocks[top].dominator)->last_store;
    }
    for (; block != top; block = blocks[block].dominator)
        promoter->facts[block].entry_source = source;
    return source;
}

static LLVMValueRef value_of(const struct promoter *promoter, LLVMValueRef source)
{
    if (!source)
        return LLVMGetUndef(LLVMGetAllocatedType(promoter->variable->alloca));
    return LLVMIsAStoreInst(source) ? LLVMGetOperand(source, 0) : source;
}

static void connect_phis(struct promoter *promoter)
{
    for (size_t i = 0; i < promoter->phis.count; i++) {
        LLVMValueRef phi = promoter->phis.items[i];
        FOR_EACH_USE(edge, LLVMBasicBlockAsValue(LLVMGetInstructionParent(phi))) {
            LLVMBasicBlockRef from = LLVMGetInstructionParent(LLVMGetUser(edge));
            int block = cfg_number(&promoter->cfg, from);
            LLVMValueRef store = block == NO_BLOCK ? NULL : facts_of(promoter, block)->last_store;
            LLVMValueRef value =
                value_of(promoter, store ? store : source_on_entry(promoter, block));
            ir_add_incoming(phi, value, from);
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
    OWNED struct map removed = {0};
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
}

static void promote(struct promoter *promoter, struct variable *variable)
{
    promoter->variable = variable;
    if (variable->exposed.count)
        find_merges(promoter);
    ARRAY_FOR_EACH(load, &variable->exposed)
        ir_replace(*load, value_of(promoter,
                                   source_on_entry(promoter, cfg_block_of(&promoter->cfg, *load))));
    connect_phis(promoter);
    MAP_FOR_EACH(entry, &variable->last_stores)
        LLVMInstructionEraseFromParent(entry->value);
    LLVMInstructionEraseFromParent(variable->alloca);
    remove_idle_phis(&promoter->phis);
    map_free(&variable->last_stores);
    ARRAY_FREE(&variable->exposed);
}

static void promote_all(struct ir *ir, LLVMValueRef fn, struct variable *variables, size_t count)
{
    struct promoter promoter = {.ir = ir};
    promoter.cfg = cfg_build(fn);
    promoter.frontiers = alloc_array((size_t)promoter.cfg.count, sizeof *promoter.frontiers);
    promoter.facts = alloc_array((size_t)promoter.cfg.count, sizeof *promoter.facts);
    find_frontiers(&promoter);
    for (size_t i = 0; i < count; i++)
        promote(&promoter, &variables[i]);
    for (int i = 0; i < promoter.cfg.count; i++)
        ARRAY_FREE(&promoter.frontiers[i]);
    free(promoter.frontiers);
    free(promoter.facts);
    ARRAY_FREE(&promoter.phis);
    cfg_free(&promoter.cfg);
}

void ssa_promote(struct ir *ir, LLVMValueRef fn)
{
    OWNED struct map by_alloca = {0};
    OWNED ARRAY(struct variable) variables = {0};
    FOR_EACH_INST_IN(inst, LLVMGetEntryBasicBlock(fn))
        if (LLVMIsAAllocaInst(inst) && is_promotable(inst))
            ARRAY_PUSH(&variables, (struct variable){.alloca = inst});
    ARRAY_FOR_EACH(variable, &variables)
        map_put(&by_alloca, variable->alloca, variable);
    FOR_EACH_BLOCK(block, fn)
        resolve_within(&by_alloca, block);
    promote_all(ir, fn, variables.items, variables.count);
}

void ssa_promote_if_large(struct ir *ir, LLVMValueRef fn)
{
    if (LLVMCountBasicBlocks(fn) > MAX_SMALL_BLOCKS)
        ssa_promote(ir, fn);
}
