/* Rewrites a counter that each work-item starts at a place of its own, `for (i = start; ...; i +=
 * step)`, as `start` plus a counter that all share. Then `i` keeps the shape of `start`, and a
 * barrier in the loop need not store it. Needs: an optimised kernel in normal form. Keeps: that
 * form. */
#include "compiler/analysis/loop.h"
#include "compiler/analysis/shape.h"
#include "compiler/opt/passes.h"

static void rebase(struct ir *ir, const struct counter *counter)
{
    LLVMValueRef phi = counter->phi, start = LLVMGetOperand(phi, counter->entry);
    ir_before(ir, counter->next);
    LLVMValueRef shared_next = LLVMBuildAdd(ir->builder, phi, counter->step, "");
    ir_before(ir, ir_point_after(phi));
    LLVMValueRef own = LLVMBuildAdd(ir->builder, start, phi, "");
    LLVMReplaceAllUsesWith(phi, own);
    LLVMSetOperand(own, 1, phi);
    LLVMSetOperand(shared_next, 0, phi);
    LLVMSetOperand(phi, counter->entry, LLVMConstNull(LLVMTypeOf(phi)));
    LLVMSetOperand(phi, !counter->entry, shared_next);
}

/* Whether `wide` is `narrow`, extended as `opcode` does. */
static bool is_extension(LLVMValueRef wide, LLVMOpcode opcode, LLVMValueRef narrow)
{
    if (LLVMIsAConstantInt(wide) && LLVMIsAConstantInt(narrow))
        return opcode == LLVMSExt
                   ? LLVMConstIntGetSExtValue(wide) == LLVMConstIntGetSExtValue(narrow)
                   : LLVMConstIntGetZExtValue(wide) == LLVMConstIntGetZExtValue(narrow);
    return (LLVMIsASExtInst(wide) || LLVMIsAZExtInst(wide)) && LLVMGetOperand(wide, 0) == narrow &&
           (ir_opcode(wide) == opcode || (LLVMIsAZExtInst(wide) && LLVMGetNNeg(wide)));
}

/* Where an `int` counter is compared with a `size_t`, LLVM carries its extension round the loop as
 * a phi of its own, in which no analysis would see the counter. */
static void restore_extension(struct ir *ir, const struct cfg *cfg, int header, LLVMValueRef phi)
{
    LLVMValueRef next = loop_next_value(cfg, phi);
    if ((!LLVMIsASExtInst(next) && !LLVMIsAZExtInst(next)) || LLVMTypeOf(phi) != ir->i64)
        return;
    LLVMValueRef start = ir_incoming(phi, cfg_preheader(cfg, header));
    FOR_EACH_USE(use, LLVMGetOperand(next, 0)) {
        struct counter counter;
        if (!loop_find_counter(cfg, LLVMGetUser(use), &counter) || counter.header != header ||
            counter.next != LLVMGetOperand(next, 0) ||
            !is_extension(start, ir_opcode(next), counter.start))
            continue;
        ir_before(ir, ir_point_after(phi));
        ir_replace(phi, LLVMBuildCast(ir->builder, ir_opcode(next), counter.phi, ir->i64, ""));
        return;
    }
}

static void restore_extensions(struct ir *ir, LLVMValueRef fn)
{
    OWNED_CFG struct cfg cfg = cfg_build(fn);
    for (int i = 0; i < cfg.count; i++)
        FOR_EACH_INST_IN(inst, cfg.blocks[i].ref)
            if (cfg_is_header(&cfg, i) && LLVMIsAPHINode(inst))
                restore_extension(ir, &cfg, i, inst);
}

void pass_rebase_counters(struct unit *unit)
{
    restore_extensions(&unit->ir, unit->fn);
    OWNED_SHAPES struct shapes shapes = shapes_find(unit, unit->fn, 1, ALL_DIMS);
    OWNED ARRAY(struct counter) counters = {0};
    for (int i = 0; i < shapes.cfg.count; i++)
        FOR_EACH_PHI(phi, shapes.cfg.blocks[i].ref) {
            struct counter counter;
            if (loop_find_counter(&shapes.cfg, phi, &counter) &&
                !shape_is_uniform(&shapes, counter.start) &&
                shape_is_uniform(&shapes, counter.step))
                ARRAY_PUSH(&counters, counter);
        }
    ARRAY_FOR_EACH(counter, &counters)
        rebase(&unit->ir, counter);
}
