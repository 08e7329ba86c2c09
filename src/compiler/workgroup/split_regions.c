/* Cuts a kernel at its barriers into regions. A region is a function with a copy of all that can
 * run between the start, or one barrier, and the next barriers. Running it for every work-item
 * before going on to the next is what makes a barrier hold, wherever the barrier stands.
 *
 * Where all work-items provably go the same way, a region names its successor once for the group.
 * Elsewhere each work-item notes its own, and the host compares them.
 * Needs: a plan, the normal form. Leaves: the regions, and an empty kernel. */
#include <llvm-c/DebugInfo.h>

#include "base/alloc.h"
#include "compiler/analysis/racing.h"
#include "compiler/edit/clone.h"
#include "compiler/edit/ssa.h"
#include "compiler/ir/ops.h"
#include "compiler/workgroup/carried.h"
#include "compiler/workgroup/passes.h"

enum {
    FEW_BARRIERS = 16, /* up to here, the code that regions share stays small */
    MAX_HOLDERS = 2,   /* regions that may each have a copy of one block */
};

struct cutter {
    struct unit *unit;
    struct ir *ir;
    struct shapes shapes;
    struct carried carried;
    /* Of the region in hand. */
    struct region region;
    block_list blocks;
    struct map copies, variables;
    value_list slot_loads;
};

/* Unrolling copies barriers, so each gets a site of its own to number its region. */
static void end_blocks_at_barriers(struct unit *unit)
{
    FOR_EACH_INST(inst, unit->fn)
        if (op_of(inst) == OP_BARRIER) {
            struct abi_site site = unit->sites.items[op_constant(inst, 0)];
            LLVMSetOperand(inst, 0, ir_i32(&unit->ir, unit->sites.count));
            ARRAY_PUSH(&unit->sites, site);
            LLVMBasicBlockRef after = ir_split_before(&unit->ir, LLVMGetNextInstruction(inst));
            /* The branch gets the barrier's line. With the next line, a breakpoint there would be
             * hit before the barrier. */
            LLVMSetCurrentDebugLocation2(unit->ir.builder, LLVMInstructionGetDebugLoc(inst));
            LLVMBuildBr(unit->ir.builder, after);
        }
}

/* The regions that hold a block, up to one too many. */
struct holders {
    int count, starts[MAX_HOLDERS + 1];
};

static void add_holder(struct holders *holders, int start)
{
    for (int i = 0; i < holders->count; i++)
        if (holders->starts[i] == start)
            return;
    if (holders->count <= MAX_HOLDERS)
        holders->starts[holders->count++] = start;
}

/* Where barriers can be skipped, as in a row of loops, each region would have a copy of all the
 * code after it. A further barrier ends them, at a block that all work-items come to together. */
static void add_barriers(struct unit *unit, LLVMValueRef like)
{
    LLVMValueRef site = ir_i32(&unit->ir, unit_add_site(unit, like, SITE_CUT));
    OWNED_SHAPES struct shapes shapes = shapes_find(unit, unit->fn, 1, ALL_DIMS);
    const struct cfg *cfg = &shapes.cfg;
    OWNED struct holders *holders = alloc_array((size_t)cfg->count, sizeof *holders);
    add_holder(holders, 0);
    for (int i = 0; i < cfg->count; i++) {
        LLVMBasicBlockRef block = cfg->blocks[i].ref;
        bool is_cut = false;
        FOR_EACH_INST_IN(inst, block)
            is_cut |= op_of(inst) == OP_BARRIER;
        if (!is_cut && holders[i].count > MAX_HOLDERS && shapes.flow[i].mask_source == 0 &&
            cfg->blocks[i].succs.count) {
            ir_before(&unit->ir, ir_after_phis(block));
            op_build(unit, OP_BARRIER, unit->ir.none, (LLVMValueRef[]){site, ir_i32(&unit->ir, 0)},
                     2);
            is_cut = true;
        }
        if (is_cut)
            holders[i] = (struct holders){1, {i + 1}};
        ARRAY_FOR_EACH(succ, &cfg->blocks[i].succs)
            for (int k = 0; k < holders[i].count; k++)
                add_holder(&holders[*succ], holders[i].starts[k]);
    }
}

/* The race check would take a further barrier for one of the program's. */
static void limit_copies(struct unit *unit)
{
    unsigned count = 0;
    FOR_EACH_INST(inst, unit->fn)
        if (op_of(inst) == OP_BARRIER && ++count > FEW_BARRIERS && !unit_has(unit, VARIANT_RACES)) {
            add_barriers(unit, inst);
            return;
        }
}

static unsigned add_slot_object(struct unit *unit, LLVMTypeRef type)
{
    struct object object = {.name = "slot",
                            .home = HOME_ARENA,
                            .space = SPACE_LOCAL,
                            .is_trusted = true,
                            .size_bytes = unit_max_items(unit) * ir_store_bytes(&unit->ir, type)};
    return unit_add_object(unit, object, false);
}

/* Stores `value` in this work-item's element of a slot object or, if that is NULL, loads a `type`.
 */
static LLVMValueRef access_slot(struct unit *unit, unsigned object, LLVMTypeRef type,
                                LLVMValueRef value)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef index = op_build_query(unit, QUERY_ITEM_INDEX, 0, ir->i64);
    struct access access = {
        .op = value ? OP_STORE : OP_LOAD,
        .handle = unit->objects.items[object].handle,
        .offset = ir_binary_int(ir, LLVMMul, index, (int64_t)ir_store_bytes(ir, type)),
        .value = value,
        .type = type,
        .flags = ACCESS_UNCHECKED | ACCESS_ALIGNED,
        .alignment = 1,
        .space = SPACE_LOCAL};
    return access_build(unit, &access);
}

/* Where vectors are split, each component has a slot of its own. */
static bool is_stored_whole(const struct unit *unit, LLVMTypeRef type)
{
    return !ir_is_vector(type) ? LLVMGetTypeKind(type) != LLVMStructTypeKind
                               : (unit->width == 1 || unit->has_whole_vectors) &&
                                     LLVMGetElementType(type) != unit->ir.i1;
}

static LLVMTypeRef slot_type(const struct ir *ir, LLVMTypeRef type)
{
    return type == ir->i1 ? ir->i32 : LLVMGetTypeKind(type) == LLVMPointerTypeKind ? ir->i64 : type;
}

static LLVMValueRef convert(struct ir *ir, LLVMValueRef value, LLVMTypeRef type)
{
    return LLVMTypeOf(value) == type
               ? value
               : LLVMBuildCast(ir->builder, LLVMGetCastOpcode(value, false, type, false), value,
                               type, "");
}

/* Stores `value` for after a barrier or, if that is NULL, fetches it from before one. */
static LLVMValueRef access_each(struct cutter *cutter, struct carried_value *carried,
                                LLVMValueRef value)
{
    struct unit *unit = cutter->unit;
    struct ir *ir = cutter->ir;
    LLVMTypeRef type = LLVMTypeOf(carried->inst);
    bool is_whole = is_stored_whole(unit, type), is_new = !carried->slot;
    if (is_new)
        carried->slot = (unsigned)unit->objects.count;
    LLVMValueRef result = LLVMConstNull(type);
    for (unsigned i = 0; i < (is_whole ? 1 : ir_component_count(type)); i++) {
        LLVMTypeRef part_type = is_whole ? type : ir_component_type(type, i),
                    stored = slot_type(ir, part_type);
        if (is_new)
            add_slot_object(unit, stored);
        if (value) {
            access_slot(unit, carried->slot + i, stored,
                        convert(ir, is_whole ? value : ir_component(ir, value, i), stored));
            continue;
        }
        LLVMValueRef loaded = access_slot(unit, carried->slot + i, stored, NULL),
                     part = convert(ir, loaded, part_type);
        ARRAY_PUSH(&cutter->slot_loads, loaded);
        result = is_whole ? part : ir_with_component(ir, result, i, part);
    }
    return result;
}

static LLVMValueRef variable_of(struct cutter *cutter, LLVMValueRef inst)
{
    if (!map_get(&cutter->variables, inst))
        map_put(&cutter->variables, inst, ir_variable(cutter->ir, LLVMTypeOf(inst)));
    return map_get(&cutter->variables, inst);
}

static LLVMValueRef fetch(struct cutter *cutter, struct carried_value *carried)
{
    struct ir *ir = cutter->ir;
    if (carried->carriage == CARRY_EACH)
        return access_each(cutter, carried, NULL);
    if (carried->carriage == CARRY_SHARED)
        return op_build(cutter->unit, OP_CARRIED, LLVMTypeOf(carried->inst),
                        (LLVMValueRef[]){ir_i32(ir, carried->slot)}, 1);
    LLVMValueRef copy = LLVMInstructionClone(carried->inst);
    for (unsigned i = 0; i < ir_operand_count(copy); i++)
        if (LLVMIsAInstruction(LLVMGetOperand(copy, i)))
            LLVMSetOperand(copy, i, ir_get(ir, variable_of(cutter, LLVMGetOperand(copy, i))));
    return ir_insert(ir, copy);
}

static void find_blocks(struct cutter *cutter, int first)
{
    const struct cfg *cfg = &cutter->shapes.cfg;
    OWNED struct map seen = {0};
    ARRAY_PUSH(&cutter->blocks, cfg->blocks[first].ref);
    for (size_t i = 0; i < cutter->blocks.count; i++) {
        if (barrier_ending(cutter->blocks.items[i]))
            continue;
        ARRAY_FOR_EACH(succ, &cfg->blocks[cfg_number(cfg, cutter->blocks.items[i])].succs)
            if (map_add(&seen, &cfg->blocks[*succ]))
                ARRAY_PUSH(&cutter->blocks, cfg->blocks[*succ].ref);
    }
}

/* A carried value may come from this region or an earlier one, so it goes through a variable. */
static void route_through_variables(struct cutter *cutter, LLVMValueRef inst)
{
    struct ir *ir = cutter->ir;
    LLVMValueRef copy = map_get(&cutter->copies, inst);
    bool is_phi = LLVMIsAPHINode(inst);
    for (unsigned i = 0, at = 0; i < ir_operand_count(inst); i++) {
        LLVMBasicBlockRef from =
            is_phi ? map_get(&cutter->copies, LLVMGetIncomingBlock(inst, i)) : NULL;
        if (is_phi && !from)
            continue;
        if (map_get(&cutter->carried.by_inst, LLVMGetOperand(inst, i))) {
            ir_before(ir, is_phi ? LLVMGetBasicBlockTerminator(from) : copy);
            LLVMSetOperand(copy, at, ir_get(ir, variable_of(cutter, LLVMGetOperand(inst, i))));
        }
        at++;
    }
}

static void build_entry(struct cutter *cutter, int first)
{
    struct unit *unit = cutter->unit;
    struct ir *ir = cutter->ir;
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(cutter->region.fn);
    ir_at_end_without_line(ir, entry);
    if (unit->waiting_object && first) {
        LLVMBasicBlockRef skip = ir_new_block(ir, "elsewhere"), resume = ir_new_block(ir, "resume");
        LLVMValueRef awaited = access_slot(unit, unit->waiting_object, ir->i32, NULL);
        LLVMBuildCondBr(ir->builder, ir_compare_int(ir, LLVMIntEQ, awaited, cutter->region.number),
                        resume, skip);
        ir_at_end(ir, skip);
        LLVMBuildRetVoid(ir->builder);
        ir_at_end(ir, resume);
    }
    const carried_list *live = &cutter->carried.live[first];
    for (size_t i = live->count; i-- > 0;) {
        LLVMValueRef value = fetch(cutter, live->items[i]);
        ir_set(ir, variable_of(cutter, live->items[i]->inst), value);
    }
    LLVMBuildBr(ir->builder, map_get(&cutter->copies, cutter->blocks.items[0]));
}

static void save_live_values(struct cutter *cutter, int resume)
{
    struct ir *ir = cutter->ir;
    ARRAY_FOR_EACH(live, &cutter->carried.live[resume]) {
        struct carried_value *carried = *live;
        if (carried->carriage == CARRY_RECOMPUTED || !map_get(&cutter->copies, carried->inst))
            continue;
        LLVMValueRef value = ir_get(ir, variable_of(cutter, carried->inst));
        if (carried->carriage == CARRY_EACH)
            access_each(cutter, carried, value);
        else
            op_build(cutter->unit, OP_CARRY, ir->none,
                     (LLVMValueRef[]){ir_i32(ir, carried->slot), value}, 2);
    }
}

static void build_exit(struct cutter *cutter, LLVMBasicBlockRef block)
{
    struct unit *unit = cutter->unit;
    struct ir *ir = cutter->ir;
    LLVMValueRef barrier = barrier_ending(block), terminator = LLVMGetBasicBlockTerminator(block);
    if (!barrier && !LLVMIsAReturnInst(terminator))
        return;
    LLVMValueRef copy = map_get(&cutter->copies, terminator);
    unsigned next = barrier ? (unsigned)op_constant(barrier, 0) : REGION_END;
    ir_before(ir, copy);
    if (barrier)
        save_live_values(cutter, cfg_number(&cutter->shapes.cfg, LLVMGetSuccessor(terminator, 0)));
    if (unit->waiting_object)
        access_slot(unit, unit->waiting_object, ir->i32, ir_i32(ir, next));
    else
        op_build(unit, OP_CONTINUE, ir->none, (LLVMValueRef[]){ir_i32(ir, next)}, 1);
    ir_replace(copy, LLVMBuildRetVoid(ir->builder));
    if (barrier)
        LLVMInstructionEraseFromParent(map_get(&cutter->copies, barrier));
    ARRAY_FOR_EACH(successor, &cutter->region.successors)
        if (*successor == next)
            return;
    ARRAY_PUSH(&cutter->region.successors, next);
}

static void cut_region(struct cutter *cutter, int first, unsigned number)
{
    struct ir *ir = cutter->ir;
    cutter->region =
        (struct region){.fn = clone_new_function(ir, "region"), .number = number, .width = 1};
    LLVMAppendBasicBlockInContext(ir->context, cutter->region.fn, "start");
    find_blocks(cutter, first);
    clone_blocks(ir, cutter->region.fn, cutter->blocks.items, cutter->blocks.count,
                 &cutter->copies);
    build_entry(cutter, first);
    ARRAY_FOR_EACH(block, &cutter->blocks)
        FOR_EACH_INST_IN(inst, *block)
            if (map_get(&cutter->carried.by_inst, inst)) {
                LLVMValueRef copy = map_get(&cutter->copies, inst);
                ir_before(ir, ir_point_after(copy));
                ir_set(ir, variable_of(cutter, inst), copy);
            }
    ARRAY_FOR_EACH(block, &cutter->blocks)
        FOR_EACH_INST_IN(inst, *block)
            route_through_variables(cutter, inst);
    ARRAY_FOR_EACH(block, &cutter->blocks)
        build_exit(cutter, *block);

    ssa_promote_if_large(ir, cutter->region.fn);
    ir_run(ir, cutter->region.fn, "mem2reg,adce");
    ARRAY_FOR_EACH(load, &cutter->slot_loads)
        if (!LLVMGetFirstUse(*load))
            LLVMInstructionEraseFromParent(*load);
    ir_run(ir, cutter->region.fn, "instsimplify,simplifycfg,early-cse");
    ARRAY_PUSH(&cutter->unit->regions, cutter->region);
    cutter->blocks.count = cutter->slot_loads.count = 0;
    map_free(&cutter->copies);
    map_free(&cutter->variables);
}

/* A load that races with an atomic may give each work-item another value, so it must not be carried
 * as one value for the group. */
static void mark_racy_loads(struct unit *unit)
{
    OWNED value_list loads = racing_find_loads(unit);
    ARRAY_FOR_EACH(load, &loads)
        access_add_flags(unit, *load, ACCESS_RACY);
}

static void cut_regions(struct unit *unit)
{
    struct cutter cutter = {.unit = unit, .ir = &unit->ir};
    const struct cfg *cfg = &cutter.shapes.cfg;
    mark_racy_loads(unit);
    limit_copies(unit);
    end_blocks_at_barriers(unit);
    cutter.shapes = shapes_find(unit, unit->fn, 1, ALL_DIMS);
    carried_find(&cutter.carried, &cutter.shapes);
    for (int i = 0; i < cfg->count && !unit->waiting_object; i++)
        if (barrier_ending(cfg->blocks[i].ref) && cutter.shapes.flow[i].mask_source != 0)
            unit->waiting_object = add_slot_object(unit, unit->ir.i32);
    cut_region(&cutter, 0, 0);
    for (int i = 0; i < cfg->count; i++) {
        LLVMValueRef barrier = barrier_ending(cfg->blocks[i].ref);
        if (barrier)
            cut_region(&cutter, cfg->blocks[i].succs.items[0], (unsigned)op_constant(barrier, 0));
    }
    ARRAY_FREE(&cutter.blocks);
    ARRAY_FREE(&cutter.slot_loads);
    carried_free(&cutter.carried);
    shapes_free(&cutter.shapes);
}

void pass_split_regions(struct unit *unit)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef whole = unit->fn;
    if (unit->has_barriers) {
        cut_regions(unit);
    } else {
        struct region region = {.fn = whole, .width = 1};
        ARRAY_PUSH(&region.successors, REGION_END);
        ARRAY_PUSH(&unit->regions, region);
    }
    unit_replace_kernel(unit,
                        LLVMFunctionType(ir->none, (LLVMTypeRef[]){ir->ptr, ir->i64}, 2, false));
    ir_at_end_without_line(ir, LLVMAppendBasicBlockInContext(ir->context, unit->fn, "entry"));
    LLVMBuildRetVoid(ir->builder);
    if (unit->has_barriers)
        LLVMDeleteFunction(whole);
}

/* A vendor's device keeps each work-item's values across a barrier itself. */
void pass_keep_one_region(struct unit *unit)
{
    ARRAY_PUSH(&unit->regions, (struct region){.fn = unit->fn, .width = 1});
}
