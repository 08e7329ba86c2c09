/* Finds uses of uninitialised values. Each object that can hold any gets a shadow of the same size
 * with the tags of its bytes, and each access a shadow access, which is then optimised and
 * vectorised like the kernel's own. The host hears only of a taint that reaches a branch, an
 * address or global memory. Needs: checks, a marked source. Keeps: the control-flow graph. */
#include <string.h>

#include <llvm-c/DebugInfo.h>

#include "compiler/analysis/cfg.h"
#include "compiler/ir/memory.h"
#include "compiler/shadow/calls.h"
#include "compiler/shadow/passes.h"
#include "compiler/shadow/spread.h"
#include "compiler/shadow/tags.h"

struct shadows {
    struct unit *unit;
    struct ir *ir;
    struct spread spread;
    struct map handles; /* the shadows of those that only the run can tell */
    struct map calls;   /* see calls_find() */
    struct map origins; /* of unset variables, by their number + 1 */
};

/* A private object whose address is taken could be written where its shadow is not at hand. */
static bool is_followed(const struct object *object)
{
    if (object->home != HOME_PRIVATE)
        return object->home == HOME_CALLER || object->home == HOME_ARENA;
    FOR_EACH_USE(use, object->handle)
        if (op_of(LLVMGetUser(use)) == OP_ADDRESS)
            return false;
    return object->size_bytes <= MAX_SHADOW_PRIVATE_BYTES;
}

static bool has_loose_address(const struct unit *unit)
{
    FOR_EACH_INST(inst, unit->fn)
        if (op_of(inst) == OP_ADDRESS && !unit_object(unit, LLVMGetOperand(inst, 0)))
            return true;
    return false;
}

/* The block of a printf's arguments, whose address goes to the host alone. */
static bool is_only_printed(const struct object *object)
{
    return !strcmp(object->name, "printf");
}

/* The shadow of object 0 is empty, and so reads as initialised. It stands in wherever a pointer may
 * lead to an object without one. */
static void add_shadows(struct unit *unit, size_t count)
{
    bool is_loose = has_loose_address(unit);
    for (size_t i = 0; i < count; i++) {
        struct object shadow = unit->objects.items[i];
        if (!is_followed(&shadow) ||
            (is_loose && shadow.home == HOME_PRIVATE && !handle_is_only_accessed(shadow.handle))) {
            unit->objects.items[i].is_unfollowed =
                shadow.home == HOME_PRIVATE && !is_only_printed(&shadow);
            continue;
        }
        shadow.is_shadow = true;
        shadow.is_streamed = false;
        unsigned number = unit_add_object(unit, shadow, !LLVMIsAGlobalVariable(shadow.handle));
        unit->objects.items[i].shadow = number;
    }
}

/* Variables that have become values get an object each, only to be named by. */
static void add_origin(struct shadows *pass, LLVMValueRef unset)
{
    uint64_t variable = op_constant(unset, 0);
    const void *key = (void *)(uintptr_t)(variable + 1);
    if (map_get(&pass->origins, key))
        return;
    struct object object = {.name = pass->unit->variable_names.items[variable],
                            .space = SPACE_PRIVATE};
    uintptr_t origin = pass->unit->objects.count < TAG_UNKNOWN
                           ? unit_add_object(pass->unit, object, false)
                           : TAG_UNKNOWN;
    map_put(&pass->origins, key, (void *)origin);
}

static LLVMValueRef shadow_handle(struct shadows *pass, LLVMValueRef handle);

static LLVMValueRef build_shadow_handle(struct shadows *pass, LLVMValueRef handle)
{
    struct ir *ir = pass->ir;
    if (LLVMIsASelectInst(handle)) {
        LLVMValueRef yes = shadow_handle(pass, LLVMGetOperand(handle, 1)),
                     no = shadow_handle(pass, LLVMGetOperand(handle, 2));
        ir_before(ir, handle);
        return ir_select(ir, LLVMGetOperand(handle, 0), yes, no);
    }
    if (!LLVMIsAPHINode(handle)) {
        ir_before(ir, ir_point_after(handle));
        return LLVMBuildIntToPtr(ir->builder, MEMORY_FIELD(pass->unit, handle, shadow), ir->ptr,
                                 "");
    }
    ir_before(ir, handle);
    LLVMValueRef phi = LLVMBuildPhi(ir->builder, ir->ptr, "");
    map_put(&pass->handles, handle, phi);
    for (unsigned i = 0; i < LLVMCountIncoming(handle); i++) {
        LLVMValueRef incoming = shadow_handle(pass, LLVMGetIncomingValue(handle, i));
        ir_add_incoming(phi, incoming, LLVMGetIncomingBlock(handle, i));
    }
    return phi;
}

/* It may move the builder. */
static LLVMValueRef shadow_handle(struct shadows *pass, LLVMValueRef handle)
{
    const struct object *objects = pass->unit->objects.items,
                        *object = unit_object(pass->unit, handle);
    if (object)
        return objects[object->shadow ? object->shadow : objects[OBJECT_NONE].shadow].handle;
    if (!map_get(&pass->handles, handle)) {
        LLVMValueRef shadow = build_shadow_handle(pass, handle);
        map_put(&pass->handles, handle, shadow);
    }
    return map_get(&pass->handles, handle);
}

static bool has_shadow(const struct shadows *pass, const struct access *access)
{
    const struct object *object = unit_object(pass->unit, access->handle);
    return !object || object->shadow;
}

/* One of two values of a type, by whether the access is to global memory. */
static LLVMValueRef if_global(struct shadows *pass, const struct access *access, LLVMValueRef yes,
                              LLVMValueRef no)
{
    struct ir *ir = pass->ir;
    if (access_space(pass->unit, access) != SPACE_GENERIC)
        return access_space(pass->unit, access) == SPACE_GLOBAL ? yes : no;
    LLVMValueRef space =
        op_build(pass->unit, OP_SPACE, ir->i32, (LLVMValueRef[]){access->handle}, 1);
    return ir_select(ir, ir_compare_int(ir, LLVMIntEQ, space, SPACE_GLOBAL), yes, no);
}

static void suspect(struct shadows *pass, LLVMValueRef inst, enum sink sink, LLVMValueRef taint)
{
    struct ir *ir = pass->ir;
    if (LLVMIsNull(taint))
        return;
    unsigned site = unit_add_site(pass->unit, inst, SITE_SINK);
    pass->unit->sites.items[site].detail = sink;
    LLVMValueRef args[] = {ir_i32(ir, site), ir_i64(ir, 1), taint_reshape(ir, taint, ir->i32)};
    op_build(pass->unit, OP_SUSPECT, ir->none, args, COUNT(args));
}

/* Stores `bytes` in the shadow or, if that is NULL, loads them. */
static LLVMValueRef access_shadow(struct shadows *pass, struct access access, LLVMValueRef bytes)
{
    bool is_volatile = access.op == OP_VOLATILE_LOAD || access.op == OP_ATOMIC;
    access.op = bytes ? OP_STORE : is_volatile ? OP_VOLATILE_LOAD : OP_LOAD;
    access.flags = (access.flags & (ACCESS_UNCHECKED | ACCESS_ALIGNED)) |
                   (access.op == OP_VOLATILE_LOAD ? ACCESS_VOLATILE : 0U);
    access.handle = shadow_handle(pass, access.handle);
    access.type = bytes ? LLVMTypeOf(bytes) : bytes_type(pass->ir, access.type);
    access.value = bytes;
    access.expected = NULL;
    access.atomic = 0;
    return access_build(pass->unit, &access);
}

/* A buffer's shadow outlives the launch, so it knows no object numbers. They are put in here. */
static LLVMValueRef load_tags(struct shadows *pass, const struct access *access)
{
    struct ir *ir = pass->ir;
    LLVMValueRef bytes = access_shadow(pass, *access, NULL), origin;
    const struct object *object = unit_object(pass->unit, access->handle);
    if (access_space(pass->unit, access) != SPACE_GLOBAL &&
        access_space(pass->unit, access) != SPACE_CONSTANT)
        return bytes;
    if (object) {
        origin = ir_i32(ir, (uint64_t)MIN(object - pass->unit->objects.items, TAG_UNKNOWN));
    } else {
        LLVMValueRef number = LLVMBuildPtrToInt(ir->builder, access->handle, ir->i64, "");
        origin =
            ir_intrinsic(ir, "llvm.umin", (LLVMValueRef[]){number, ir_i64(ir, TAG_UNKNOWN)}, 2);
    }
    return ir_binary(ir, LLVMAnd, bytes, bytes_filled(ir, LLVMTypeOf(bytes), origin));
}

/* What is reported on its way into global memory counts as set from then on. */
static void store_tags(struct shadows *pass, LLVMValueRef inst, const struct access *access)
{
    struct ir *ir = pass->ir;
    LLVMValueRef tags = map_get(&pass->spread.tags, access->value);
    unsigned bits = 8 * (unsigned)ir_store_bytes(ir, access->type);
    LLVMValueRef bytes = tags_fit(ir, access->type)
                             ? spread_bytes(&pass->spread, access->value)
                             : LLVMConstNull(LLVMIntTypeInContext(ir->context, bits));
    if (tags && access_space(pass->unit, access) != SPACE_PRIVATE &&
        access_space(pass->unit, access) != SPACE_LOCAL) {
        bool has_bytes = map_get(&pass->spread.bytewise, access->value);
        LLVMValueRef taint = has_bytes ? taint_within(ir, tags) : tags;
        suspect(pass, inst, SINK_STORE,
                if_global(pass, access, taint, LLVMConstNull(LLVMTypeOf(taint))));
        bytes = if_global(
            pass, access,
            has_bytes ? bytes_for_buffer(ir, bytes) : LLVMConstNull(LLVMTypeOf(bytes)), bytes);
    }
    if (has_shadow(pass, access))
        access_shadow(pass, *access, bytes);
}

/* Packing a pixel is arithmetic, but to the programmer it is a store of the colour. Unless channels
 * are whole words their tags have run together, and the first channel speaks for the pixel. */
static void store_pixel_tags(struct shadows *pass, LLVMValueRef inst, const struct access *access,
                             LLVMValueRef colour)
{
    struct ir *ir = pass->ir;
    LLVMValueRef stored = spread_bytes(&pass->spread, access->value),
                 given = spread_bytes(&pass->spread, colour), none = ir_i32(ir, 0);
    LLVMValueRef is_clean =
        ir_compare_int(ir, LLVMIntEQ, taint_reshape(ir, taint_of_bytes(ir, stored, 0), ir->i32), 0);
    LLVMValueRef taint =
        ir_select(ir, is_clean, none, taint_reshape(ir, taint_within(ir, given), ir->i32));
    suspect(pass, inst, SINK_STORE, taint);
    LLVMValueRef is_set = ir_compare_int(ir, LLVMIntNE, taint, 0);
    if (ir_store_bytes(ir, access->type) < 4 * sizeof(uint32_t))
        is_set = ir_binary(ir, LLVMOr, is_set,
                           ir_compare_int(ir, LLVMIntEQ, ir_component(ir, given, 0), 0));
    LLVMValueRef unset = ir_binary(ir, LLVMAnd, bytes_mask(ir, stored),
                                   bytes_filled(ir, LLVMTypeOf(stored), ir_i32(ir, TAG_UNKNOWN)));
    access_shadow(pass, *access, ir_select(ir, is_set, LLVMConstNull(LLVMTypeOf(stored)), unset));
}

/* An atomic that computes. The builder is after it. */
static LLVMValueRef update_tags(struct shadows *pass, LLVMValueRef inst,
                                const struct access *access)
{
    struct ir *ir = pass->ir;
    LLVMValueRef taint = spread_taint(&pass->spread, access->value, inst), none = ir_i32(ir, 0);
    if (has_shadow(pass, access))
        taint = taint_either(
            ir, taint,
            taint_of_bytes(ir, load_tags(pass, access), spread_use_site(&pass->spread, inst)));
    suspect(pass, inst, SINK_STORE, if_global(pass, access, taint, none));
    LLVMValueRef bytes =
        bytes_of_taint(ir, if_global(pass, access, none, taint), bytes_type(ir, access->type));
    if (has_shadow(pass, access) && access_space(pass->unit, access) != SPACE_GLOBAL)
        access_shadow(pass, *access, bytes);
    return bytes;
}

/* Tags are written before their value and read after it, so that a work-group which sees another's
 * atomic store sees its tags too. */
static void follow_access(struct shadows *pass, LLVMValueRef inst, const struct access *access)
{
    struct ir *ir = pass->ir;
    const struct object *object = unit_object(pass->unit, access->handle);
    bool is_source = map_get(&pass->spread.suspects, inst);
    shadow_handle(pass, access->handle);
    ir_before(ir, inst);
    if (!object || !object->is_trusted)
        suspect(pass, inst, SINK_ADDRESS, spread_taint(&pass->spread, access->offset, inst));
    if (access->op == OP_STORE ||
        (access->op == OP_ATOMIC && access->atomic == LLVMAtomicRMWBinOpXchg)) {
        if (is_source)
            map_put(&pass->spread.tags, inst, load_tags(pass, access));
        LLVMValueRef enter = map_get(&pass->calls, inst);
        if (enter && access_space(pass->unit, access) == SPACE_GLOBAL && has_shadow(pass, access))
            store_pixel_tags(pass, inst, access, call_value(enter));
        else
            store_tags(pass, inst, access);
        return;
    }
    LLVMPositionBuilderBefore(ir->builder, LLVMGetNextInstruction(inst));
    LLVMSetCurrentDebugLocation2(ir->builder, LLVMInstructionGetDebugLoc(inst));
    LLVMValueRef tags = access->op == OP_ATOMIC ? update_tags(pass, inst, access)
                        : is_source             ? load_tags(pass, access)
                                                : NULL;
    if (is_source)
        map_put(&pass->spread.tags, inst, tags);
}

/* The library's own branches are no concern of the programmer's: its results are tainted. */
static void follow(struct shadows *pass, LLVMValueRef inst)
{
    struct ir *ir = pass->ir;
    struct access access;
    if (access_read(inst, &access)) {
        follow_access(pass, inst, &access);
    } else if (op_of(inst) == OP_UNSET) {
        uintptr_t origin =
            (uintptr_t)map_get(&pass->origins, (void *)(uintptr_t)(op_constant(inst, 0) + 1));
        map_put(&pass->spread.tags, inst,
                bytes_filled(ir, bytes_type(ir, LLVMTypeOf(inst)), ir_i32(ir, origin)));
    } else if (LLVMIsASwitchInst(inst) || ir_is_conditional(inst)) {
        LLVMValueRef condition =
            LLVMIsASwitchInst(inst) ? LLVMGetOperand(inst, 0) : LLVMGetCondition(inst);
        ir_before(ir, inst);
        if (is_from_source(ir, inst))
            suspect(pass, inst, SINK_BRANCH, spread_taint(&pass->spread, condition, inst));
    } else {
        spread_through(&pass->spread, inst);
    }
}

static bool is_source(const struct shadows *pass, LLVMValueRef inst)
{
    struct access access;
    if (!LLVMGetFirstUse(inst) || !tags_fit(pass->ir, LLVMTypeOf(inst)))
        return false;
    return op_of(inst) == OP_UNSET || (access_read(inst, &access) && has_shadow(pass, &access));
}

void pass_instrument_uninitialized(struct unit *unit)
{
    struct shadows pass = {
        .unit = unit, .ir = &unit->ir, .spread = {.unit = unit, .ir = &unit->ir}};
    pass.calls = calls_find(unit, CALL_WRITE_IMAGE);
    OWNED value_list original = cfg_list_instructions(unit->fn);
    size_t object_count = unit->objects.count;
    ARRAY_FOR_EACH(inst, &original)
        if (op_of(*inst) == OP_UNSET)
            add_origin(&pass, *inst);
    add_shadows(unit, object_count);
    ARRAY_FOR_EACH(inst, &original)
        if (is_source(&pass, *inst))
            spread_add_source(&pass.spread, *inst);
    ARRAY_FOR_EACH(inst, &original)
        follow(&pass, *inst);
    spread_finish(&pass.spread);
    FOR_EACH_INST(inst, unit->fn)
        if (op_of(inst) == OP_UNSET)
            ir_replace(inst, LLVMConstNull(LLVMTypeOf(inst)));
        else if (op_of(inst) == OP_PIXEL)
            ir_replace(inst, LLVMGetOperand(inst, 0));
    calls_unmark(unit, CALL_WRITE_IMAGE);
    map_free(&pass.calls);
    map_free(&pass.handles);
    map_free(&pass.origins);
}
