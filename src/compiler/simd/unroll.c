/* Unrolls the loops in which each work-item walks along a row of its own, so that pass_pack can
 * make one access of several steps. Needs: a plan, CFG_NORMAL_FORM. Keeps: that form. */
#include "compiler/ir/linear.h"
#include "compiler/ir/ops.h"
#include "compiler/simd/passes.h"
#include "compiler/simd/shape.h"

enum { STEPS = 4, MAX_LOOP_INSTRUCTIONS = 64 };

static bool counts_by_one(LLVMValueRef value, LLVMBasicBlockRef loop)
{
    for (unsigned i = 0; LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == loop && i < 2;
         i++) {
        LLVMValueRef next = LLVMGetIncomingValue(value, i);
        if (LLVMGetInstructionOpcode(next) == LLVMAdd && LLVMGetOperand(next, 0) == value &&
            LLVMGetOperand(next, 1) == ir_int(LLVMTypeOf(value), 1))
            return true;
    }
    return false;
}

static bool walks_own_row(const struct shapes *shapes, LLVMValueRef inst)
{
    struct access access;
    if (op_of(inst) != OP_LOAD || !access_read(inst, &access) ||
        access_may_be_private(shapes->unit, &access))
        return false;
    uint64_t bytes = ir_store_bytes(&shapes->unit->ir, access.type);
    struct shape shape = shape_of(shapes, access.offset);
    if (bytes > 4 || (shape_is_linear(shape) && (uint64_t)llabs(shape.stride) < STEPS * bytes))
        return false;
    struct linear_sum sum = linear_decompose(access.offset);
    for (unsigned i = 0; i < sum.count; i++)
        if (sum.terms[i].factor == bytes &&
            counts_by_one(sum.terms[i].value, LLVMGetInstructionParent(inst)))
            return true;
    return false;
}

static bool is_worth_unrolling(const struct shapes *shapes, int block)
{
    const struct cfg_block *self = &shapes->cfg.blocks[block];
    if (!cfg_is_header(&shapes->cfg, block) || self->loop_end != block ||
        shapes->flow[block].is_divergent)
        return false;
    unsigned size = 0;
    bool has_row = false;
    FOR_EACH_INST_IN(inst, self->ref) {
        has_row |= walks_own_row(shapes, inst);
        size += op_of(inst) == OP_BARRIER ? MAX_LOOP_INSTRUCTIONS : 1;
    }
    return has_row && size <= MAX_LOOP_INSTRUCTIONS;
}

void pass_unroll(struct unit *unit)
{
    if (unit->width == 1 || !unit->has_loops)
        return;
    struct shapes shapes;
    shapes_find(&shapes, unit, unit->fn, unit->width, unit->lane_dim);
    bool has_any = false;
    for (int i = 0; i < shapes.cfg.count; i++)
        if (is_worth_unrolling(&shapes, i)) {
            ir_hint_loop(&unit->ir, LLVMGetBasicBlockTerminator(shapes.cfg.blocks[i].ref),
                         "llvm.loop.unroll.count", STEPS);
            has_any = true;
        }
    shapes_free(&shapes);
    if (has_any)
        ir_run(&unit->ir, unit->fn,
               "loop-unroll<no-partial;no-peeling;no-runtime;no-upperbound>,simplifycfg,early-"
               "cse," CFG_NORMAL_FORM);
}
