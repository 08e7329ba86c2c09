/* Inlines the calls of routines, from the deepest loops outwards, for as long as the kernel stays
 * small. An inlined routine overlaps with the code around it and spills nothing, but hundreds take
 * seconds to compile and overflow the cache of instructions. A call that its constant arguments
 * would fold is always inlined. Needs: a flattened kernel. */
#include "base/alloc.h"
#include "compiler/analysis/cfg.h"
#include "compiler/ir/ops.h"
#include "compiler/ir/routine.h"
#include "compiler/prepare/passes.h"

/* In instructions: some 25 calls. With more, the code is no faster inlined than called. */
enum { MAX_INLINED_SIZE = 1000 };
enum { MAX_STEERING_DEPTH = 3 };

/* The instructions that a switch skips, at the least: those of all its cases but the longest. */
static unsigned size_skipped_by(LLVMValueRef choice)
{
    unsigned total = 0, longest = 0;
    for (unsigned way = 0; way < LLVMGetNumSuccessors(choice); way++) {
        LLVMBasicBlockRef block = LLVMGetSuccessor(choice, way);
        unsigned size = 0;
        FOR_EACH_INST_IN(inst, block)
            size++;
        if (ir_has_one_use(LLVMBasicBlockAsValue(block))) {
            total += size;
            longest = MAX(longest, size);
        }
    }
    return total - longest;
}

/* The instructions that go if `value` is a constant, because it decides switches, by itself or
 * through a little arithmetic with constants. */
static unsigned size_steered_by(LLVMValueRef value, unsigned depth)
{
    unsigned size = 0;
    FOR_EACH_USE(use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsASwitchInst(user))
            size += size_skipped_by(user);
        else if (depth && (LLVMIsACastInst(user) || (LLVMIsABinaryOperator(user) &&
                                                     LLVMIsAConstant(LLVMGetOperand(user, 1)))))
            size += size_steered_by(user, depth - 1);
    }
    return size;
}

/* Whether constant arguments leave too little of the routine to be worth a call. */
static bool would_fold(LLVMValueRef call)
{
    LLVMValueRef fn = LLVMGetCalledValue(call);
    unsigned constants = 0, folded_size = 0;
    for (unsigned i = 0; i < ir_operand_count(call); i++)
        if (LLVMIsAConstant(LLVMGetOperand(call, i))) {
            constants++;
            folded_size += size_steered_by(LLVMGetParam(fn, i), MAX_STEERING_DEPTH);
        }
    return constants == ir_operand_count(call) ||
           (folded_size && !routine_is_worth_calling(fn, routine_size(fn) - folded_size));
}

/* What inlining a call takes of the limit. */
static unsigned size_of(LLVMValueRef call)
{
    LLVMValueRef fn = LLVMGetCalledValue(call);
    return would_fold(call) || routine_is_rare(fn) ? 0 : routine_size(fn);
}

/* The least depth of loops from which all calls fit. Adds their size to the unit's. */
static unsigned choose_depth(struct unit *unit, const struct cfg *cfg)
{
    unsigned depth = cfg_deepest(cfg) + 1;
    OWNED uint64_t *sizes = alloc_array(depth, sizeof *sizes);
    for (int i = 0; i < cfg->count; i++)
        FOR_EACH_INST_IN(inst, cfg->blocks[i].ref)
            sizes[cfg->blocks[i].depth] += op_of(inst) == OP_CALL ? size_of(inst) : 0;
    while (depth && unit->inlined_size + sizes[depth - 1] <= MAX_INLINED_SIZE)
        unit->inlined_size += (unsigned)sizes[--depth];
    return depth;
}

static bool mark_calls(struct unit *unit)
{
    OWNED_CFG struct cfg cfg = cfg_build(unit->fn);
    unsigned depth = choose_depth(unit, &cfg);
    bool is_any = false;
    for (int i = 0; i < cfg.count; i++)
        FOR_EACH_INST_IN(inst, cfg.blocks[i].ref)
            if (op_of(inst) == OP_CALL &&
                (would_fold(inst) ||
                 (cfg.blocks[i].depth >= depth && !routine_is_rare(LLVMGetCalledValue(inst))))) {
                ir_add_attribute(&unit->ir, inst, "alwaysinline", 0);
                is_any = true;
            }
    return is_any;
}

void pass_inline_routines(struct unit *unit)
{
    bool has_routines = false;
    FOR_EACH_FUNCTION(fn, unit->ir.module)
        has_routines |= is_routine(fn) && LLVMGetFirstUse(fn);
    if (!has_routines || !mark_calls(unit))
        return;
    ir_run(&unit->ir, NULL, "always-inline");
    ir_run(&unit->ir, unit->fn, "instsimplify");
    unit->progress++;
}
