/* Keeps in a register a place that a loop reads and writes on every pass, such as the state of a
 * random number generator or a running total in a buffer. It is loaded before the loop and stored
 * after it, with the usual checks. If stores to it are dropped, each load gives what the first did.
 * Needs: an optimised kernel. */
#include "compiler/checks/passes.h"
#include "compiler/ir/linear.h"
#include "compiler/ir/loop.h"
#include "compiler/ir/memory.h"
#include "compiler/ir/ssa.h"

enum { MAX_ACCESSES = 128, MAX_USERS_FOLLOWED = 256 };

struct keeper {
    struct unit *unit;
    const struct cfg *cfg;
    int header;
    value_list accesses; /* of the loop, in order; NULL once dealt with */
    ARRAY(int) exiting, exits;
};

static bool is_same_place(const struct access *one, const struct access *other)
{
    return one->handle == other->handle && one->offset == other->offset &&
           one->type == other->type && one->alignment == other->alignment;
}

static bool is_apart(const struct unit *unit, const struct access *one, const struct access *other)
{
    if (!access_may_overlap(unit, one, other))
        return true;
    struct linear_sum own = linear_decompose(one->offset), its = linear_decompose(other->offset);
    int64_t distance = (int64_t)(its.constant - own.constant);
    return one->handle == other->handle && linear_has_same_terms(&own, &its) &&
           (distance >= (int64_t)ir_store_bytes(&unit->ir, one->type) ||
            distance <= -(int64_t)ir_store_bytes(&unit->ir, other->type));
}

static bool is_before_exits(const struct keeper *keeper, LLVMValueRef inst)
{
    ARRAY_FOR_EACH(block, &keeper->exiting)
        if (!cfg_dominates(keeper->cfg, cfg_block_of(keeper->cfg, inst), *block))
            return false;
    return true;
}

/* A store to the place that runs before the loop can end. NULL if there is none, or if the loop may
 * also reach the place in another way. */
static LLVMValueRef find_sure_store(const struct keeper *keeper, const struct access *place)
{
    LLVMValueRef found = NULL;
    ARRAY_FOR_EACH(inst, &keeper->accesses) {
        struct access access;
        if (!*inst || !access_read(*inst, &access))
            continue;
        if (!is_same_place(place, &access)) {
            if (!is_apart(keeper->unit, place, &access))
                return NULL;
        } else if (access.value && !found && is_before_exits(keeper, *inst)) {
            found = *inst;
        }
    }
    return found;
}

/* Whether `value` leads to anything but stores to the place, as a running total does not. */
static bool is_seen_elsewhere(const struct access *place, LLVMValueRef value, int *budget)
{
    FOR_EACH_USE(use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        struct access access;
        bool is_arithmetic = LLVMIsACallInst(user)
                                 ? LLVMIsAIntrinsicInst(user) || op_is_pure(op_of(user))
                                 : !LLVMIsATerminatorInst(user);
        if (access_read(user, &access)
                ? !is_same_place(place, &access)
                : !is_arithmetic || --*budget < 0 || is_seen_elsewhere(place, user, budget))
            return true;
    }
    return false;
}

/* Whether its stores are made, or NULL if that makes no difference to the rest of the kernel. */
static LLVMValueRef test_stores(const struct keeper *keeper, const struct access *store)
{
    int budget = MAX_USERS_FOLLOWED;
    ARRAY_FOR_EACH(inst, &keeper->accesses) {
        struct access access;
        if (*inst && access_read(*inst, &access) && !access.value &&
            is_same_place(store, &access) && is_seen_elsewhere(store, *inst, &budget))
            return memory_is_made(keeper->unit, store);
    }
    return NULL;
}

static void keep(struct keeper *keeper, LLVMValueRef first, LLVMValueRef store)
{
    struct ir *ir = &keeper->unit->ir;
    const struct cfg_block *blocks = keeper->cfg->blocks;
    struct access place, access;
    access_read(first, &place);
    ir_before(ir, LLVMGetBasicBlockTerminator(blocks[blocks[keeper->header].dominator].ref));
    LLVMValueRef variable = ir_variable(ir, place.type);
    LLVMValueRef start =
        place.value ? LLVMConstNull(place.type) : ir_insert(ir, LLVMInstructionClone(first));
    ir_set(ir, variable, start);
    access_read(store, &access);
    LLVMValueRef is_made = test_stores(keeper, &access);
    ARRAY_FOR_EACH(exit, &keeper->exits) {
        ir_before(ir, ir_after_phis(blocks[*exit].ref));
        LLVMValueRef value = ir_get(ir, variable),
                     copy = ir_insert(ir, LLVMInstructionClone(store));
        LLVMSetOperand(copy, ir_operand_count(copy) - 1, value);
    }
    ARRAY_FOR_EACH(inst, &keeper->accesses) {
        if (!*inst || !access_read(*inst, &access) || !is_same_place(&place, &access))
            continue;
        ir_before(ir, *inst);
        if (access.value)
            ir_set(ir, variable, access.value);
        LLVMValueRef loaded = access.value ? NULL : ir_get(ir, variable);
        ir_replace(*inst, loaded && is_made ? ir_select(ir, is_made, loaded, start) : loaded);
        *inst = NULL;
    }
}

/* False if anything in the loop orders its accesses against those of other work-items. */
static bool survey(struct keeper *keeper)
{
    const struct cfg *cfg = keeper->cfg;
    for (int i = keeper->header; i <= cfg->blocks[keeper->header].loop_end; i++) {
        FOR_EACH_INST_IN(inst, cfg->blocks[i].ref) {
            struct access access;
            bool is_plain = access_read(inst, &access) && access.op != OP_ATOMIC &&
                            !(access.flags & ACCESS_VOLATILE);
            if (is_plain)
                ARRAY_PUSH(&keeper->accesses, inst);
            else if (op_may_change(keeper->unit, inst, NULL))
                return false;
        }
        ARRAY_FOR_EACH(succ, &cfg->blocks[i].succs) {
            if (cfg_is_in_loop(cfg, keeper->header, *succ))
                continue;
            ARRAY_PUSH(&keeper->exiting, i);
            if (cfg->blocks[*succ].preds.items[0] == i)
                ARRAY_PUSH(&keeper->exits, *succ);
        }
    }
    return keeper->exits.count && keeper->accesses.count + keeper->exiting.count <= MAX_ACCESSES;
}

/* The first access must be in the header: that runs whenever the preheader does, so no fault is
 * invented. */
static bool keep_in(struct unit *unit, const struct cfg *cfg, int header)
{
    struct keeper keeper = {.unit = unit, .cfg = cfg, .header = header};
    bool is_possible = survey(&keeper), has_any = false;
    for (size_t i = 0; is_possible && i < keeper.accesses.count; i++) {
        LLVMValueRef inst = keeper.accesses.items[i];
        struct access place;
        if (!inst || cfg_block_of(cfg, inst) != header || !access_read(inst, &place) ||
            !memory_can_foresee(unit, &place) || cfg_block_of(cfg, place.handle) >= header ||
            cfg_block_of(cfg, place.offset) >= header)
            continue;
        LLVMValueRef store = find_sure_store(&keeper, &place);
        if (store)
            keep(&keeper, inst, store);
        has_any |= store != NULL;
    }
    ARRAY_FREE(&keeper.accesses);
    ARRAY_FREE(&keeper.exiting);
    ARRAY_FREE(&keeper.exits);
    return has_any;
}

void pass_keep(struct unit *unit)
{
    /* A loop that is stopped should leave what it has done, and the costly checks see each pass. */
    if (unit->is_unoptimised ||
        unit_has(unit, VARIANT_POLLS | VARIANT_RACES | VARIANT_UNINITIALIZED))
        return;
    cfg_normalise(&unit->ir, unit->fn);
    struct cfg cfg;
    cfg_build(&cfg, unit->fn);
    bool has_any = false;
    for (int i = 0; i < cfg.count; i++)
        has_any |= loop_is_innermost(&cfg, i) && keep_in(unit, &cfg, i);
    cfg_free(&cfg);
    if (has_any)
        ssa_promote(&unit->ir, unit->fn);
}
