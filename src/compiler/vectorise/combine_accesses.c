/* Packs accesses that a work-item makes to neighbouring places, such as the members of a struct,
 * into one access of a short vector. Where lanes lie far apart, each then takes one load or store
 * for the pack instead of one for each member. The host still judges the members one by one. Needs:
 * regions on the vector path. Keeps: the control-flow graph. */
#include "base/alloc.h"
#include "compiler/analysis/dependence.h"
#include "compiler/analysis/shape.h"
#include "compiler/edit/loops.h"
#include "compiler/ir/ops.h"
#include "compiler/vectorise/passes.h"

enum {
    MAX_MEMBERS = 4,     /* of a pack */
    MAX_PACK_BYTES = 16, /* what one lane's move takes */
    WINDOW = 48, /* accesses on each side that are searched, so that the time stays linear */
};
enum { SLOTS = 2 * MAX_MEMBERS - 1, NO_SLOT = SLOTS + 1 };

struct member {
    LLVMValueRef inst;
    struct footprint place;
    bool can_pack;
    bool is_taken; /* by a pack */
};

typedef ARRAY(struct member) member_list;

static struct member describe(const struct shapes *shapes, LLVMValueRef inst)
{
    struct member member = {.inst = inst};
    const struct access *access = &member.place.access;
    if (!footprint_read(shapes->unit, inst, &member.place) ||
        (access->op != OP_LOAD && access->op != OP_STORE))
        return member;
    int64_t bytes = member.place.bytes;
    struct shape shape = shape_of(shapes, access->offset);
    bool is_apart = !shape_is_linear(shape) || llabs(shape.stride) >= 2 * bytes;
    bool is_plain = !ir_is_vector(access->type) && bytes == access->alignment &&
                    !(access->flags & ACCESS_VOLATILE);
    member.can_pack = is_apart && is_plain && 2 * bytes <= MAX_PACK_BYTES &&
                      shape_is_uniform(shapes, access->handle) &&
                      !access_may_be_private(shapes->unit, access);
    return member;
}

static bool is_alike(const struct member *one, const struct member *other)
{
    return !other->is_taken && other->place.access.op == one->place.access.op &&
           other->place.access.flags == one->place.access.flags;
}

/* Whether the members of a pack like `kind` must stay on their own side of `other`. */
static bool is_in_the_way(const struct unit *unit, const struct member *kind,
                          const struct member *other)
{
    if (other->place.access.op == OP_LOAD)
        return kind->place.access.op == OP_STORE &&
               dependence_may_share_object(unit, &kind->place.access, &other->place.access);
    return other->place.access.op != OP_STORE ||
           dependence_may_share_object(unit, &kind->place.access, &other->place.access);
}

/* The index of `other` among the neighbours of `lead`; SLOTS or more if it is further away, and
 * NO_SLOT if they may overlap in some other way. */
static uint64_t slot_of(const struct member *lead, const struct member *other)
{
    int64_t distance, bytes = lead->place.bytes;
    if (!other->can_pack || other->place.bytes != bytes ||
        !footprint_find_distance(&lead->place, &other->place, &distance) || distance % bytes)
        return NO_SLOT;
    return MIN((uint64_t)(distance / bytes) + MAX_MEMBERS - 1, SLOTS);
}

/* The accesses like the one at `first` that can be brought together with it, by their distance in
 * members. Those before it are at the lower indices. Loads move up and stores down, so a load stays
 * out if its place has been stored to lately, even before `first`: that store may move too. */
static void find_neighbours(const struct unit *unit, const member_list *members, size_t first,
                            struct member *near[SLOTS])
{
    struct member *lead = &members->items[first];
    bool is_load = lead->place.access.op == OP_LOAD, is_stored[SLOTS] = {0};
    near[MAX_MEMBERS - 1] = lead;
    for (size_t i = first - MIN(first, WINDOW); i < MIN(members->count, first + WINDOW); i++) {
        struct member *other = &members->items[i];
        uint64_t slot = slot_of(lead, other);
        if (slot < SLOTS && is_load && other->place.access.op == OP_STORE)
            is_stored[slot] = true;
        if (i <= first || slot == SLOTS)
            continue;
        if (slot == NO_SLOT ? is_in_the_way(unit, lead, other) : !is_load && near[slot])
            return;
        if (slot < SLOTS && !near[slot] && !is_stored[slot] && is_alike(lead, other))
            near[slot] = other;
    }
}

static void build_pack(struct unit *unit, struct member **pack, unsigned count)
{
    struct ir *ir = &unit->ir;
    /* Loads move up to the first of them, and stores down to the last. */
    struct member *anchor = pack[0];
    for (unsigned i = 1; i < count; i++)
        if ((pack[i] > anchor) == (anchor->place.access.op == OP_STORE))
            anchor = pack[i];
    ir_before(ir, anchor->inst);
    struct access whole;
    access_read(anchor->place.access.op == OP_STORE ? pack[0]->inst : anchor->inst, &whole);
    if (whole.op == OP_LOAD)
        whole.offset = ir_binary_int(
            ir, LLVMAdd, whole.offset,
            (int64_t)(pack[0]->place.offset.constant - anchor->place.offset.constant));
    LLVMTypeRef component = whole.type;
    whole.type = LLVMVectorType(component, count);
    whole.value = whole.value ? LLVMConstNull(whole.type) : NULL;
    size_t first_site = unit->sites.count;
    for (unsigned i = 0; i < count; i++) {
        access_read(pack[i]->inst, &pack[i]->place.access);
        access_add_site(unit, &pack[i]->place.access);
        if (whole.value)
            whole.value = ir_with_component(
                ir, whole.value, i,
                LLVMBuildBitCast(ir->builder, pack[i]->place.access.value, component, ""));
    }
    whole.site = access_add_site(unit, &pack[0]->place.access);
    unit->sites.items[whole.site].first_member = first_site;
    LLVMValueRef loaded = access_build(unit, &whole), results[MAX_MEMBERS] = {0};
    for (unsigned i = 0; !whole.value && i < count; i++)
        results[i] = LLVMBuildBitCast(ir->builder, ir_component(ir, loaded, i),
                                      pack[i]->place.access.type, "");
    for (unsigned i = 0; i < count; i++)
        ir_replace(pack[i]->inst, results[i]);
}

struct pack {
    struct member *members[MAX_MEMBERS];
    unsigned count;
};

static struct pack choose_pack(const struct shapes *shapes, const member_list *members,
                               size_t first)
{
    struct member *near[SLOTS] = {0};
    find_neighbours(shapes->unit, members, first, near);
    const struct member *lead = &members->items[first];
    struct shape shape = shape_of(shapes, lead->place.access.offset);
    uint64_t room =
        MIN(MAX_PACK_BYTES, shape_is_linear(shape) ? (uint64_t)llabs(shape.stride) : UINT64_MAX) /
        (uint64_t)lead->place.bytes;
    unsigned low = MAX_MEMBERS - 1, count = 1;
    room = MIN(room, MAX_MEMBERS);
    while (count < room && near[low + count])
        count++;

    for (; count < room && near[low - 1]; count++)
        low--;
    struct pack pack = {.count = count};
    for (unsigned i = 0; i < count; i++)
        pack.members[i] = near[low + i];
    /* Three are awkward to move, unless they are all there is between two lanes, or are bytes that
     * can be loaded as a word. */
    bool is_word = lead->place.bytes == 1 && lead->place.access.op == OP_LOAD;
    if (count == 3 && !is_word &&
        (!shape_is_linear(shape) ||
         (uint64_t)llabs(shape.stride) != 3 * (uint64_t)lead->place.bytes))
        pack.count = 2;
    return pack;
}

/* A loop that may be run lane by lane has no use for packs, nor a way to judge them. */
static bool is_in_divergent_loop(const struct shapes *shapes, int block)
{
    for (int loop = shapes->cfg.blocks[block].loop; loop != NO_BLOCK;
         loop = shapes->cfg.blocks[loop].outer_loop)
        if (shape_is_uneven(shapes, loop))
            return true;
    return false;
}

/* The checks' reports go with an access but do not make it. */
static bool may_touch_memory(LLVMValueRef inst)
{
    enum op op = op_of(inst);
    return op == OP_NONE ? LLVMIsAFenceInst(inst) != NULL
                         : !op_is_pure(op) && op != OP_WATCH && op != OP_SUSPECT &&
                               op != OP_MISUSE && op != OP_NOTICE;
}

/* All packs are chosen before any is built, while the shapes are still those of the code. */
void pass_combine_accesses(struct unit *unit, struct region *region)
{
    LLVMValueRef fn = region->fn;
    loops_normalise(&unit->ir, fn);
    OWNED_SHAPES struct shapes shapes = shapes_find(unit, fn, unit->width, unit->lane_dim);
    OWNED ARRAY(struct pack) packs = {0};
    OWNED member_list *lists = alloc_array((size_t)shapes.cfg.count, sizeof *lists);
    for (int i = 0; i < shapes.cfg.count; i++) {
        FOR_EACH_INST_IN(inst, shapes.cfg.blocks[i].ref)
            if (may_touch_memory(inst))
                ARRAY_PUSH(&lists[i], describe(&shapes, inst));
        for (size_t first = 0; first < lists[i].count && !is_in_divergent_loop(&shapes, i);
             first++) {
            if (!lists[i].items[first].can_pack || lists[i].items[first].is_taken)
                continue;
            struct pack pack = choose_pack(&shapes, &lists[i], first);
            for (unsigned k = 0; pack.count > 1 && k < pack.count; k++)
                pack.members[k]->is_taken = true;
            if (pack.count > 1)
                ARRAY_PUSH(&packs, pack);
        }
    }
    ARRAY_FOR_EACH(pack, &packs)
        build_pack(unit, pack->members, pack->count);
    for (int i = 0; i < shapes.cfg.count; i++)
        ARRAY_FREE(&lists[i]);
}
