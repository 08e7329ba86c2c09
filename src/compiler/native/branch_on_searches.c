/* Turns the selects that steer a search through memory, such as a bisection, into branches. With a
 * select each step waits for the load before it, which may miss the cache. With a branch the CPU
 * guesses the way and has the next loads under way meanwhile. That pays only where both outcomes
 * are known without the load. Vector code hides the wait by its lanes, and is left alone. Needs:
 * plain instructions, and no later pass that simplifies control flow. */
#include "compiler/analysis/loop.h"
#include "compiler/native/passes.h"

static bool has_operand_in(const struct map *set, LLVMValueRef inst)
{
    for (unsigned i = 0; i < ir_operand_count(inst); i++)
        if (map_get(set, LLVMGetOperand(inst, i)))
            return true;
    return false;
}

/* Adds to `set` what an iteration computes from its members. */
static void spread(const struct cfg *cfg, int header, struct map *set)
{
    FOR_EACH_INST_IN_LOOP(inst, cfg, header)
        if (!(LLVMIsAPHINode(inst) && cfg_block_of(cfg, inst) == header) &&
            has_operand_in(set, inst))
            map_add(set, inst);
}

/* What waits for a load whose address is in `addresses` or, if that is NULL, changes in the loop.
 */
static struct map find_waiting(const struct cfg *cfg, int header, const struct map *addresses)
{
    struct map waiting = {0};
    FOR_EACH_INST_IN_LOOP(inst, cfg, header)
        if (LLVMIsALoadInst(inst) &&
            (addresses ? has_operand_in(addresses, inst)
                       : cfg_block_of(cfg, LLVMGetOperand(inst, 0)) >= header))
            map_add(&waiting, inst);
    spread(cfg, header, &waiting);
    return waiting;
}

static bool only_condition_waits(const struct ir *ir, const struct map *waiting, LLVMValueRef inst)
{
    return LLVMIsASelectInst(inst) && LLVMTypeOf(LLVMGetOperand(inst, 0)) == ir->i1 &&
           map_get(waiting, LLVMGetOperand(inst, 0)) &&
           !map_get(waiting, LLVMGetOperand(inst, 1)) && !map_get(waiting, LLVMGetOperand(inst, 2));
}

/* Finds the selects that wait for a load, and decide where the next iteration's load is. */
static void find_steering(const struct ir *ir, const struct cfg *cfg, int header,
                          value_list *selects)
{
    OWNED struct map waiting = find_waiting(cfg, header, NULL), chosen = {0}, steered = {0};
    FOR_EACH_INST_IN_LOOP(inst, cfg, header)
        if (only_condition_waits(ir, &waiting, inst))
            map_add(&chosen, inst);
    spread(cfg, header, &chosen);
    FOR_EACH_PHI(phi, cfg->blocks[header].ref)
        if (has_operand_in(&chosen, phi))
            map_add(&steered, phi);
    spread(cfg, header, &steered);
    OWNED struct map searching = find_waiting(cfg, header, &steered);
    FOR_EACH_INST_IN_LOOP(inst, cfg, header)
        if (only_condition_waits(ir, &waiting, inst) &&
            map_get(&searching, LLVMGetOperand(inst, 0)))
            ARRAY_PUSH(selects, inst);
}

/* Selects that follow one another on the same condition share a branch. Returns how many did. */
static size_t make_branch(struct ir *ir, const LLVMValueRef *selects, size_t count)
{
    LLVMValueRef condition = LLVMGetOperand(selects[0], 0);
    size_t shared = 1;
    while (shared < count && selects[shared] == LLVMGetNextInstruction(selects[shared - 1]) &&
           LLVMGetOperand(selects[shared], 0) == condition)
        shared++;
    LLVMBasicBlockRef after = ir_split_before(ir, selects[0]), before = ir_here(ir),
                      other = ir_new_block(ir, "other_way");
    LLVMBuildCondBr(ir->builder, LLVMBuildFreeze(ir->builder, condition, ""), after, other);
    ir_at_end(ir, other);
    LLVMBuildBr(ir->builder, after);
    for (size_t i = 0; i < shared; i++) {
        ir_before(ir, selects[i]);
        ir_replace(selects[i], ir_join(ir, LLVMGetOperand(selects[i], 1), before,
                                       LLVMGetOperand(selects[i], 2), other));
    }
    return shared;
}

void pass_branch_on_searches(struct unit *unit)
{
    OWNED value_list selects = {0};
    FOR_EACH_FUNCTION(fn, unit->ir.module) {
        if (LLVMIsDeclaration(fn))
            continue;
        OWNED_CFG struct cfg cfg = cfg_build(fn);
        for (int i = 0; i < cfg.count; i++)
            if (loop_is_innermost(&cfg, i))
                find_steering(&unit->ir, &cfg, i, &selects);
    }
    for (size_t i = 0; i < selects.count;)
        i += make_branch(&unit->ir, selects.items + i, selects.count - i);
}
