/* Moves arithmetic that only one way of a branch needs into that way, above all what only a failed
 * check needs. LLVM's own sinking is switched off: it also moves a sum past the checks between its
 * terms, which are then all spilled. Needs: plain instructions. Keeps: the control-flow graph. */
#include "base/alloc.h"
#include "compiler/analysis/cfg.h"
#include "compiler/native/passes.h"

static bool can_move(LLVMValueRef inst)
{
    if (LLVMIsAIntrinsicInst(inst))
        return ir_has_attribute(LLVMGetCalledValue(inst), "speculatable");
    return LLVMIsABinaryOperator(inst) || LLVMIsACastInst(inst) || LLVMIsACmpInst(inst) ||
           LLVMIsASelectInst(inst) || LLVMIsAGetElementPtrInst(inst) || LLVMIsAFreezeInst(inst) ||
           LLVMIsAShuffleVectorInst(inst) || LLVMIsAInsertElementInst(inst) ||
           LLVMIsAExtractElementInst(inst);
}

static int common_dominator(const struct cfg *cfg, int one, int other)
{
    while (one != other) {
        if (one > other)
            one = cfg->blocks[one].dominator;
        else
            other = cfg->blocks[other].dominator;
    }
    return one;
}

/* The last block that dominates every use of an instruction of `home`. */
static int find_latest(const struct cfg *cfg, LLVMValueRef inst, int home)
{
    int latest = NO_BLOCK;
    for (LLVMUseRef use = LLVMGetFirstUse(inst); use && latest != home; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        unsigned count = LLVMIsAPHINode(user) ? LLVMCountIncoming(user) : 1;
        for (unsigned i = 0; i < count; i++) {
            if (LLVMIsAPHINode(user) && LLVMGetIncomingValue(user, i) != inst)
                continue;
            int block = LLVMIsAPHINode(user) ? cfg_number(cfg, LLVMGetIncomingBlock(user, i))
                                             : cfg_block_of(cfg, user);
            if (block != NO_BLOCK)
                latest = latest == NO_BLOCK ? block : common_dominator(cfg, latest, block);
        }
    }
    return latest == NO_BLOCK ? home : latest;
}

/* The last block on the way to `latest` that is rare, or that `home` reaches without a join. */
static int choose_block(const struct cfg *cfg, const bool *is_rare, int home, int latest)
{
    int chosen = NO_BLOCK;
    for (int block = latest; block != home; block = cfg->blocks[block].dominator) {
        bool is_alongside = cfg->blocks[block].loop == cfg->blocks[home].loop;
        if (is_alongside && is_rare[block] && !is_rare[home])
            return block;
        if (!is_alongside || cfg->blocks[block].preds.count != 1)
            chosen = NO_BLOCK;
        else if (chosen == NO_BLOCK)
            chosen = block;
    }
    return chosen == NO_BLOCK ? home : chosen;
}

/* For each block, whether every way to it is a rare one. The caller frees the array. */
static bool *find_rare(const struct ir *ir, const struct cfg *cfg)
{
    bool *is_rare = alloc_array((size_t)cfg->count, sizeof *is_rare);
    for (int i = 1; i < cfg->count; i++) {
        is_rare[i] = true;
        ARRAY_FOR_EACH(pred, &cfg->blocks[i].preds)
            is_rare[i] &= *pred >= i || is_rare[*pred] ||
                          ir_rare_successor(ir, cfg_terminator(cfg, *pred)) == cfg->blocks[i].ref;
    }
    return is_rare;
}

/* From the end up, so that operands can follow their users. */
static void sink_in(struct ir *ir, LLVMValueRef fn)
{
    OWNED_CFG struct cfg cfg = cfg_build(fn);
    OWNED bool *is_rare = find_rare(ir, &cfg);
    for (int home = cfg.count - 1; home >= 0; home--)
        for (LLVMValueRef inst = cfg_terminator(&cfg, home), before; inst; inst = before) {
            before = LLVMGetPreviousInstruction(inst);
            int block = can_move(inst)
                            ? choose_block(&cfg, is_rare, home, find_latest(&cfg, inst, home))
                            : home;
            if (block == home)
                continue;
            ir_before(ir, ir_after_phis(cfg.blocks[block].ref));
            ir_move_here(ir, inst);
        }
}

void pass_sink_into_branches(struct unit *unit)
{
    FOR_EACH_FUNCTION(fn, unit->ir.module)
        if (!LLVMIsDeclaration(fn))
            sink_in(&unit->ir, fn);
}
