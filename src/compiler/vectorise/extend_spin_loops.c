/* Lets the lanes of a vector take a lock in turn. Lanes that leave a loop wait for the others, so
 * one that has got the lock would never release it. The loop is therefore extended over the
 * critical section: a lane whose poll fails skips that, and polls again once the holder has been
 * through it.
 *
 * Only a kernel with sub-groups or in lock-step comes here, since any other that may wait takes the
 * scalar path. Needs: regions. */
#include "compiler/analysis/dependence.h"
#include "compiler/analysis/loop.h"
#include "compiler/edit/loops.h"
#include "compiler/ir/ops.h"
#include "compiler/vectorise/passes.h"

struct section {
    LLVMBasicBlockRef header, after;
};

/* Whether all lanes must have come together again before it. */
static bool needs_all_lanes(LLVMValueRef inst)
{
    enum op op = op_of(inst);
    return op == OP_BALLOT || op == OP_SHUFFLE || op == OP_LANE_BARRIER || op == OP_CARRY ||
           op == OP_CONTINUE;
}

static value_list list_polls(const struct cfg *cfg, int header)
{
    value_list polls = {0};
    FOR_EACH_INST_IN_LOOP(inst, cfg, header)
        if (op_is_access(op_of(inst)) && LLVMGetFirstUse(inst))
            ARRAY_PUSH(&polls, inst);
    return polls;
}

static bool may_release(const struct unit *unit, const value_list *polls, LLVMValueRef inst)
{
    struct access write, poll;
    if (!access_read(inst, &write) || !write.value || write.space == SPACE_PRIVATE)
        return false;
    ARRAY_FOR_EACH(read, polls)
        if (access_read(*read, &poll) && dependence_may_share_object(unit, &write, &poll))
            return true;
    return false;
}

static bool is_stored_in_loop(const struct unit *unit, const struct cfg *cfg, int header,
                              const struct access *load)
{
    struct access store;
    FOR_EACH_INST_IN_LOOP(inst, cfg, header)
        if (op_of(inst) == OP_STORE && access_read(inst, &store) &&
            dependence_may_share_object(unit, load, &store))
            return true;
    return false;
}

/* Whether the loop has an atomic, or keeps reading one place that only others write. Any other ends
 * by itself, as a search does, and under lock-step its lanes must then meet again. */
static bool is_spin_loop(const struct unit *unit, const struct cfg *cfg, int header)
{
    struct access read;
    FOR_EACH_INST_IN_LOOP(inst, cfg, header)
        if (op_of(inst) == OP_ATOMIC ||
            (op_of(inst) == OP_VOLATILE_LOAD && access_read(inst, &read) &&
             cfg_block_of(cfg, read.offset) < header &&
             !is_stored_in_loop(unit, cfg, header, &read)))
            return true;
    return false;
}

/* False if the block can be entered from before the loop, or leads back there. `farthest` becomes
 * the last block that an edge has led to so far. */
static bool is_enclosed(const struct cfg *cfg, int header, int block, int *farthest)
{
    bool is_inside = true;
    ARRAY_FOR_EACH(pred, &cfg->blocks[block].preds)
        is_inside &= block == header || *pred >= header;
    ARRAY_FOR_EACH(succ, &cfg->blocks[block].succs)
        *farthest = *succ < header ? cfg->count : MAX(*farthest, *succ);
    return is_inside;
}

/* The first instruction after the last release that every way from the loop leads to, or NULL. */
static LLVMValueRef find_end(const struct unit *unit, const struct cfg *cfg, int header)
{
    OWNED value_list polls = list_polls(cfg, header);
    LLVMValueRef end = NULL;
    bool has_released = false, may_go_on = true;
    for (int i = header, farthest = header; may_go_on && i < cfg->count; i++) {
        bool is_on_every_way =
            farthest == i && cfg->blocks[i].loop == cfg->blocks[header].outer_loop;
        may_go_on = is_enclosed(cfg, header, i, &farthest);
        if (i <= cfg->blocks[header].loop_end)
            continue;
        for (LLVMValueRef inst = ir_after_phis(cfg->blocks[i].ref); may_go_on && inst;
             inst = LLVMGetNextInstruction(inst)) {
            if (has_released && is_on_every_way) {
                end = inst;
                has_released = false;
            }
            has_released |= may_release(unit, &polls, inst);
            may_go_on = !needs_all_lanes(inst);
        }
    }
    return end;
}

/* All values that cross blocks are in variables, so only the branches have to change. */
static void extend(struct unit *unit, LLVMValueRef fn, struct section section)
{
    struct ir *ir = &unit->ir;
    OWNED_CFG struct cfg cfg = cfg_build(fn);
    int header = cfg_number(&cfg, section.header), last = header;
    ARRAY_FOR_EACH(pred, &cfg.blocks[header].preds)
        last = cfg_dominates(&cfg, header, *pred) ? *pred : last;
    LLVMValueRef latch = cfg_terminator(&cfg, last);
    ir_split_before(ir, LLVMGetFirstInstruction(section.after));
    LLVMBasicBlockRef done = ir_here(ir), join = ir_new_block(ir, "retry"),
                      failed = ir_new_block(ir, "");
    ir_jump(ir, join, failed);
    LLVMBuildBr(ir->builder, join);
    LLVMSetSuccessor(latch, LLVMGetSuccessor(latch, 0) != section.header, failed);
    ir_at_end(ir, join);
    /* It is opaque, or LLVM would lead each way straight to where it goes. */
    LLVMValueRef has_failed = ir_join(ir, ir_i32(ir, 1), failed, ir_i32(ir, 0), done);
    has_failed = op_build(unit, OP_OPAQUE, ir->i32, &has_failed, 1);
    LLVMBuildCondBr(ir->builder, ir_compare_int(ir, LLVMIntNE, has_failed, 0), section.header,
                    section.after);
}

void pass_extend_spin_loops(struct unit *unit, struct region *region)
{
    LLVMValueRef fn = region->fn;
    struct ir *ir = &unit->ir;
    OWNED ARRAY(struct section) sections = {0};
    OWNED value_list ends = {0};
    loops_normalise(ir, fn);
    OWNED_CFG struct cfg cfg = cfg_build(fn);
    for (int i = cfg.count - 1; i > 0; i--) {
        struct loop_limit limit;
        bool may_spin = cfg_is_header(&cfg, i) && !loop_find_limit(&cfg, i, &limit) &&
                        (!unit->variant.is_lock_step || is_spin_loop(unit, &cfg, i));
        LLVMValueRef end = may_spin ? find_end(unit, &cfg, i) : NULL;
        if (end && ARRAY_PUSH(&ends, end))
            ARRAY_PUSH(&sections, (struct section){cfg.blocks[i].ref, NULL});
    }
    for (size_t i = 0; i < ends.count; i++)
        LLVMBuildBr(ir->builder, ir_split_before(ir, ends.items[i]));
    for (size_t i = 0; i < sections.count; i++)
        sections.items[i].after = LLVMGetInstructionParent(ends.items[i]);
    if (sections.count) {
        ir_run(ir, fn, "reg2mem");
        ARRAY_FOR_EACH(section, &sections)
            extend(unit, fn, *section);
        ir_run(ir, fn, "mem2reg,dce");
    }
}
