/* A load is a guess if a swap at the same place expects its value, the kernel heeds the swap's
 * result, and nothing that came of the load is written anywhere else before the swap. It may decide
 * whether to try at all, as in an atomic maximum. */
#include "compiler/shadow/guesses.h"

#include "compiler/analysis/cfg.h"
#include "compiler/ir/ops.h"

enum { MAX_ADDRESS_DEPTH = 10 };

/* The code is not optimised yet, so one address may have been worked out twice. */
static bool is_same_value(LLVMValueRef one, LLVMValueRef other, unsigned depth)
{
    struct access first, second;
    if (one == other)
        return true;
    if (!depth || !LLVMIsAInstruction(one) || !LLVMIsAInstruction(other) || LLVMIsAPHINode(one) ||
        LLVMTypeOf(one) != LLVMTypeOf(other) || ir_opcode(one) != ir_opcode(other) ||
        LLVMGetNumOperands(one) != LLVMGetNumOperands(other) || op_of(one) == OP_ATOMIC)
        return false;
    if (access_read(one, &first) && access_read(other, &second))
        return is_same_value(first.handle, second.handle, depth - 1) &&
               is_same_value(first.offset, second.offset, depth - 1);
    if (LLVMIsAICmpInst(one) && LLVMGetICmpPredicate(one) != LLVMGetICmpPredicate(other))
        return false;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(one); i++)
        if (!is_same_value(LLVMGetOperand(one, i), LLVMGetOperand(other, i), depth - 1))
            return false;
    return true;
}

static bool is_same_place(const struct unit *unit, const struct access *one,
                          const struct access *other)
{
    return ir_store_bytes(&unit->ir, one->type) == ir_store_bytes(&unit->ir, other->type) &&
           is_same_value(one->handle, other->handle, MAX_ADDRESS_DEPTH) &&
           is_same_value(one->offset, other->offset, MAX_ADDRESS_DEPTH);
}

static bool is_private(const struct unit *unit, const struct access *access)
{
    const struct object *object = unit_object(unit, access->handle);
    return object && object->home == HOME_PRIVATE;
}

static bool is_shared_write(const struct unit *unit, LLVMValueRef inst)
{
    struct access access;
    return access_read(inst, &access) && access.value && !is_private(unit, &access);
}

static void add_users(LLVMValueRef value, struct map *seen, value_list *pending)
{
    FOR_EACH_USE(use, value)
        if (map_add(seen, LLVMGetUser(use)))
            ARRAY_PUSH(pending, LLVMGetUser(use));
}

/* `source` and the instructions that its value reaches, through private memory too, up to the
 * writes of other memory. */
static struct map find_dependants(const struct unit *unit, LLVMValueRef source)
{
    struct map dependants = {0};
    OWNED value_list pending = {0};
    map_add(&dependants, source);
    add_users(source, &dependants, &pending);
    while (pending.count) {
        LLVMValueRef inst = pending.items[--pending.count];
        struct access access;
        if (!access_read(inst, &access) || !access.value) {
            add_users(inst, &dependants, &pending);
        } else if (is_private(unit, &access) && !map_get(&dependants, access.handle)) {
            map_put(&dependants, access.handle, inst);
            add_users(access.handle, &dependants, &pending);
        }
    }
    return dependants;
}

static bool is_heeded(const struct unit *unit, LLVMValueRef swap)
{
    OWNED struct map dependants = find_dependants(unit, swap);
    MAP_FOR_EACH(entry, &dependants)
        if (LLVMIsATerminatorInst(entry->value) ||
            (entry->value != swap && is_shared_write(unit, entry->value)))
            return true;
    return false;
}

/* Whether a block that only `branch` leads to has a write among `unvalidated`. */
static bool guards_write(const struct unit *unit, LLVMValueRef branch,
                         const struct map *unvalidated)
{
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++) {
        LLVMBasicBlockRef block = LLVMGetSuccessor(branch, i);
        if (!ir_has_one_use(LLVMBasicBlockAsValue(block)))
            continue;
        FOR_EACH_INST_IN(inst, block)
            if (map_get(unvalidated, inst) && is_shared_write(unit, inst))
                return true;
    }
    return false;
}

/* `ends` has the load and the swaps that validate it. A branch that runs again after a failed swap
 * is the retry loop's own test, and what follows that loop does not depend on it. */
static bool is_acted_on_early(const struct unit *unit, LLVMValueRef load,
                              const struct map *dependants, const struct map *ends)
{
    OWNED struct map unvalidated = {0}, retried = {0};
    cfg_mark_reached(LLVMGetNextInstruction(load), ends, &unvalidated, load);
    bool has_branch = false, is_acted_on = false;
    MAP_FOR_EACH(entry, dependants)
        if (map_get(&unvalidated, entry->key)) {
            is_acted_on |= is_shared_write(unit, entry->value);
            has_branch |= LLVMIsATerminatorInst(entry->value) != NULL;
        }
    MAP_FOR_EACH(entry, ends)
        if (has_branch && entry->value != load)
            cfg_mark_reached(LLVMGetNextInstruction(entry->value), ends, &retried, load);
    MAP_FOR_EACH(entry, dependants)
        is_acted_on |= map_get(&unvalidated, entry->key) && LLVMIsATerminatorInst(entry->value) &&
                       !map_get(&retried, entry->value) &&
                       guards_write(unit, entry->value, &unvalidated);
    return is_acted_on;
}

static bool is_guess(const struct unit *unit, LLVMValueRef load, const struct access *read,
                     const value_list *swaps)
{
    OWNED struct map dependants = {0}, ends = {0};
    ARRAY_FOR_EACH(swap, swaps) {
        struct access access;
        access_read(*swap, &access);
        if (!is_same_place(unit, read, &access))
            continue;
        if (!dependants.count)
            dependants = find_dependants(unit, load);
        if (map_get(&dependants, access.expected))
            map_add(&ends, *swap);
    }
    if (!ends.count)
        return false;
    map_add(&ends, load);
    return !is_acted_on_early(unit, load, &dependants, &ends);
}

struct map guesses_find(const struct unit *unit)
{
    struct map guesses = {0};
    OWNED value_list swaps = {0};
    struct access access;
    FOR_EACH_INST(inst, unit->fn)
        if (access_read(inst, &access) && access.op == OP_ATOMIC &&
            access.atomic == ATOMIC_COMPARE_EXCHANGE && is_heeded(unit, inst))
            ARRAY_PUSH(&swaps, inst);
    FOR_EACH_INST(inst, unit->fn)
        if (swaps.count && access_read(inst, &access) && !access.value &&
            !(access.flags & ACCESS_ATOMIC) && is_guess(unit, inst, &access, &swaps))
            map_add(&guesses, inst);
    return guesses;
}
