/* Optimises one work-item's code with LLVM's scalar passes, in rounds: unrolling makes offsets
 * constant, which lets private arrays and table look-ups go, which makes more constant.
 *
 * Passes that thread jumps, widen counters or copy code into predecessors are left out, since they
 * turn values that are uniform or contiguous across work-items into ones that are not. Needs:
 * bounds. */
#include "compiler/checks/passes.h"
#include "compiler/ir/cfg.h"
#include "compiler/ir/ops.h"

#define TIDY "instcombine<no-verify-fixpoint>,simplifycfg,early-cse<memssa>"
#define LOOPS                                                                                      \
    "loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,loop-rotate,licm)"

enum { MAX_ROUNDS = 4, MAX_UNROLLED_OBJECT_BYTES = 2048, MAX_INDEX_DEPTH = 8 };

/* Asks for the unrolling of each loop whose counter goes into `index`. */
static void unroll_loops_behind(struct ir *ir, const struct cfg *cfg, LLVMValueRef index,
                                unsigned depth, struct map *seen)
{
    int block = cfg_block_of(cfg, index);
    if (block == NO_BLOCK || !depth || op_of(index) != OP_NONE || map_get(seen, index))
        return;
    map_put(seen, index, index);
    if (LLVMIsAPHINode(index) && cfg_is_header(cfg, block))
        ir_hint_loop(ir, LLVMGetBasicBlockTerminator(cfg->blocks[cfg->blocks[block].loop_end].ref),
                     "llvm.loop.unroll.full", 0);
    for (unsigned i = 0; i < ir_operand_count(index); i++)
        unroll_loops_behind(ir, cfg, LLVMGetOperand(index, i), depth - 1, seen);
}

static void unroll_loops_over_private_arrays(struct unit *unit)
{
    struct cfg cfg;
    struct map seen = {0};
    cfg_build(&cfg, unit->fn);
    ARRAY_FOR_EACH(object, &unit->objects) {
        if (object->home != HOME_PRIVATE || object->size_bytes > MAX_UNROLLED_OBJECT_BYTES)
            continue;
        FOR_EACH_USE(use, object->handle)
            if (op_is_access(op_of(LLVMGetUser(use))))
                unroll_loops_behind(&unit->ir, &cfg, LLVMGetOperand(LLVMGetUser(use), 1),
                                    MAX_INDEX_DEPTH, &seen);
    }
    map_free(&seen);
    cfg_free(&cfg);
}

static void settle(struct unit *unit)
{
    pass_fold(unit);
    pass_promote(unit);
}

void pass_optimise(struct unit *unit)
{
    struct ir *ir = &unit->ir;
    pass_fold(unit);
    if (unit->is_unoptimised) {
        ir_run(ir, unit->fn, "instsimplify,dce");
        return;
    }
    ir_run(ir, unit->fn, "early-cse,sccp,simplifycfg," TIDY);
    settle(unit);
    for (unsigned round = 0, before = unit->progress - 1;
         round < MAX_ROUNDS && before != unit->progress; round++) {
        before = unit->progress;
        ir_run(ir, unit->fn, LOOPS ",loop-simplify");
        unroll_loops_over_private_arrays(unit);
        ir_run(ir, unit->fn, "loop(loop-unroll-full),sccp," TIDY);
        settle(unit);
    }
    ir_run(ir, unit->fn, "reassociate,correlated-propagation,adce,loop-mssa(licm)," TIDY);
    pass_harden(unit);
}
