/* Tells the host of each access that could be half of a data race, and of each atomic, fence and
 * sub-group barrier that could order one. Needs: bounds. Keeps: the control-flow graph. */
#include "compiler/ir/ops.h"
#include "compiler/shadow/calls.h"
#include "compiler/shadow/guesses.h"
#include "compiler/shadow/passes.h"

struct watcher {
    struct unit *unit;
    struct ir *ir;
    struct map contested; /* loads of local memory that some write may meet between two barriers */
    struct map calls, copies; /* see calls_find() */
    struct map guesses;
    bool has_fences, has_atomics, has_loose_pointers;
};

static enum space space_of(const struct unit *unit, const struct access *access)
{
    const struct object *object = unit_object(unit, access->handle);
    return object ? object->space : access->space;
}

/* ---- Local memory that is only read between two barriers ---- */

struct interval {
    value_list loads, starts;
    struct map blocks, written;
    bool may_write_any;
};

static bool orders_local_memory(LLVMValueRef inst)
{
    int64_t flags;
    return op_of(inst) == OP_BARRIER && ir_is_constant_int(LLVMGetOperand(inst, 1), &flags) &&
           (flags & FENCE_LOCAL);
}

static void visit(const struct unit *unit, struct interval *interval, LLVMValueRef inst)
{
    struct access access;
    if (LLVMIsATerminatorInst(inst)) {
        for (unsigned i = 0; i < LLVMGetNumSuccessors(inst); i++) {
            LLVMBasicBlockRef next = LLVMGetSuccessor(inst, i);
            if (!map_get(&interval->blocks, next))
                ARRAY_PUSH(&interval->starts, LLVMGetFirstInstruction(next));
            map_put(&interval->blocks, next, next);
        }
    } else if (access_read(inst, &access) && (space_of(unit, &access) == SPACE_LOCAL ||
                                              space_of(unit, &access) == SPACE_GENERIC)) {
        if (access.value)
            map_put(&interval->written, access.handle, inst);
        else
            ARRAY_PUSH(&interval->loads, inst);
        interval->may_write_any |= access.value && !unit_object(unit, access.handle);
    }
}

static void find_contested_from(struct watcher *pass, LLVMValueRef start)
{
    struct interval interval = {0};
    ARRAY_PUSH(&interval.starts, start);
    while (interval.starts.count)
        for (LLVMValueRef inst = interval.starts.items[--interval.starts.count];
             inst && !orders_local_memory(inst); inst = LLVMGetNextInstruction(inst))
            visit(pass->unit, &interval, inst);
    ARRAY_FOR_EACH(load, &interval.loads) {
        LLVMValueRef handle = LLVMGetOperand(*load, 0);
        if (interval.may_write_any || map_get(&interval.written, handle) ||
            (interval.written.count && !unit_object(pass->unit, handle)))
            map_put(&pass->contested, *load, *load);
    }
    ARRAY_FREE(&interval.loads);
    ARRAY_FREE(&interval.starts);
    map_free(&interval.blocks);
    map_free(&interval.written);
}

/* ---- Accesses ---- */

static bool may_race(const struct watcher *pass, LLVMValueRef inst, const struct access *access)
{
    const struct unit *unit = pass->unit;
    const struct object *object = unit_object(unit, access->handle);
    enum space space = space_of(unit, access);
    if (space == SPACE_PRIVATE || (object && (object->is_trusted || !object_is_writable(object))))
        return false;
    if (space == SPACE_LOCAL)
        return access->value || map_get(&pass->contested, inst);
    size_t arg = object ? (size_t)(object - unit->objects.items) - OBJECT_FIRST_ARG : SIZE_MAX;
    return arg >= unit->info->arg_count || unit->info->args[arg].may_be_written ||
           pass->has_loose_pointers || !unit_has(unit, VARIANT_DISJOINT);
}

/* A bit for each component that counts. Clang loads a whole vector for `v[i].x`, and stores four
 * components for a vector of three. */
static uint32_t components_accessed(LLVMValueRef inst, const struct access *access)
{
    unsigned count = LLVMGetVectorSize(access->type);
    uint32_t all = (UINT32_C(1) << count) - 1, used = 0;
    if (access->value)
        return LLVMIsAShuffleVectorInst(access->value) &&
                       LLVMGetMaskValue(access->value, count - 1) < 0
                   ? all >> 1
                   : all;
    FOR_EACH_USE(use, inst) {
        LLVMValueRef user = LLVMGetUser(use);
        int64_t index;
        if (LLVMIsAExtractElementInst(user) && ir_is_constant_int(LLVMGetOperand(user, 1), &index))
            used |= UINT32_C(1) << (uint64_t)index % count;
        else if (!LLVMIsAShuffleVectorInst(user) || LLVMGetOperand(user, 1) == inst)
            return all;
        for (unsigned i = 0; LLVMIsAShuffleVectorInst(user) && i < LLVMGetNumMaskElements(user);
             i++)
            if ((unsigned)LLVMGetMaskValue(user, i) < count)
                used |= UINT32_C(1) << LLVMGetMaskValue(user, i);
    }
    return used;
}

/* The value of a plain store goes along, since equal values are no race. So do the `events` of an
 * atomic that may order other accesses; they are NULL for any other. */
static void watch(struct watcher *pass, LLVMValueRef inst, const struct access *access,
                  LLVMValueRef events)
{
    struct ir *ir = pass->ir;
    unsigned number = access_add_site(pass->unit, access);
    struct abi_site *site = &pass->unit->sites.items[number];
    site->width = 1;
    site->is_guess = map_get(&pass->guesses, inst) != NULL;
    site->detail = (access->value ? WATCH_WRITES : 0U) |
                   ((access->flags & ACCESS_ATOMIC) || site->is_guess ? WATCH_ATOMIC : 0U);
    site->is_copy = map_get(&pass->copies, inst) != NULL;
    site->may_order = events != NULL;
    LLVMValueRef value = access->op == OP_STORE ? access->value : events;
    LLVMValueRef args[] = {access->handle, access->offset, ir_i32(ir, number), ir_i64(ir, 1),
                           value ? value : ir_int(ir->i1, 0)};
    op_build(pass->unit, OP_WATCH, ir->none, args, COUNT(args));
}

static void watch_components(struct watcher *pass, LLVMValueRef inst, const struct access *whole)
{
    enum { MAX_COMPONENTS = 16 };
    struct ir *ir = pass->ir;
    unsigned count = ir_component_count(whole->type);
    uint32_t used = count > 1 && count <= MAX_COMPONENTS ? components_accessed(inst, whole) : 0;
    bool is_too_wide = ir_store_bytes(ir, whole->type) > ABI_MAX_ACCESS_BYTES;
    if (!is_too_wide && (!used || (unsigned)__builtin_popcount(used) == count)) {
        watch(pass, inst, whole, NULL);
        return;
    }
    struct access part = *whole;
    part.type = LLVMGetElementType(whole->type);
    part.alignment = (unsigned)ir_store_bytes(ir, part.type);
    for (unsigned i = 0; i < count; i++)
        if (!used || (used >> i & 1)) {
            part.offset = ir_binary_int(ir, LLVMAdd, whole->offset, (int64_t)i * part.alignment);
            part.value = whole->value ? ir_component(ir, whole->value, i) : NULL;
            watch(pass, inst, &part, NULL);
        }
}

/* ---- What orders them ---- */

static void tell_sync(struct watcher *pass, LLVMValueRef events)
{
    op_build(pass->unit, OP_SYNC, pass->ir->none, (LLVMValueRef[]){ir_i64(pass->ir, 1), events}, 2);
}

/* The library serves most orders and scopes with stronger ones. Of the events that `inst` is, this
 * leaves those that the program asked for. */
static LLVMValueRef as_asked(struct watcher *pass, LLVMValueRef inst, unsigned events)
{
    struct ir *ir = pass->ir;
    LLVMValueRef enter = map_get(&pass->calls, inst);
    if (!enter)
        return ir_i32(ir, events);
    unsigned certain = events & (SYNC_READS | SYNC_NARROW);
    return ir_binary_int(
        ir, LLVMOr, ir_binary_int(ir, LLVMAnd, call_value(enter), events | SYNC_NARROW), certain);
}

static void watch_access(struct watcher *pass, LLVMValueRef inst, const struct access *access)
{
    unsigned events = (access->flags & ACCESS_ACQUIRES ? SYNC_ACQUIRE : 0U) |
                      (access->flags & ACCESS_RELEASES ? SYNC_RELEASE : 0U);
    if (events || (pass->has_fences && (access->flags & ACCESS_ATOMIC))) {
        bool reads = access->atomic != LLVMAtomicRMWBinOpXchg || LLVMGetFirstUse(inst);
        watch(pass, inst, access,
              as_asked(pass, inst, events | (reads || !access->value ? SYNC_READS : 0U)));
    } else if (may_race(pass, inst, access) &&
               ir_store_bytes(pass->ir, ir_component_type(access->type, 0)) <=
                   ABI_MAX_ACCESS_BYTES) {
        watch_components(pass, inst, access);
    }
}

static void watch_fence(struct watcher *pass, LLVMValueRef fence)
{
    tell_sync(pass, as_asked(pass, fence,
                             SYNC_ACQUIRE | SYNC_RELEASE |
                                 (LLVMIsAtomicSingleThread(fence) ? SYNC_NARROW : 0U)));
}

static void survey(struct watcher *pass)
{
    LLVMValueRef fn = pass->unit->fn;
    find_contested_from(pass, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(fn)));
    FOR_EACH_INST(inst, fn) {
        struct access access;
        pass->has_fences |= LLVMIsAFenceInst(inst) != NULL;
        pass->has_loose_pointers |= op_of(inst) == OP_FIND;
        pass->has_atomics |= access_read(inst, &access) && (access.flags & ACCESS_ATOMIC);
        if (orders_local_memory(inst))
            find_contested_from(pass, LLVMGetNextInstruction(inst));
    }
}

void pass_instrument_races(struct unit *unit)
{
    struct ir *ir = &unit->ir;
    struct watcher pass = {.unit = unit,
                           .ir = ir,
                           .calls = calls_find(unit, CALL_ORDERED),
                           .copies = calls_find(unit, CALL_COPY),
                           .guesses = guesses_find(unit)};
    survey(&pass);
    FOR_EACH_INST(inst, unit->fn) {
        struct access access;
        ir_before(ir, inst);
        if (access_read(inst, &access)) {
            watch_access(&pass, inst, &access);
        } else if (LLVMIsAFenceInst(inst) && pass.has_atomics) {
            watch_fence(&pass, inst);
        } else if (op_of(inst) == OP_LANE_BARRIER) {
            LLVMValueRef flags = ir_binary_int(ir, LLVMAnd, LLVMGetOperand(inst, 0), FENCE_ALL);
            tell_sync(&pass, ir_binary_int(ir, LLVMOr, flags, SYNC_SUB_GROUP));
        }
    }
    calls_unmark(unit, CALL_ORDERED);
    calls_unmark(unit, CALL_COPY);
    map_free(&pass.calls);
    map_free(&pass.copies);
    map_free(&pass.guesses);
    map_free(&pass.contested);
}
