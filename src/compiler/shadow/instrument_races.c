/* Tells the host of each access that could be half of a data race, and of each atomic, fence and
 * sub-group barrier that could order one. Needs: checks. Keeps: the control-flow graph. */
#include "compiler/analysis/cfg.h"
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

/* ---- Local memory that is only read between two barriers ---- */

bool orders_local_memory(LLVMValueRef inst)
{
    int64_t flags;
    return op_of(inst) == OP_BARRIER && ir_is_constant_int(LLVMGetOperand(inst, 1), &flags) &&
           (flags & FENCE_LOCAL);
}

static bool may_be_local(const struct unit *unit, const struct access *access)
{
    return access_space(unit, access) == SPACE_LOCAL || access_space(unit, access) == SPACE_GENERIC;
}

static void find_contested_from(struct watcher *pass, LLVMValueRef start,
                                const struct map *barriers)
{
    OWNED struct map interval = {0}, written = {0};
    OWNED value_list loads = {0};
    bool may_write_any = false;
    cfg_mark_reached(start, barriers, &interval, start);
    MAP_FOR_EACH(entry, &interval) {
        LLVMValueRef inst = (LLVMValueRef)entry->key;
        struct access access;
        if (!access_read(inst, &access) || !may_be_local(pass->unit, &access))
            continue;
        if (access.value)
            map_add(&written, access.handle);
        else
            ARRAY_PUSH(&loads, inst);
        may_write_any |= access.value && !unit_object(pass->unit, access.handle);
    }
    ARRAY_FOR_EACH(load, &loads) {
        LLVMValueRef handle = LLVMGetOperand(*load, 0);
        if (may_write_any || map_get(&written, handle) ||
            (written.count && !unit_object(pass->unit, handle)))
            map_add(&pass->contested, *load);
    }
}

/* ---- Accesses ---- */

/* `object` is NULL if only the run can tell. */
static bool may_be_written(const struct watcher *pass, const struct object *object)
{
    const struct unit *unit = pass->unit;
    const struct arg_info *arg = unit_argument(unit, object);
    if (object && (object->is_trusted || object->space == SPACE_PRIVATE ||
                   !object_is_writable(object) || unit_number(unit, object) == OBJECT_NONE))
        return false;
    return !arg || arg->may_be_written || pass->has_loose_pointers ||
           !unit_has(unit, VARIANT_DISJOINT);
}

static bool may_race(const struct watcher *pass, LLVMValueRef inst, const struct access *access)
{
    enum space space = access_space(pass->unit, access);
    if (space == SPACE_PRIVATE ||
        (space == SPACE_LOCAL && !access->value && !map_get(&pass->contested, inst)))
        return false;
    OWNED value_list options = ir_list_options(access->handle);
    ARRAY_FOR_EACH(option, &options)
        if (may_be_written(pass, unit_object(pass->unit, *option)))
            return true;
    return false;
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
    LLVMValueRef args[] = {access->handle, access->offset,    ir_i32(ir, number),
                           ir_i64(ir, 1),  ir_int(ir->i1, 0), value ? value : ir_int(ir->i1, 0)};
    op_build(pass->unit, OP_WATCH, ir->none, args, COUNT(args));
}

static void watch_components(struct watcher *pass, LLVMValueRef inst, const struct access *whole)
{
    struct ir *ir = pass->ir;
    unsigned count = ir_component_count(whole->type);
    uint32_t used = count > 1 && count <= MAX_COMPONENTS ? components_accessed(inst, whole) : 0;
    bool is_too_wide = ir_store_bytes(ir, whole->type) > ABI_MAX_ACCESS_BYTES;
    if (!is_too_wide && (!used || (unsigned)__builtin_popcount(used) == count)) {
        watch(pass, inst, whole, NULL);
        return;
    }
    for (unsigned i = 0; i < count; i++)
        if (!used || (used >> i & 1)) {
            struct access part = access_component(ir, whole, i);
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
    OWNED struct map barriers = {0};
    FOR_EACH_INST(inst, fn) {
        struct access access;
        pass->has_fences |= LLVMIsAFenceInst(inst) != NULL;
        pass->has_loose_pointers |= op_of(inst) == OP_FIND;
        pass->has_atomics |= access_read(inst, &access) && (access.flags & ACCESS_ATOMIC);
        if (orders_local_memory(inst))
            map_add(&barriers, inst);
    }
    find_contested_from(pass, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(fn)), &barriers);
    MAP_FOR_EACH(entry, &barriers)
        find_contested_from(pass, LLVMGetNextInstruction(entry->value), &barriers);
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
