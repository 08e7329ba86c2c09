/* Unrolls the loops in which each work-item walks along a row of its own, so that
 * pass_combine_accesses can make one access of several steps. Needs: regions. */
#include "compiler/analysis/loop.h"
#include "compiler/analysis/shape.h"
#include "compiler/edit/loops.h"
#include "compiler/ir/ops.h"
#include "compiler/vectorise/passes.h"

enum {
    STEPS = 4,                  /* as many accesses as one pack takes */
    MAX_LOOP_INSTRUCTIONS = 64, /* in a longer loop, the accesses are a small part of the work */
};

static bool walks_own_row(const struct shapes *shapes, int header, LLVMValueRef inst)
{
    struct access access;
    if (!access_read(inst, &access) || (access.op != OP_LOAD && access.op != OP_STORE) ||
        access_may_be_private(shapes->unit, &access))
        return false;
    uint64_t bytes = ir_store_bytes(&shapes->unit->ir, access.type);
    struct shape shape = shape_of(shapes, access.offset);
    if (bytes > sizeof(double) ||
        (shape_is_linear(shape) && (uint64_t)llabs(shape.stride) < STEPS * bytes))
        return false;
    int64_t stride;
    return loop_find_stride(&shapes->cfg, header, access.offset, &stride) &&
           stride == (int64_t)bytes;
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
        has_row |= walks_own_row(shapes, block, inst);
        size++;
    }
    return has_row && size <= MAX_LOOP_INSTRUCTIONS;
}

/* LLVM cannot count a loop on `++i <= n`, which never ends if `i` wraps around, and would keep a
 * test between the steps. Unless it does wrap, `i++ < n` is the same. */
static void make_countable(struct ir *ir, const struct cfg *cfg, int header)
{
    struct loop_limit limit;
    struct counter counter;
    if (!loop_find_limit(cfg, header, &limit) || limit.stride != 1 ||
        limit.predicate != LLVMIntSLE || ir_int_bits(LLVMTypeOf(limit.value)) < 32 ||
        !loop_find_counter(cfg, LLVMGetOperand(limit.value, 0), &counter) ||
        counter.next != limit.value)
        return;
    LLVMValueRef branch = cfg_terminator(cfg, header);
    bool stays = LLVMGetSuccessor(branch, 0) == cfg->blocks[header].ref;
    ir_before(ir, branch);
    LLVMSetCondition(branch,
                     ir_compare(ir, stays ? LLVMIntSLT : LLVMIntSGE, counter.phi, limit.bound));
}

void pass_unroll_row_walks(struct unit *unit, struct region *region)
{
    LLVMValueRef fn = region->fn;
    loops_normalise(&unit->ir, fn);
    OWNED_SHAPES struct shapes shapes = shapes_find(unit, fn, unit->width, unit->lane_dim);
    bool has_any = false;
    for (int i = 0; i < shapes.cfg.count; i++)
        if (is_worth_unrolling(&shapes, i) && unit_may_copy_loop(unit)) {
            ir_hint_loop(&unit->ir, cfg_terminator(&shapes.cfg, i), "llvm.loop.unroll.count",
                         STEPS);
            make_countable(&unit->ir, &shapes.cfg, i);
            has_any = true;
        }
    if (has_any)
        ir_run(&unit->ir, fn,
               "loop-unroll<no-partial;no-peeling;no-runtime;no-upperbound>,simplifycfg,early-cse");
}
