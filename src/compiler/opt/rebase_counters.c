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

void pass_rebase_counters(struct unit *unit)
{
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
