/* Gives a loop along a work-item's own stretch of memory a copy for each way of a branch that the
 * whole launch takes alike, as where an argument names the operation. Each copy can then be
 * vectorised along the loop, whatever the other ways do. Other loops are left alone: across lanes
 * such a branch costs next to nothing. Needs: an optimised kernel in normal form. Keeps: that form.
 */
#include "compiler/analysis/loop.h"
#include "compiler/analysis/shape.h"
#include "compiler/edit/isolate_loops.h"
#include "compiler/edit/loops.h"
#include "compiler/opt/passes.h"

/* For the sake of compile time. */
enum { MAX_COPIES = 16, MAX_COPIED_INSTRUCTIONS = 2000 };

static bool walks_own_stretch(const struct shapes *shapes, int header, LLVMValueRef inst)
{
    struct access access;
    int64_t stride_bytes;
    return access_read(inst, &access) &&
           loop_find_walk(&shapes->cfg, header, &access, &stride_bytes) &&
           (uint64_t)llabs(stride_bytes) == ir_store_bytes(&shapes->unit->ir, access.type) &&
           !access_may_be_private(shapes->unit, &access) &&
           !shape_is_uniform(shapes, access.offset);
}

/* The first condition that the loop does not change and all work-items share, or NULL. Counts the
 * loop's instructions too. */
static LLVMValueRef find_condition(const struct shapes *shapes, int header, unsigned *size)
{
    const struct cfg *cfg = &shapes->cfg;
    struct loop_limit limit;
    if (!loop_is_innermost(cfg, header) || !loop_find_limit(cfg, header, &limit))
        return NULL;
    LLVMValueRef found = NULL;
    bool has_stretch = false, meets_others = false;
    FOR_EACH_INST_IN_LOOP(inst, cfg, header) {
        ++*size;
        has_stretch |= walks_own_stretch(shapes, header, inst);
        meets_others |= op_of(inst) != OP_NONE && !op_is_pure(op_of(inst)) &&
                        op_of(inst) != OP_LOAD && op_of(inst) != OP_STORE;
        LLVMValueRef condition = ir_is_conditional(inst) ? LLVMGetCondition(inst) : NULL;
        if (!found && LLVMIsAInstruction(condition) && cfg_block_of(cfg, condition) < header &&
            shape_is_uniform(shapes, condition))
            found = condition;
    }
    return has_stretch && !meets_others ? found : NULL;
}

static void unswitch(struct ir *ir, const struct cfg *cfg, int header, LLVMValueRef condition)
{
    OWNED struct map copies = {0};
    LLVMBasicBlockRef preheader = cfg_preheader(cfg, header);
    ir_split_before(ir, LLVMGetBasicBlockTerminator(preheader));
    LLVMBasicBlockRef way_in = ir_new_block(ir, "unswitched");
    /* The loop may never get to its branch, so the condition may be poison. */
    LLVMBuildCondBr(ir->builder, LLVMBuildFreeze(ir->builder, condition, ""), way_in, preheader);
    loop_copy(ir, cfg, header, way_in, &copies);
    FOR_EACH_INST_IN_LOOP(inst, cfg, header)
        for (unsigned i = 0; i < ir_operand_count(inst); i++)
            if (LLVMGetOperand(inst, i) == condition && !LLVMIsAPHINode(inst)) {
                LLVMSetOperand(map_get(&copies, inst), i, ir_int(ir->i1, 1));
                LLVMSetOperand(inst, i, ir_int(ir->i1, 0));
            }
}

/* Copies each such loop once, as far as the budgets allow. False if there was none. */
static bool unswitch_each(struct unit *unit, unsigned *copies_left, unsigned *instructions_left)
{
    OWNED_SHAPES struct shapes shapes = shapes_find(unit, unit->fn, 1, ALL_DIMS);
    struct choice {
        int header;
        LLVMValueRef condition;
    };
    OWNED ARRAY(struct choice) choices = {0};
    for (int i = 0; i < shapes.cfg.count && *copies_left; i++) {
        unsigned size = 0;
        LLVMValueRef condition = find_condition(&shapes, i, &size);
        if (!condition || size > *instructions_left)
            continue;
        --*copies_left;
        *instructions_left -= size;
        ARRAY_PUSH(&choices, (struct choice){i, condition});
    }
    ARRAY_FOR_EACH(choice, &choices)
        unswitch(&unit->ir, &shapes.cfg, choice->header, choice->condition);
    return choices.count > 0;
}

static bool has_loop_with_branches(LLVMValueRef fn)
{
    OWNED_CFG struct cfg cfg = cfg_build(fn);
    for (int i = 0; i < cfg.count; i++)
        if (loop_is_innermost(&cfg, i) && cfg.blocks[i].loop_end > i)
            return true;
    return false;
}

void pass_unswitch_loops(struct unit *unit)
{
    struct ir *ir = &unit->ir;
    unsigned copies_left = MAX_COPIES, instructions_left = MAX_COPIED_INSTRUCTIONS;
    while (has_loop_with_branches(unit->fn) &&
           unswitch_each(unit, &copies_left, &instructions_left)) {
        ir_run(ir, unit->fn, "simplifycfg,instsimplify,adce");
        loops_normalise(ir, unit->fn);
        isolate_loops_run(ir, unit->fn, "loop-mssa(licm)"); /* the tests of a lowered switch */
        loops_normalise(ir, unit->fn);
    }
}
