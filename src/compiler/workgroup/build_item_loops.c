/* Builds the kernel's entry point: for each work-group, each region runs in a nest of loops over
 * the work-items, with the lanes' dimension innermost, and then says which region comes next.
 * Needs: lowered regions. Leaves: one function, whose only operations read the frame. */

#include "base/alloc.h"
#include "compiler/native/host.h"
#include "compiler/workgroup/passes.h"

struct carried_slot {
    LLVMValueRef now, next; /* a region reads the one while it writes the other */
};

struct group {
    struct unit *unit;
    struct ir *ir;
    LLVMBasicBlockRef entry, next_group, end;
    struct map starts; /* of regions, by number */
    struct map slots;  /* struct carried_slot, by number + 1 */
    LLVMValueRef group_id, extents[3];
    /* Variables. */
    LLVMValueRef local_id[3], row_index, private_offset;
    LLVMValueRef lowest_exit, highest_exit;
};

static LLVMValueRef in_frame(struct group *group, size_t array, unsigned dim)
{
    return memory_in_frame(group->unit, array + dim * sizeof(uint64_t));
}

static LLVMValueRef read_frame(struct group *group, size_t array, unsigned dim)
{
    return op_build(group->unit, OP_SETTING, group->ir->i64,
                    (LLVMValueRef[]){ir_i64(group->ir, array + dim * sizeof(uint64_t))}, 1);
}

static LLVMValueRef answer(struct group *group, unsigned what, unsigned dim)
{
    static const size_t arrays[] = {
        [QUERY_GROUP_ID] = offsetof(struct abi_frame, group_id),
        [QUERY_GLOBAL_SIZE] = offsetof(struct abi_frame, global_size),
        [QUERY_LOCAL_SIZE] = offsetof(struct abi_frame, local_size),
        [QUERY_ENQUEUED_LOCAL_SIZE] = offsetof(struct abi_frame, enqueued_local_size),
        [QUERY_GROUP_COUNT] = offsetof(struct abi_frame, group_count),
        [QUERY_GLOBAL_OFFSET] = offsetof(struct abi_frame, global_offset),
        [QUERY_WORK_DIM] = offsetof(struct abi_frame, work_dim),
    };
    struct ir *ir = group->ir;
    unsigned lane_dim = group->unit->lane_dim;
    LLVMValueRef start;
    switch (what) {
    case QUERY_GLOBAL_ID:
        start = ir_binary(ir, LLVMMul, answer(group, QUERY_GROUP_ID, dim),
                          answer(group, QUERY_ENQUEUED_LOCAL_SIZE, dim));
        start = ir_binary(ir, LLVMAdd, start, answer(group, QUERY_GLOBAL_OFFSET, dim));
        return ir_binary(ir, LLVMAdd, start, ir_get(ir, group->local_id[dim]));
    case QUERY_LOCAL_ID:
        return ir_get(ir, group->local_id[dim]);
    case QUERY_ITEM_INDEX:
        return ir_binary(ir, LLVMAdd, ir_get(ir, group->row_index),
                         ir_get(ir, group->local_id[lane_dim]));
    case QUERY_ITEMS_LEFT:
        return ir_binary(ir, LLVMSub, group->extents[lane_dim],
                         ir_get(ir, group->local_id[lane_dim]));
    case QUERY_PRIVATE_OFFSET:
        return ir_get(ir, group->private_offset);
    default:
        return what == QUERY_GROUP_ID && dim == 0
                   ? group->group_id
                   : read_frame(group, arrays[what], what == QUERY_WORK_DIM ? 0 : dim);
    }
}

static struct carried_slot *slot_of(struct group *group, LLVMValueRef inst, LLVMTypeRef type)
{
    const void *key = (void *)(uintptr_t)(op_constant(inst, 0) + 1);
    if (!map_get(&group->slots, key)) {
        struct carried_slot slot = {ir_variable(group->ir, type), ir_variable(group->ir, type)};
        map_put(&group->slots, key, alloc_copy(&slot, sizeof slot));
    }
    return map_get(&group->slots, key);
}

static void note_exit(struct group *group, LLVMValueRef region)
{
    struct ir *ir = group->ir;
    ir_set(
        ir, group->lowest_exit,
        ir_intrinsic(ir, "llvm.umin", (LLVMValueRef[]){ir_get(ir, group->lowest_exit), region}, 2));
    ir_set(ir, group->highest_exit,
           ir_intrinsic(ir, "llvm.umax", (LLVMValueRef[]){ir_get(ir, group->highest_exit), region},
                        2));
}

static void poll(struct group *group, LLVMValueRef inst)
{
    struct ir *ir = group->ir;
    LLVMBasicBlockRef after = ir_split_before(ir, inst), stop = ir_new_block(ir, "cancelled");
    LLVMValueRef flag = LLVMBuildIntToPtr(
        ir->builder, read_frame(group, offsetof(struct abi_frame, is_cancelled), 0), ir->ptr, "");
    LLVMValueRef is_cancelled = ir_load(ir, ir->i32, flag);
    LLVMSetVolatile(is_cancelled, true);
    ir_branch_usually(ir, ir_compare_int(ir, LLVMIntEQ, is_cancelled, 0), after, stop);
    ir_at_end(ir, stop);
    host_call(group->unit, (struct host_request){HOST_CANCELLED, .site = LLVMGetOperand(inst, 0),
                                                 .lanes = LLVMGetOperand(inst, 1)});
    LLVMBuildBr(ir->builder, group->end);
}

static void adopt(struct group *group, LLVMValueRef inst, LLVMBasicBlockRef after,
                  value_list *written)
{
    struct ir *ir = group->ir;
    enum op op = op_of(inst);
    LLVMValueRef result = NULL;
    ir_before(ir, inst);
    if (op == OP_QUERY) {
        result = ir_resize(
            ir, answer(group, (unsigned)op_constant(inst, 0), (unsigned)op_constant(inst, 1)),
            LLVMTypeOf(inst));
    } else if (op == OP_CARRIED) {
        result = ir_get(ir, slot_of(group, inst, LLVMTypeOf(inst))->now);
    } else if (op == OP_CARRY) {
        struct carried_slot *slot = slot_of(group, inst, LLVMTypeOf(LLVMGetOperand(inst, 1)));
        ir_set(ir, slot->next, LLVMGetOperand(inst, 1));
        ARRAY_PUSH(written, slot->next);
        ARRAY_PUSH(written, slot->now);
    } else if (op == OP_CONTINUE) {
        note_exit(group, LLVMGetOperand(inst, 0));
    } else if (op == OP_POLL) {
        poll(group, inst);
    } else if (LLVMIsAReturnInst(inst) || LLVMIsAUnreachableInst(inst)) {
        LLVMBuildBr(ir->builder, after);
    } else if (LLVMIsAAllocaInst(inst)) {
        result = ir_variable(ir, LLVMGetAllocatedType(inst));
        LLVMSetAlignment(result, LLVMGetAlignment(inst));
    } else {
        return;
    }
    ir_replace(inst, result);
}

/* Moves a region's code to the builder's position. `written` gets pairs of variables, next and now.
 */
static void splice(struct group *group, const struct region *region, value_list *written)
{
    struct ir *ir = group->ir;
    LLVMBasicBlockRef first = LLVMGetEntryBasicBlock(region->fn);
    LLVMBuildBr(ir->builder, first);
    ir_move_blocks(region->fn, group->unit->fn);
    LLVMBasicBlockRef after =
        LLVMAppendBasicBlockInContext(ir->context, group->unit->fn, "next_item");
    for (LLVMValueRef inst = LLVMGetFirstInstruction(first), next; inst; inst = next) {
        next = ir_following(inst);
        adopt(group, inst, after, written);
    }
    ir_at_end_without_line(ir, after);
}

static void advance(struct ir *ir, LLVMValueRef variable, LLVMValueRef step)
{
    ir_set(ir, variable, ir_binary(ir, LLVMAdd, ir_get(ir, variable), step));
}

/* Returns the loop's header, or NULL if one iteration covers the dimension. */
static LLVMBasicBlockRef open_loop(struct group *group, unsigned dim, unsigned step)
{
    struct ir *ir = group->ir;
    ir_set(ir, group->local_id[dim], ir_i64(ir, 0));
    if (unit_max_extent(group->unit, dim) <= step)
        return NULL;
    LLVMBasicBlockRef header = ir_new_block(ir, "items");
    ir_jump(ir, header, header);
    ir_store(ir, ir_get(ir, group->local_id[dim]),
             in_frame(group, offsetof(struct abi_frame, local_id), dim));
    return header;
}

static void close_loop(struct group *group, LLVMBasicBlockRef header, unsigned dim, unsigned step)
{
    struct ir *ir = group->ir;
    if (!header)
        return;
    advance(ir, group->local_id[dim], ir_i64(ir, step));
    LLVMBasicBlockRef after = ir_new_block(ir, "");
    LLVMBuildCondBr(
        ir->builder,
        ir_compare(ir, LLVMIntULT, ir_get(ir, group->local_id[dim]), group->extents[dim]), header,
        after);
    ir_at_end(ir, after);
}

static void build_loops(struct group *group, const struct region *region, value_list *written)
{
    struct unit *unit = group->unit;
    struct ir *ir = group->ir;
    unsigned lane = unit->lane_dim, middle = abi_dimension(lane, 1), outer = abi_dimension(lane, 2);
    unsigned rows = 1 + region->extra_rows;
    bool has_own_blocks = unit->has_barriers && unit->private_block_bytes;
    ir_set(ir, group->row_index, ir_i64(ir, 0));
    ir_set(ir, group->private_offset, ir_i64(ir, 0));
    LLVMBasicBlockRef outer_loop = open_loop(group, outer, 1),
                      middle_loop = open_loop(group, middle, rows);
    LLVMBasicBlockRef lane_loop = open_loop(group, lane, region->width);
    if (has_own_blocks)
        ir_store(ir, ir_get(ir, group->private_offset), MEMORY_IN_FRAME(unit, private_offset));
    splice(group, region, written);
    if (has_own_blocks)
        advance(ir, group->private_offset, ir_i64(ir, unit->private_block_bytes));
    close_loop(group, lane_loop, lane, region->width);
    advance(ir, group->row_index, ir_binary_int(ir, LLVMMul, group->extents[lane], rows));
    close_loop(group, middle_loop, middle, rows);
    close_loop(group, outer_loop, outer, 1);
}

static LLVMBasicBlockRef start_of(struct group *group, unsigned region)
{
    return region == REGION_END ? group->next_group
                                : map_get(&group->starts, (void *)(uintptr_t)region);
}

/* Work-items that provably agree can still part ways through a race. The group is then given up. */
static LLVMValueRef choose_next(struct group *group, const struct region *region)
{
    struct unit *unit = group->unit;
    struct ir *ir = group->ir;
    if (unit->waiting_object)
        return ir_resize(
            ir,
            host_call(unit,
                      (struct host_request){
                          HOST_CHOOSE, .handle = unit->objects.items[unit->waiting_object].handle}),
            ir->i32);
    if (region->successors.count < 2)
        return ir_i32(ir, region->successors.count ? region->successors.items[0] : REGION_END);
    LLVMValueRef lowest = ir_get(ir, group->lowest_exit), highest = ir_get(ir, group->highest_exit);
    LLVMBasicBlockRef agreed = ir_new_block(ir, ""), parted = ir_new_block(ir, "parted");
    ir_branch_usually(ir, ir_compare(ir, LLVMIntEQ, lowest, highest), agreed, parted);
    ir_at_end(ir, parted);
    host_call(unit, (struct host_request){HOST_DIVERGED, .operands = {lowest, highest}});
    ir_jump(ir, group->next_group, agreed);
    return highest;
}

static void build_region(struct group *group, const struct region *region)
{
    struct ir *ir = group->ir;
    OWNED value_list written = {0};
    ir_set(ir, group->lowest_exit, ir_int(ir->i32, -1));
    ir_set(ir, group->highest_exit, ir_i32(ir, 0));
    if (unit_has(group->unit,
                 region->number ? VARIANT_RACES : VARIANT_RACES | VARIANT_UNINITIALIZED))
        host_call(group->unit,
                  (struct host_request){HOST_REGION, .site = ir_i32(ir, region->number)});
    build_loops(group, region, &written);
    for (size_t i = 0; i < written.count; i += 2)
        ir_set(ir, written.items[i + 1], ir_get(ir, written.items[i]));
    LLVMValueRef next = choose_next(group, region);
    LLVMValueRef choice =
        LLVMBuildSwitch(ir->builder, next, group->next_group, (unsigned)region->successors.count);
    ARRAY_FOR_EACH(successor, &region->successors)
        if (*successor != REGION_END)
            LLVMAddCase(choice, ir_i32(ir, *successor), start_of(group, *successor));
}

static LLVMValueRef read_extent(struct group *group, unsigned dim)
{
    uint64_t known = unit_extent(group->unit, dim);
    if (known)
        return ir_i64(group->ir, known);
    LLVMValueRef extent = answer(group, QUERY_LOCAL_SIZE, dim);
    for (unsigned other = 1; unit_has_flat_groups(group->unit) && other < 3; other++)
        extent = ir_binary(group->ir, LLVMMul, extent, answer(group, QUERY_LOCAL_SIZE, other));
    return extent;
}

static void open_group(struct group *group)
{
    struct unit *unit = group->unit;
    struct ir *ir = group->ir;
    group->entry = LLVMGetEntryBasicBlock(unit->fn);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(group->entry));
    ir_at_end_without_line(ir, group->entry);
    for (unsigned dim = 0; dim < 3; dim++) {
        group->extents[dim] = read_extent(group, dim);
        group->local_id[dim] = ir_variable(ir, ir->i64);
    }
    group->row_index = ir_variable(ir, ir->i64);
    group->private_offset = ir_variable(ir, ir->i64);
    group->lowest_exit = ir_variable(ir, ir->i32);
    group->highest_exit = ir_variable(ir, ir->i32);
    LLVMValueRef first = read_frame(group, offsetof(struct abi_frame, group_id), 0);
    LLVMValueRef past = ir_binary(ir, LLVMAdd, first, LLVMGetParam(unit->fn, 1));

    group->end = ir_new_block(ir, "end");
    group->next_group = ir_new_block(ir, "next_group");
    LLVMBasicBlockRef header = ir_new_block(ir, "group");
    ir_jump(ir, header, group->end);
    LLVMBuildRetVoid(ir->builder);
    ir_at_end(ir, header);
    group->group_id = LLVMBuildPhi(ir->builder, ir->i64, "group_id");
    ir_at_end(ir, group->next_group);
    LLVMValueRef next = ir_binary_int(ir, LLVMAdd, group->group_id, 1);
    LLVMBuildCondBr(ir->builder, ir_compare(ir, LLVMIntULT, next, past), header, group->end);
    ir_add_incoming(group->group_id, first, group->entry);
    ir_add_incoming(group->group_id, next, group->next_group);
    ir_at_end(ir, header);
    ir_store(ir, group->group_id, MEMORY_IN_FRAME(unit, group_id));
}

/* Clears the slots at the start of each work-group. Otherwise a slot that one path never writes
 * would appear to carry the previous group's value, and stay live in every region. */
static void clear_slots(struct group *group)
{
    ir_before(group->ir, ir_point_after(group->group_id));
    MAP_FOR_EACH(entry, &group->slots) {
        struct carried_slot *slot = entry->value;
        ir_set(group->ir, slot->now, LLVMConstNull(LLVMGetAllocatedType(slot->now)));
        ir_set(group->ir, slot->next, LLVMConstNull(LLVMGetAllocatedType(slot->next)));
        free(slot);
    }
}

void pass_build_item_loops(struct unit *unit)
{
    struct group group = {.unit = unit, .ir = &unit->ir};
    open_group(&group);
    ARRAY_FOR_EACH(region, &unit->regions)
        if (region->number)
            map_put(&group.starts, (void *)(uintptr_t)region->number,
                    LLVMCreateBasicBlockInContext(unit->ir.context, "region"));
    ARRAY_FOR_EACH(region, &unit->regions) {
        if (region->number) {
            LLVMAppendExistingBasicBlock(unit->fn, start_of(&group, region->number));
            ir_at_end(&unit->ir, start_of(&group, region->number));
        }
        build_region(&group, region);
        region->fn = NULL;
    }
    clear_slots(&group);
    map_free(&group.slots);
    map_free(&group.starts);
}
