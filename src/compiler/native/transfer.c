/* What a vector does when its quick test fails. Most such accesses are valid: a lane that is out of
 * bounds is inactive, or a guess about an index was wrong. So a function in the kernel's own code
 * goes through the active lanes, makes the accesses that are in bounds, and leaves only the others
 * to the host. Accesses of one form share that function, which keeps every register. */
#include "compiler/native/host.h"

enum { FRAME, SITE, HANDLE, LANES, BIAS, STRIDE, PARAM_COUNT };

struct transfer {
    struct ir ir; /* with a builder of its own */
    const struct abi_site *site;
    LLVMValueRef params[PARAM_COUNT];
    LLVMValueRef base, limit;
};

static LLVMValueRef field_of(struct ir *ir, LLVMTypeRef type, LLVMValueRef record, size_t offset)
{
    return ir_load(ir, type, ir_offset(ir, record, ir_i64(ir, offset)));
}

/* Each lane has a private object at a place of its own, which only the host works out. */
static void read_bounds(struct transfer *transfer)
{
    struct ir *ir = &transfer->ir;
    const struct abi_site *site = transfer->site;
    LLVMValueRef bounds = ir_offset(
        ir, field_of(ir, ir->ptr, transfer->params[FRAME], offsetof(struct abi_frame, bounds)),
        ir_binary_int(ir, LLVMMul, transfer->params[HANDLE], sizeof(struct abi_bounds)));
    LLVMValueRef bytes =
        field_of(ir, ir->i64, bounds,
                 site->kind == SITE_LOAD ? offsetof(struct abi_bounds, read_bytes)
                                         : offsetof(struct abi_bounds, write_bytes));
    LLVMValueRef args[] = {bytes, ir_i64(ir, site->component_bytes * site->component_count - 1)};
    LLVMValueRef is_shared = ir_compare_int(
        ir, LLVMIntEQ, field_of(ir, ir->i64, bounds, offsetof(struct abi_bounds, lane_bytes)), 0);
    transfer->limit = ir_select(ir, is_shared, ir_intrinsic(ir, "llvm.usub.sat", args, COUNT(args)),
                                ir_i64(ir, 0));
    transfer->base = field_of(ir, ir->ptr, bounds, offsetof(struct abi_bounds, base));
}

static LLVMValueRef offset_in_lane(struct transfer *transfer, LLVMValueRef lane)
{
    struct ir *ir = &transfer->ir;
    const struct abi_site *site = transfer->site;
    LLVMTypeRef type = site->index_kind == INDEX_WIDE ? ir->i64 : ir->i32;
    LLVMValueRef frame = transfer->params[FRAME];
    if (!site->index_stride)
        frame = LLVMBuildGEP2(ir->builder, type, frame, &lane, 1, "");
    LLVMValueRef index = field_of(ir, type, frame, offsetof(struct abi_frame, offsets));
    if (site->index_stride)
        index =
            ir_binary(ir, LLVMAdd, index,
                      ir_resize(ir, ir_binary(ir, LLVMMul, lane, transfer->params[STRIDE]), type));
    index = LLVMBuildIntCast2(ir->builder, index, ir->i64, site->index_kind == INDEX_SIGNED, "");
    return ir_binary(ir, LLVMAdd, ir_binary_int(ir, LLVMMul, index, (int64_t)site->scale),
                     transfer->params[BIAS]);
}

static void move_lane(struct transfer *transfer, LLVMValueRef lane, LLVMValueRef offset)
{
    struct ir *ir = &transfer->ir;
    const struct abi_site *site = transfer->site;
    LLVMTypeRef type = LLVMIntTypeInContext(ir->context, 8 * (unsigned)site->component_bytes);
    LLVMValueRef own = LLVMBuildGEP2(ir->builder, type, transfer->params[FRAME], &lane, 1, ""),
                 address = ir_offset(ir, transfer->base, offset);
    for (uint64_t at = 0; at < site->component_count * site->component_bytes;
         at += site->component_bytes) {
        LLVMValueRef held = ir_offset(
                         ir, own, ir_i64(ir, offsetof(struct abi_frame, data) + at * site->width)),
                     place = ir_offset(ir, address, ir_i64(ir, at));
        bool is_load = site->kind == SITE_LOAD;
        ir_store(ir, ir_load(ir, type, is_load ? place : held), is_load ? held : place);
    }
}

/* Returns the lanes that are left for the host. */
static LLVMValueRef move_valid_lanes(struct transfer *transfer)
{
    struct ir *ir = &transfer->ir;
    LLVMBasicBlockRef start = ir_here(ir), done = ir_new_block(ir, ""), next = ir_new_block(ir, ""),
                      refused = ir_new_block(ir, ""), valid = ir_new_block(ir, ""),
                      header = ir_new_block(ir, "");
    ir_jump(ir, header, header);
    LLVMValueRef left = LLVMBuildPhi(ir->builder, ir->i64, ""),
                 others = LLVMBuildPhi(ir->builder, ir->i64, "");
    LLVMValueRef lane = ir_intrinsic(ir, "llvm.cttz", (LLVMValueRef[]){left, ir_int(ir->i1, 1)}, 2);
    LLVMValueRef offset = offset_in_lane(transfer, lane);
    LLVMValueRef low = ir_binary_int(ir, LLVMAnd, offset, (int64_t)transfer->site->alignment - 1);
    ir_branch_usually(ir,
                      ir_both(ir, ir_compare(ir, LLVMIntULT, offset, transfer->limit),
                              ir_compare_int(ir, LLVMIntEQ, low, 0)),
                      valid, refused);
    ir_at_end(ir, valid);
    move_lane(transfer, lane, offset);
    ir_jump(ir, next, refused);
    LLVMValueRef more = ir_binary(ir, LLVMOr, others, ir_binary(ir, LLVMShl, ir_i64(ir, 1), lane));
    ir_jump(ir, next, next);
    more = ir_join(ir, others, valid, more, refused);
    LLVMValueRef rest = ir_both(ir, left, ir_binary_int(ir, LLVMAdd, left, -1));
    LLVMBuildCondBr(ir->builder, ir_compare_int(ir, LLVMIntNE, rest, 0), header, done);
    ir_add_incoming(left, transfer->params[LANES], start);
    ir_add_incoming(left, rest, next);
    ir_add_incoming(others, ir_i64(ir, 0), start);
    ir_add_incoming(others, more, next);
    ir_at_end(ir, done);
    return more;
}

static LLVMValueRef define_transfer(struct unit *unit, const struct abi_site *site,
                                    const char *name)
{
    struct transfer transfer = {.ir = unit->ir, .site = site};
    struct ir *ir = &transfer.ir;
    LLVMTypeRef types[PARAM_COUNT] = {ir->ptr, ir->i64, ir->i64, ir->i64, ir->i64, ir->i64};
    LLVMValueRef fn = host_add_keeper(unit, name, types, COUNT(types)), *params = transfer.params;
    LLVMGetParams(fn, params);
    ir->builder = LLVMCreateBuilderInContext(ir->context);
    ir_at_end(ir, LLVMAppendBasicBlockInContext(ir->context, fn, ""));
    read_bounds(&transfer);
    LLVMValueRef others = move_valid_lanes(&transfer);
    LLVMBasicBlockRef end = ir_new_block(ir, ""), ask = ir_new_block(ir, "ask");
    ir_branch_usually(ir, ir_compare_int(ir, LLVMIntEQ, others, 0), end, ask);
    ir_at_end(ir, ask);
    host_call_with(unit, ir, HOST_TRANSFER,
                   (LLVMValueRef[]){params[FRAME], params[SITE], params[HANDLE], others});
    ir_jump(ir, end, end);
    LLVMBuildRetVoid(ir->builder);
    LLVMDisposeBuilder(ir->builder);
    return fn;
}

void transfer_call(struct unit *unit, unsigned number, LLVMValueRef handle, LLVMValueRef lanes)
{
    struct ir *ir = &unit->ir;
    const struct abi_site *site = &unit->sites.items[number];
    OWNED char *name =
        text_format("belay_%s_%ux%u.%u.%u.%u.%u.%d", site->kind == SITE_LOAD ? "load" : "store",
                    (unsigned)site->component_count, (unsigned)site->component_bytes,
                    (unsigned)site->width, (unsigned)site->alignment, (unsigned)site->index_kind,
                    (unsigned)site->scale, site->index_stride != 0);
    LLVMValueRef fn = LLVMGetNamedFunction(ir->module, name);
    LLVMValueRef args[PARAM_COUNT] = {memory_in_frame(unit, 0),
                                      ir_i64(ir, number),
                                      LLVMBuildPtrToInt(ir->builder, handle, ir->i64, ""),
                                      lanes,
                                      ir_i64(ir, site->bias),
                                      site->index_stride ? ir_i64(ir, site->index_stride)
                                                         : LLVMGetPoison(ir->i64)};
    ir_call(ir, fn ? fn : define_transfer(unit, site, name), args, COUNT(args));
}
