/* Keeps in a register a place that a loop reads and writes on every iteration, such as the state of
 * a random number generator or a running total in a buffer. It is loaded before the loop and stored
 * after it, with the usual checks. If stores to it are dropped, each load gives what the first did.
 * Needs: an optimised kernel. */
#include "compiler/analysis/dependence.h"
#include "compiler/analysis/loop.h"
#include "compiler/edit/loops.h"
#include "compiler/edit/ssa.h"
#include "compiler/ir/memory.h"
#include "compiler/opt/passes.h"

enum {
    MAX_ACCESSES = 128,       /* in a loop, since each is compared with every other */
    MAX_USERS_FOLLOWED = 256, /* from the loads of one place */
};

struct promoter {
    struct unit *unit;
    const struct cfg *cfg;
    int header;
    value_list accesses; /* of the loop, in order; NULL once dealt with */
    int_list exiting, exits;
};

static bool is_before_exits(const struct promoter *promoter, LLVMValueRef inst)
{
    ARRAY_FOR_EACH(block, &promoter->exiting)
        if (!cfg_dominates(promoter->cfg, cfg_block_of(promoter->cfg, inst), *block))
            return false;
    return true;
}

/* A store to the place that runs before the loop can end. NULL if there is none, or if the loop may
 * also reach the place in another way. */
static LLVMValueRef find_sure_store(const struct promoter *promoter, const struct footprint *place)
{
    LLVMValueRef found = NULL;
    ARRAY_FOR_EACH(inst, &promoter->accesses) {
        struct footprint other;
        if (!*inst || !footprint_read(promoter->unit, *inst, &other))
            continue;
        if (!dependence_is_same_place(&place->access, &other.access)) {
            if (footprint_may_overlap(promoter->unit, place, &other))
                return NULL;
        } else if (other.access.value && !found && is_before_exits(promoter, *inst)) {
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
                ? !dependence_is_same_place(place, &access)
                : !is_arithmetic || --*budget < 0 || is_seen_elsewhere(place, user, budget))
            return true;
    }
    return false;
}

/* Whether its stores are made, or NULL if that makes no difference to the rest of the kernel. */
static LLVMValueRef test_stores(const struct promoter *promoter, const struct access *store)
{
    int budget = MAX_USERS_FOLLOWED;
    ARRAY_FOR_EACH(inst, &promoter->accesses) {
        struct access access;
        if (*inst && access_read(*inst, &access) && !access.value &&
            dependence_is_same_place(store, &access) && is_seen_elsewhere(store, *inst, &budget))
            return memory_is_made(promoter->unit, store);
    }
    return NULL;
}

static void promote(struct promoter *promoter, LLVMValueRef first, LLVMValueRef store)
{
    struct ir *ir = &promoter->unit->ir;
    const struct cfg_block *blocks = promoter->cfg->blocks;
    struct access place, access;
    access_read(first, &place);
    ir_before(ir, LLVMGetBasicBlockTerminator(cfg_preheader(promoter->cfg, promoter->header)));
    LLVMValueRef variable = ir_variable(ir, place.type);
    LLVMValueRef start =
        place.value ? LLVMConstNull(place.type) : ir_insert(ir, LLVMInstructionClone(first));
    ir_set(ir, variable, start);
    access_read(store, &access);
    LLVMValueRef is_made = test_stores(promoter, &access);
    ARRAY_FOR_EACH(exit, &promoter->exits) {
        ir_before(ir, ir_after_phis(blocks[*exit].ref));
        LLVMValueRef value = ir_get(ir, variable),
                     copy = ir_insert(ir, LLVMInstructionClone(store));
        LLVMSetOperand(copy, ir_operand_count(copy) - 1, value);
    }
    ARRAY_FOR_EACH(inst, &promoter->accesses) {
        if (!*inst || !access_read(*inst, &access) || !dependence_is_same_place(&place, &access))
            continue;
        ir_before(ir, *inst);
        if (access.value)
            ir_set(ir, variable, access.value);
        LLVMValueRef loaded = access.value ? NULL : ir_get(ir, variable);
        if (loaded && is_made) {
            loaded = ir_select(ir, is_made, loaded, start);
            ir_mark_usually_true(ir, loaded);
        }
        ir_replace(*inst, loaded);
        *inst = NULL;
    }
}

/* False if anything in the loop orders its accesses against those of other work-items. */
static bool survey(struct promoter *promoter)
{
    const struct cfg *cfg = promoter->cfg;
    for (int i = promoter->header; i <= cfg->blocks[promoter->header].loop_end; i++) {
        FOR_EACH_INST_IN(inst, cfg->blocks[i].ref) {
            struct access access;
            bool is_plain = access_read(inst, &access) && access.op != OP_ATOMIC &&
                            !(access.flags & ACCESS_VOLATILE);
            if (is_plain)
                ARRAY_PUSH(&promoter->accesses, inst);
            else if (dependence_may_change(promoter->unit, inst, NULL))
                return false;
        }
        ARRAY_FOR_EACH(succ, &cfg->blocks[i].succs) {
            if (cfg_is_in_loop(cfg, promoter->header, *succ))
                continue;
            ARRAY_PUSH(&promoter->exiting, i);
            if (cfg->blocks[*succ].preds.items[0] == i)
                ARRAY_PUSH(&promoter->exits, *succ);
        }
    }
    return promoter->exits.count &&
           promoter->accesses.count + promoter->exiting.count <= MAX_ACCESSES;
}

/* Whether the loop's first iteration is sure to reach this access, and before any other to its
 * place. It can then move to the preheader without inventing a fault. */
static bool is_sure_and_first(const struct promoter *promoter, size_t index,
                              const struct access *place)
{
    const struct cfg *cfg = promoter->cfg;
    LLVMValueRef inst = promoter->accesses.items[index];
    for (size_t i = 0; i < index; i++) {
        struct access earlier;
        if (promoter->accesses.items[i] && access_read(promoter->accesses.items[i], &earlier) &&
            dependence_is_same_place(place, &earlier))
            return false;
    }
    ARRAY_FOR_EACH(pred, &cfg->blocks[promoter->header].preds)
        if (*pred >= promoter->header && !cfg_dominates(cfg, cfg_block_of(cfg, inst), *pred))
            return false;
    return is_before_exits(promoter, inst);
}

/* The race check compares a store with what its place holds. The host puts each value there when it
 * hears of it, but need not hear of a store to local memory. */
static bool is_compared(const struct unit *unit, const struct access *access)
{
    enum space space = access_space(unit, access);
    return unit_has(unit, VARIANT_RACES) && (space == SPACE_LOCAL || space == SPACE_GENERIC);
}

static bool promote_in(struct unit *unit, const struct cfg *cfg, int header)
{
    struct promoter promoter = {.unit = unit, .cfg = cfg, .header = header};
    bool is_possible = survey(&promoter), has_any = false;
    for (size_t i = 0; is_possible && i < promoter.accesses.count; i++) {
        LLVMValueRef inst = promoter.accesses.items[i];
        struct footprint place;
        if (!inst || !footprint_read(unit, inst, &place) ||
            !is_sure_and_first(&promoter, i, &place.access) ||
            !memory_can_foresee(unit, &place.access) || is_compared(unit, &place.access) ||
            cfg_block_of(cfg, place.access.handle) >= header ||
            cfg_block_of(cfg, place.access.offset) >= header)
            continue;
        LLVMValueRef store = find_sure_store(&promoter, &place);
        if (store)
            promote(&promoter, inst, store);
        has_any |= store != NULL;
    }
    ARRAY_FREE(&promoter.accesses);
    ARRAY_FREE(&promoter.exiting);
    ARRAY_FREE(&promoter.exits);
    return has_any;
}

void pass_promote_loop_memory(struct unit *unit)
{
    loops_normalise(&unit->ir, unit->fn);
    OWNED_CFG struct cfg cfg = cfg_build(unit->fn);
    bool has_any = false;
    for (int i = 0; i < cfg.count; i++)
        has_any |= loop_is_innermost(&cfg, i) && promote_in(unit, &cfg, i);
    if (has_any)
        ssa_promote(&unit->ir, unit->fn);
}
