/* The operations of the race and uninitialised checks, as one call of the host for a whole vector.
 * A row in local memory mostly needs none. */
#include "compiler/native/host.h"
#include "compiler/vectorise/widen.h"
#include "program/race_record.h"

/* Watches that a kernel can settle itself, which takes some dozens of instructions each. */
enum { MAX_OWN_WATCHES = 64 };

/* Whether the lanes access one element of local memory after another, mostly. */
static bool is_local_row(const struct widener *w, LLVMValueRef watch, const struct abi_site *site)
{
    struct shape shape = shape_of(&w->shapes, LLVMGetOperand(watch, WATCH_OFFSET));
    uint64_t bytes = site->component_bytes * site->component_count;
    OWNED value_list options = ir_list_options(LLVMGetOperand(watch, WATCH_HANDLE));
    ARRAY_FOR_EACH(option, &options) {
        const struct object *object = unit_object(w->unit, *option);
        if (!object || object->space != SPACE_LOCAL || object->granule_bytes != bytes)
            return false;
    }
    return shape_is_scalar(shape) && shape.stride == (int64_t)bytes && !site->is_copy &&
           !(site->detail & WATCH_ATOMIC) && site->watch_number <= MAX_OWN_WATCHES;
}

static LLVMValueRef load_from_frame(struct unit *unit, size_t offset)
{
    return ir_load(&unit->ir, unit->ir.i64, memory_in_frame(unit, offset));
}

#define RECORDING(unit, member) load_from_frame(unit, offsetof(struct abi_frame, recording.member))

static LLVMValueRef build_records(struct widener *w, const struct abi_site *site)
{
    struct unit *unit = w->unit;
    struct ir *ir = w->ir;
    LLVMValueRef first =
        ir_binary_int(ir, LLVMOr, RECORDING(unit, now), (int64_t)record_of_site(site));
    for (unsigned dim = 0; dim < 3; dim++) {
        if (unit_max_extent(unit, dim) == 1)
            continue;
        size_t at = dim * sizeof(uint64_t);
        LLVMValueRef id = load_from_frame(unit, offsetof(struct abi_frame, local_id) + at);
        LLVMValueRef step =
            load_from_frame(unit, offsetof(struct abi_frame, recording.item_steps) + at);
        first = ir_binary(ir, LLVMAdd, first, ir_binary(ir, LLVMMul, id, step));
    }
    LLVMValueRef shift = ir_intrinsic(
        ir, "llvm.cttz", (LLVMValueRef[]){RECORDING(unit, one_item), ir_int(ir->i1, 1)}, 2);
    return ir_binary(ir, LLVMAdd, wide_splat(w, first),
                     ir_binary(ir, LLVMShl, wide_steps(w, ir->i64, 1), wide_splat(w, shift)));
}

/* Whether the whole row is in its object, and the kernel may record it. */
static LLVMValueRef is_recordable(struct widener *w, LLVMValueRef watch, int64_t bytes)
{
    struct ir *ir = w->ir;
    LLVMValueRef handle = wide_first(w, LLVMGetOperand(watch, WATCH_HANDLE)),
                 offset = wide_first(w, LLVMGetOperand(watch, WATCH_OFFSET));
    LLVMValueRef sizes[] = {MEMORY_FIELD(w->unit, handle, read_bytes),
                            ir_int(ir->i64, bytes * w->width - 1)};
    LLVMValueRef tests[] = {
        ir_compare(ir, LLVMIntULT, offset, ir_intrinsic(ir, "llvm.usub.sat", sizes, 2)),
        ir_compare_int(ir, LLVMIntEQ, ir_binary_int(ir, LLVMAnd, offset, bytes - 1), 0),
        ir_compare_int(ir, LLVMIntEQ, MEMORY_FIELD(w->unit, handle, cell_bytes), bytes),
        ir_compare_int(ir, LLVMIntNE, RECORDING(w->unit, floor), 0)};
    LLVMValueRef all = wide_holds(w, LLVMGetOperand(watch, WATCH_OFFSET));
    for (size_t i = 0; i < COUNT(tests); i++)
        all = ir_both(ir, all, tests[i]);
    return all;
}

/* The cells of some lanes, which fill one register. Masks of other shapes would have to be packed
 * and unpacked, which takes longer than all the rest. */
struct cells {
    LLVMValueRef place;
    LLVMValueRef records;   /* that they are to hold */
    LLVMValueRef obstacles; /* not 0 in a lane that needs the host */
};

static struct cells update_cells(struct widener *w, const struct abi_site *site, LLVMValueRef place,
                                 LLVMValueRef mine, LLVMValueRef mask)
{
    struct ir *ir = w->ir;
    LLVMTypeRef type = LLVMTypeOf(mine);
    LLVMValueRef old = ir_load(ir, type, place),
                 floor = ir_splat(ir, type, RECORDING(w->unit, floor));
    LLVMValueRef is_live =
        ir_fence(ir, LLVMBuildSExt(ir->builder, ir_compare(ir, LLVMIntUGE, old, floor), type, ""));
    LLVMValueRef owner = LLVMBuildNeg(ir->builder, RECORDING(w->unit, one_item), "");
    owner = ir_splat(ir, type, ir_binary_int(ir, LLVMOr, owner, RECORD_HAS_MORE | RECORD_ATOMIC));
    LLVMValueRef obstacles = ir_binary(ir, LLVMAnd, ir_binary(ir, LLVMXor, old, mine), owner);
    LLVMValueRef has_written = ir_binary_int(
        ir, LLVMMul, ir_binary_int(ir, LLVMAnd, old, RECORD_WRITES), RECORD_STRICT / RECORD_WRITES);
    LLVMValueRef again = ir_binary(ir, LLVMOr, old, has_written);
    if (site->detail & WATCH_WRITES) {
        obstacles = ir_binary(ir, LLVMOr, obstacles, ir_binary(ir, LLVMXor, again, old));
        again = ir_binary_int(ir, LLVMOr, mine, RECORD_STRICT);
    }
    struct cells cells = {place,
                          ir_select(ir, ir_compare_int(ir, LLVMIntSLT, is_live, 0), again, mine),
                          ir_binary(ir, LLVMAnd, obstacles, is_live)};
    if (mask) {
        mask = ir_fence(ir, LLVMBuildIntCast2(ir->builder, mask, type, true, ""));
        cells.records = ir_select(ir, ir_compare_int(ir, LLVMIntSLT, mask, 0), cells.records, old);
        cells.obstacles = ir_binary(ir, LLVMAnd, cells.obstacles, mask);
    }
    return cells;
}

/* Does what the host's visit_quickly() would, if each lane's cell has no record since the last
 * barrier, or just one of that work-item's own which needs no comparing of values. Goes to `done`
 * then, and otherwise to `host`. */
static void record_row(struct widener *w, LLVMValueRef watch, const struct abi_site *site,
                       LLVMBasicBlockRef done, LLVMBasicBlockRef host)
{
    struct ir *ir = w->ir;
    int64_t bytes = (int64_t)(site->component_bytes * site->component_count);
    LLVMBasicBlockRef record = ir_new_block(ir, "record"), look = ir_new_block(ir, "cells");
    ir_branch_usually(ir, is_recordable(w, watch, bytes), look, host);
    ir_at_end(ir, look);
    LLVMValueRef handle = wide_first(w, LLVMGetOperand(watch, WATCH_HANDLE)),
                 offset = wide_first(w, LLVMGetOperand(watch, WATCH_OFFSET));
    LLVMValueRef first = ir_offset(
        ir, LLVMBuildIntToPtr(ir->builder, MEMORY_FIELD(w->unit, handle, cells), ir->ptr, ""),
        ir_binary_int(ir, LLVMMul, ir_binary_int(ir, LLVMUDiv, offset, bytes), sizeof(uint64_t)));
    unsigned lanes = MIN(w->width, MAX(w->unit->target->lanes / 2, 2U)), count = w->width / lanes;
    LLVMValueRef mine = build_records(w, site),
                 obstacles = LLVMConstNull(LLVMVectorType(ir->i64, lanes));
    struct cells parts[ABI_MAX_LANES];
    for (unsigned i = 0; i < count; i++) {
        parts[i] =
            update_cells(w, site, ir_offset(ir, first, ir_i64(ir, sizeof(uint64_t) * i * lanes)),
                         wide_slice(w, mine, i * lanes, lanes),
                         w->mask ? wide_slice(w, w->mask, i * lanes, lanes) : NULL);
        obstacles = ir_binary(ir, LLVMOr, obstacles, parts[i].obstacles);
    }
    obstacles = ir_compare_int(ir, LLVMIntNE, obstacles, 0);
    obstacles =
        LLVMBuildBitCast(ir->builder, obstacles, LLVMIntTypeInContext(ir->context, lanes), "");
    ir_branch_usually(ir, ir_compare_int(ir, LLVMIntEQ, obstacles, 0), record, host);
    ir_at_end(ir, record);
    for (unsigned i = 0; i < count; i++)
        ir_store(ir, parts[i].records, parts[i].place);
    LLVMBuildBr(ir->builder, done);
}

static void tell_host(struct widener *w, LLVMValueRef watch, struct abi_site site)
{
    struct unit *unit = w->unit;
    struct ir *ir = w->ir;
    site.width = w->width;
    ARRAY_PUSH(&unit->sites, site);
    ir_store(ir, wide_part(w, LLVMGetOperand(watch, WATCH_OFFSET), 0),
             MEMORY_IN_FRAME(unit, offsets));
    for (unsigned c = 0; op_watches_value(watch) && c < site.component_count; c++)
        ir_store(ir, wide_part(w, LLVMGetOperand(watch, WATCH_VALUE), c),
                 memory_in_frame(unit, offsetof(struct abi_frame, data) +
                                           site.component_bytes * c * w->width));
    host_call(unit,
              (struct host_request){HOST_WATCH, .site = ir_i32(ir, unit->sites.count - 1),
                                    .handle = wide_first(w, LLVMGetOperand(watch, WATCH_HANDLE)),
                                    .lanes = mask_bits(w, w->mask)});
}

static bool widen_watch(struct widener *w, LLVMValueRef inst)
{
    struct ir *ir = w->ir;
    struct abi_site site = w->unit->sites.items[op_constant(inst, WATCH_SITE)];
    if (!shape_is_uniform(&w->shapes, LLVMGetOperand(inst, WATCH_HANDLE)) ||
        (site.component_bytes & (site.component_bytes - 1)))
        return false;
    LLVMValueRef is_excused = LLVMGetOperand(inst, WATCH_IS_EXCUSED);
    LLVMBasicBlockRef after = ir_new_block(ir, "");
    if (!LLVMIsNull(is_excused) && shape_is_uniform(&w->shapes, is_excused)) {
        LLVMBasicBlockRef watched = ir_new_block(ir, "watched");
        ir_branch_usually(ir, wide_first(w, is_excused), after, watched);
        ir_at_end(ir, watched);
    }
    if (is_local_row(w, inst, &site)) {
        LLVMBasicBlockRef host = ir_new_block(ir, "tell");
        record_row(w, inst, &site, after, host);
        ir_at_end(ir, host);
    }
    tell_host(w, inst, site);
    ir_jump(ir, after, after);
    return true;
}

static void widen_suspect(struct widener *w, LLVMValueRef inst)
{
    struct ir *ir = w->ir;
    LLVMValueRef taint = wide_part(w, LLVMGetOperand(inst, SUSPECT_TAINT), 0);
    LLVMValueRef tainted =
        ir_both(ir, w->mask, mask_of(w, ir_compare_int(ir, LLVMIntNE, taint, 0)));
    LLVMBasicBlockRef after = ir_new_block(ir, ""), tell = ir_new_block(ir, "tainted");
    ir_branch_usually(ir, LLVMBuildNot(ir->builder, mask_any(w, tainted), ""), after, tell);
    ir_at_end(ir, tell);
    ir_store(ir, taint, MEMORY_IN_FRAME(w->unit, data));
    unsigned site = (unsigned)w->unit->sites.count;
    struct abi_site wide = w->unit->sites.items[op_constant(inst, SUSPECT_SITE)];
    wide.width = w->width;
    ARRAY_PUSH(&w->unit->sites, wide);
    host_call(w->unit, (struct host_request){HOST_SUSPECT, .site = ir_i32(ir, site),
                                             .lanes = mask_bits(w, tainted)});
    ir_jump(ir, after, after);
}

bool widen_shadow(struct widener *w, LLVMValueRef inst)
{
    enum op op = op_of(inst);
    if (op == OP_SUSPECT)
        widen_suspect(w, inst);
    return op == OP_SUSPECT || (op == OP_WATCH && widen_watch(w, inst));
}
