/* Merges a load with an earlier one of the same place, and moves a load that a loop repeats to
 * before the loop. LLVM does neither for an operation that may report a fault. The first of the
 * merged loads reports it. Needs: an optimised kernel. */
#include "compiler/analysis/dependence.h"
#include "compiler/edit/isolate_loops.h"
#include "compiler/edit/loops.h"
#include "compiler/ir/ops.h"
#include "compiler/opt/passes.h"

enum {
    MAX_CANDIDATES = 64,     /* earlier loads that are compared, so that the time stays linear */
    MAX_WRITES_BETWEEN = 64, /* that are examined between two loads, for the same reason */
};

/* The flags say how each is checked, and only the earlier load's check is kept. */
static bool is_same_load(LLVMValueRef one, LLVMValueRef other)
{
    struct access first, second;
    return LLVMGetOperand(one, 1) == LLVMGetOperand(other, 1) && access_read(one, &first) &&
           access_read(other, &second) && dependence_is_same_place(&first, &second) &&
           first.flags == second.flags && first.space == second.space;
}

static bool is_invariant(const struct unit *unit, const struct cfg *cfg, int header,
                         LLVMValueRef load, const value_list *writes)
{
    for (unsigned i = 0; i < ir_operand_count(load); i++)
        if (cfg_block_of(cfg, LLVMGetOperand(load, i)) >= header)
            return false;
    ARRAY_FOR_EACH(write, writes)
        if (dependence_may_change(unit, *write, load))
            return false;
    return true;
}

/* Only loads in the header move: it runs whenever the preheader does, so no fault is invented. */
static void hoist(struct unit *unit, const struct cfg *cfg, int header)
{
    OWNED value_list writes = dependence_list_writes(unit, cfg, header);
    LLVMValueRef entry = LLVMGetBasicBlockTerminator(cfg_preheader(cfg, header));
    FOR_EACH_INST_IN(inst, cfg->blocks[header].ref)
        if (op_of(inst) == OP_LOAD && is_invariant(unit, cfg, header, inst, &writes)) {
            ir_before(&unit->ir, entry);
            ir_move_here(&unit->ir, inst);
        }
}

/* Whether nothing may change the object on the way from `earlier` to `load`. Blocks that lie
 * between the two by number, and any loop that holds only the later one, cover every such way. */
static bool is_unchanged_since(const struct unit *unit, const struct cfg *cfg,
                               const value_list *writes, const struct map *positions,
                               LLVMValueRef earlier, LLVMValueRef load)
{
    int from = cfg_block_of(cfg, earlier), to = cfg_block_of(cfg, load), last = NO_BLOCK;
    for (int loop = cfg->blocks[to].loop; loop > from; loop = cfg->blocks[loop].outer_loop)
        last = cfg->blocks[loop].loop_end;
    size_t end =
        (size_t)(uintptr_t)map_get(positions, last == NO_BLOCK ? load : cfg_terminator(cfg, last));
    size_t start = (size_t)(uintptr_t)map_get(positions, earlier);
    for (size_t i = start; i < MIN(end, writes->count); i++)
        if (i - start > MAX_WRITES_BETWEEN || dependence_may_change(unit, writes->items[i], load))
            return false;
    return true;
}

static void merge_loads(struct unit *unit, const struct cfg *cfg)
{
    OWNED value_list writes = {0}, loads = {0};
    OWNED struct map positions = {0}; /* how many writes precede each load and terminator */
    for (int i = 0; i < cfg->count; i++)
        FOR_EACH_INST_IN(inst, cfg->blocks[i].ref) {
            map_put(&positions, inst, (void *)(uintptr_t)writes.count);
            if (op_of(inst) == OP_LOAD)
                ARRAY_PUSH(&loads, inst);
            else if (dependence_may_change(unit, inst, NULL))
                ARRAY_PUSH(&writes, inst);
        }
    for (size_t i = 0; i < loads.count; i++)
        for (size_t j = i; j-- > (i > MAX_CANDIDATES ? i - MAX_CANDIDATES : 0);) {
            LLVMValueRef load = loads.items[i], earlier = loads.items[j];
            if (earlier && is_same_load(earlier, load) &&
                cfg_dominates(cfg, cfg_block_of(cfg, earlier), cfg_block_of(cfg, load)) &&
                is_unchanged_since(unit, cfg, &writes, &positions, earlier, load)) {
                ir_replace(load, earlier);
                loads.items[i] = NULL;
                break;
            }
        }
}

void pass_eliminate_redundant_loads(struct unit *unit)
{
    loops_normalise(&unit->ir, unit->fn);
    OWNED_CFG struct cfg cfg = cfg_build(unit->fn);
    for (int i = cfg.count - 1; i > 0; i--)
        if (cfg_is_header(&cfg, i))
            hoist(unit, &cfg, i);
    merge_loads(unit, &cfg);
    ir_run(&unit->ir, unit->fn, "early-cse,simplifycfg");
    isolate_loops_run(&unit->ir, unit->fn, "loop-mssa(licm)");
}
