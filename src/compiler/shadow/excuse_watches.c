/* Excuses the watches of an object in which each work-item keeps to bytes of its own, as with
 * `all[i].x` or `tile[y][x]`: in a buffer throughout the kernel, and in local memory between two
 * barriers. No such access can race. Whether that holds mostly depends on the launch's sizes and
 * arguments, so each watch gets a condition that the kernel works out at its start. Needs: watches,
 * unoptimised loops. Keeps: the control-flow graph. */
#include "base/alloc.h"
#include "compiler/shadow/passes.h"
#include "compiler/shadow/territory.h"

/* The watches of one object that may meet. */
struct party {
    value_list watches;
    bool is_needed; /* whatever their offsets are */
    bool writes;
};

struct excuser {
    struct unit *unit;
    struct cfg cfg;
    struct invariants invariants;
    struct party *parties;  /* by object */
    struct map exclusivity; /* by watch: an i1 */
};

static const struct abi_site *site_of(const struct unit *unit, LLVMValueRef watch)
{
    return &unit->sites.items[op_constant(watch, WATCH_SITE)];
}

static void add_watch(struct excuser *pass, LLVMValueRef watch)
{
    struct unit *unit = pass->unit;
    const struct abi_site *site = site_of(unit, watch);
    LLVMValueRef handle = LLVMGetOperand(watch, WATCH_HANDLE);
    OWNED value_list options = ir_list_options(handle);
    ARRAY_FOR_EACH(option, &options) {
        const struct object *object = unit_object(unit, *option);
        for (size_t i = 0; !object && i < unit->objects.count; i++)
            pass->parties[i].is_needed = true;
        if (!object)
            continue;
        struct party *party = &pass->parties[unit_number(unit, object)];
        party->is_needed |= *option != handle || site->is_copy || site->may_order;
        party->writes |= site->detail & WATCH_WRITES;
        if (*option == handle)
            ARRAY_PUSH(&party->watches, watch);
    }
}

static bool find_territory(struct excuser *pass, LLVMValueRef watch, struct territory *territory)
{
    const struct abi_site *site = site_of(pass->unit, watch);
    int block = cfg_block_of(&pass->cfg, watch);
    return block != NO_BLOCK &&
           territory_find(&pass->invariants, &pass->cfg, block, LLVMGetOperand(watch, WATCH_OFFSET),
                          site->component_bytes * site->component_count, territory);
}

/* An i1: whether none of them can race with another. */
static LLVMValueRef judge(struct excuser *pass, const struct party *party, bool is_local)
{
    LLVMTypeRef flag = pass->unit->ir.i1;
    struct territory whole, part;
    if (party->is_needed)
        return ir_int(flag, 0);
    if (is_local && (!party->writes || unit_max_items(pass->unit) == 1))
        return ir_int(flag, 1);
    bool is_known = find_territory(pass, party->watches.items[0], &whole);
    for (size_t i = 1; is_known && i < party->watches.count; i++)
        is_known = find_territory(pass, party->watches.items[i], &part) &&
                   territory_join(&pass->invariants, &whole, &part);
    return is_known ? territory_is_exclusive(&pass->invariants, &whole, is_local) : ir_int(flag, 0);
}

/* Judges the parties of one space, and empties all. */
static void settle_parties(struct excuser *pass, enum space space)
{
    struct unit *unit = pass->unit;
    for (size_t i = 0; i < unit->objects.count; i++) {
        struct party *party = &pass->parties[i];
        if (party->watches.count && unit->objects.items[i].space == space) {
            LLVMValueRef is_exclusive = judge(pass, party, space == SPACE_LOCAL);
            ir_before(&unit->ir, pass->invariants.start);
            ARRAY_FOR_EACH(watch, &party->watches)
                map_put(&pass->exclusivity, *watch,
                        ir_both(&unit->ir, map_get(&pass->exclusivity, *watch), is_exclusive));
        }
        ARRAY_FREE(&party->watches);
        *party = (struct party){0};
    }
}

/* `watches` has them in order, so that the same source always gives the same code. */
static void judge_interval(struct excuser *pass, const value_list *watches, LLVMValueRef start,
                           const struct map *barriers)
{
    OWNED struct map interval = {0};
    cfg_mark_reached(start, barriers, &interval, start);
    ARRAY_FOR_EACH(watch, watches)
        if (map_get(&interval, *watch))
            add_watch(pass, *watch);
    settle_parties(pass, SPACE_LOCAL);
}

static void judge_all(struct excuser *pass)
{
    OWNED value_list watches = {0}, starts = {0};
    OWNED struct map barriers = {0};
    ARRAY_PUSH(&starts, pass->invariants.start);
    FOR_EACH_INST(inst, pass->unit->fn) {
        if (op_of(inst) == OP_WATCH)
            ARRAY_PUSH(&watches, inst);
        if (!orders_local_memory(inst))
            continue;
        map_add(&barriers, inst);
        ARRAY_PUSH(&starts, LLVMGetNextInstruction(inst));
    }
    ARRAY_FOR_EACH(start, &starts)
        judge_interval(pass, &watches, *start, &barriers);
    if (!unit_has(pass->unit, VARIANT_DISJOINT) || unit_has(pass->unit, VARIANT_PROBED))
        return;
    ARRAY_FOR_EACH(watch, &watches)
        add_watch(pass, *watch);
    settle_parties(pass, SPACE_GLOBAL);
}

void pass_excuse_watches(struct unit *unit)
{
    if (!unit_has(unit, VARIANT_NARROW_IDS) || unit_has_flat_groups(unit) ||
        !cfg_is_reducible(unit->fn))
        return;
    struct excuser pass = {.unit = unit,
                           .cfg = cfg_build(unit->fn),
                           .invariants = invariants_open(unit),
                           .parties = alloc_array(unit->objects.count, sizeof *pass.parties)};
    judge_all(&pass);
    MAP_FOR_EACH(entry, &pass.exclusivity)
        LLVMSetOperand((LLVMValueRef)entry->key, WATCH_IS_EXCUSED, entry->value);
    map_free(&pass.exclusivity);
    free(pass.parties);
    invariants_close(&pass.invariants);
    cfg_free(&pass.cfg);
}
