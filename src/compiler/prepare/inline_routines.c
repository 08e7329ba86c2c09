/* Inlines the calls of routines, from the deepest loops outwards, for as long as the kernel stays
 * small. An inlined routine overlaps with the code around it and spills nothing, but hundreds take
 * seconds to compile and overflow the cache of instructions. A call whose arguments are constants
 * is always inlined, since it comes to a constant. Needs: a flattened kernel. */
#include "base/alloc.h"
#include "compiler/analysis/cfg.h"
#include "compiler/ir/ops.h"
#include "compiler/ir/routine.h"
#include "compiler/prepare/passes.h"

/* In instructions: some 25 calls. With more, the code is no faster inlined than called. */
enum { MAX_INLINED_SIZE = 1000 };

static bool has_constant_arguments(LLVMValueRef call)
{
    for (unsigned i = 0; i < ir_operand_count(call); i++)
        if (!LLVMIsAConstant(LLVMGetOperand(call, i)))
            return false;
    return true;
}

/* What inlining a call takes of the limit. */
static unsigned size_of(LLVMValueRef call)
{
    LLVMValueRef fn = LLVMGetCalledValue(call);
    return has_constant_arguments(call) || routine_is_rare(fn) ? 0 : routine_size(fn);
}

/* The least depth of loops from which all calls fit. Adds their size to the unit's. */
static unsigned choose_depth(struct unit *unit, const struct cfg *cfg)
{
    unsigned depth = cfg_deepest(cfg) + 1;
    uint64_t *sizes = alloc_array(depth, sizeof *sizes);
    for (int i = 0; i < cfg->count; i++)
        FOR_EACH_INST_IN(inst, cfg->blocks[i].ref)
            sizes[cfg->blocks[i].depth] += op_of(inst) == OP_CALL ? size_of(inst) : 0;
    while (depth && unit->inlined_size + sizes[depth - 1] <= MAX_INLINED_SIZE)
        unit->inlined_size += (unsigned)sizes[--depth];
    free(sizes);
    return depth;
}

static bool mark_calls(struct unit *unit)
{
    struct cfg cfg;
    cfg_build(&cfg, unit->fn);
    unsigned depth = choose_depth(unit, &cfg);
    bool is_any = false;
    for (int i = 0; i < cfg.count; i++)
        FOR_EACH_INST_IN(inst, cfg.blocks[i].ref)
            if (op_of(inst) == OP_CALL &&
                (has_constant_arguments(inst) ||
                 (cfg.blocks[i].depth >= depth && !routine_is_rare(LLVMGetCalledValue(inst))))) {
                ir_add_attribute(&unit->ir, inst, "alwaysinline", 0);
                is_any = true;
            }
    cfg_free(&cfg);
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
