/* Gives the operations that are left in scalar form their code: a failed check asks the host, and
 * unless the host allows the access, a load gives zero and a store is dropped. The work-item always
 * goes on, since leaving early would strand the others at a barrier. Needs: a layout. Leaves: only
 * operations that read the frame or the position, or join regions. */
#include "compiler/native/host.h"
#include "compiler/native/passes.h"

/* Where the first of an access's lanes has its object. */
static LLVMValueRef own_base(struct unit *unit, const struct access *access)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef base = memory_base(unit, access);
    if (!access_may_be_private(unit, access))
        return base;
    const struct object *object = access_object(unit, access);
    LLVMValueRef lane =
        ir_intrinsic(ir, "llvm.cttz", (LLVMValueRef[]){access->lanes, ir_int(ir->i1, 1)}, 2);
    if (object)
        return ir_offset(ir, base, ir_binary_int(ir, LLVMMul, lane, (int64_t)object->lane_bytes));
    LLVMValueRef lane_bytes = MEMORY_FIELD(unit, access->handle, lane_bytes);
    LLVMValueRef block = ir_select(ir, ir_compare_int(ir, LLVMIntEQ, lane_bytes, 0), lane_bytes,
                                   op_build_query(unit, QUERY_PRIVATE_OFFSET, 0, ir->i64));
    return ir_offset(ir, base,
                     ir_binary(ir, LLVMAdd, block, ir_binary(ir, LLVMMul, lane, lane_bytes)));
}

static LLVMValueRef build_atomic(struct ir *ir, const struct access *access, LLVMValueRef address)
{
    LLVMAtomicOrdering order = LLVMAtomicOrderingSequentiallyConsistent;
    if (access->atomic != ATOMIC_COMPARE_EXCHANGE)
        return LLVMBuildAtomicRMW(ir->builder, access->atomic, address, access->value, order,
                                  false);
    return ir_component(ir,
                        LLVMBuildAtomicCmpXchg(ir->builder, address, access->expected,
                                               access->value, order, order, false),
                        0);
}

/* One thread runs a whole work-group, so an atomic on local memory needs no lock. NULL if the
 * operation is none of the usual ones. */
static LLVMValueRef updated(struct ir *ir, const struct access *access, LLVMValueRef old)
{
    if (access->atomic == ATOMIC_COMPARE_EXCHANGE)
        return ir_select(ir, ir_compare(ir, LLVMIntEQ, old, access->expected), access->value, old);
    return access->atomic == LLVMAtomicRMWBinOpXchg
               ? access->value
               : atomic_apply(ir, access->atomic, old, access->value);
}

static LLVMValueRef build_access(struct unit *unit, const struct access *access,
                                 LLVMValueRef address)
{
    struct ir *ir = &unit->ir;
    const struct object *object = access_object(unit, access);

    if (access->op != OP_ATOMIC) {
        LLVMValueRef plain = access->value ? ir_store(ir, access->value, address)
                                           : ir_load(ir, access->type, address);
        LLVMSetVolatile(plain, (access->flags & ACCESS_VOLATILE) != 0);
        return access->value ? NULL : plain;
    }
    if ((object ? object->space : access->space) != SPACE_LOCAL)
        return build_atomic(ir, access, address);
    LLVMValueRef old = ir_load(ir, access->type, address), fresh = updated(ir, access, old);
    if (!fresh)
        return build_atomic(ir, access, address);
    ir_store(ir, fresh, address);
    return old;
}

/* Testing the index rather than the offset leaves the scaling to the addressing mode. */
static LLVMValueRef test_bounds(struct unit *unit, const struct access *access)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef limit = memory_limit(unit, access, ir_store_bytes(ir, access->type));
    struct indexed form = memory_index_of(ir, access->offset);
    if (form.index == access->offset)
        return ir_compare(ir, LLVMIntULT, access->offset, limit);
    return ir_compare(
        ir, LLVMIntULT, form.index,
        memory_index_limit(ir, form, limit, form.is_signed ? INT32_MAX : (int64_t)UINT32_MAX));
}

/* An address as `base + scale * steps`, with a scale that an instruction can apply. */
struct place {
    LLVMValueRef base;
    struct indexed form; /* whose index is NULL if the steps are bytes */
};

static struct place place_of(struct unit *unit, const struct access *access, LLVMValueRef base)
{
    const struct object *object = access_object(unit, access);
    struct indexed form = memory_index_of(&unit->ir, access->offset);
    if (form.index == access->offset || form.scale > 8 || (form.scale & (form.scale - 1)) ||
        (object && object->is_interleaved))
        return (struct place){base, {.scale = 1}};
    return (struct place){ir_offset(&unit->ir, base, ir_int(unit->ir.i64, form.bias)), form};
}

static LLVMValueRef steps_to(struct unit *unit, const struct access *access, struct place place)
{
    struct ir *ir = &unit->ir;
    return place.form.index
               ? LLVMBuildIntCast2(ir->builder, place.form.index, ir->i64, place.form.is_signed, "")
               : memory_spread(unit, access_object(unit, access), access->offset);
}

/* Memory for a refused access and its rounding up. The host clears `data` when it refuses. */
static LLVMValueRef zeroed_room(struct unit *unit, const struct access *access)
{
    struct ir *ir = &unit->ir;
    uint64_t bytes = ir_store_bytes(ir, access->type);
    if (bytes <= ABI_MAX_ACCESS_BYTES)
        return MEMORY_IN_FRAME(unit, data);
    LLVMTypeRef type = LLVMArrayType2(ir->i8, bytes + sizeof(uint64_t));
    LLVMValueRef room = ir_variable(ir, type);
    LLVMSetVolatile(ir_store(ir, LLVMConstNull(type), room), true);
    return room;
}

/* An access that the host refuses is led to spare memory. Both
 * ways then share one instruction, into which the quick one can fold its arithmetic. */
static LLVMValueRef ask_for_steps(struct unit *unit, const struct access *access,
                                  struct place place, LLVMValueRef steps)
{
    struct ir *ir = &unit->ir;
    struct indexed form = memory_index_of(ir, access->offset);
    LLVMValueRef site = ir_i32(ir, memory_add_site(unit, access, form));
    LLVMValueRef answer = host_call(
        unit, (struct host_request){HOST_JUDGE, site, access->handle, access->lanes, {form.index}});
    LLVMValueRef way =
        LLVMBuildPtrDiff2(ir->builder, ir->i8, zeroed_room(unit, access), place.base, "");
    way = ir_binary_int(ir, LLVMAShr, ir_binary_int(ir, LLVMAdd, way, place.form.scale - 1),
                        ir_trailing_zeros((uint64_t)place.form.scale));
    return ir_select(ir, ir_compare_int(ir, LLVMIntNE, answer, 0), steps, way);
}

static LLVMValueRef lower_access(struct unit *unit, LLVMValueRef inst)
{
    struct ir *ir = &unit->ir;
    struct access access;
    access_read(inst, &access);
    LLVMValueRef base = own_base(unit, &access);
    struct place place = place_of(unit, &access, base);
    LLVMValueRef steps = steps_to(unit, &access, place);
    if (!(access.flags & ACCESS_UNCHECKED)) {
        LLVMBasicBlockRef after = ir_split_before(ir, inst), before = ir_here(ir),
                          ask = ir_new_block(ir, "ask");
        LLVMValueRef is_within = test_bounds(unit, &access);
        ir_branch_usually(ir,
                          ir_both(ir, is_within, memory_is_aligned(unit, &access, access.offset)),
                          after, ask);
        ir_at_end(ir, ask);
        LLVMValueRef granted = ask_for_steps(unit, &access, place, steps);
        LLVMBuildBr(ir->builder, after);
        ir_before(ir, inst);
        if (place.form.index) { /* it passed, so it is not negative, and widens for nothing */
            ir_before(ir, LLVMGetBasicBlockTerminator(before));
            steps = ir_resize(ir, place.form.index, ir->i64);
            ir_before(ir, inst);
        }
        steps = ir_join(ir, steps, before, granted, ask);
    }
    return build_access(
        unit, &access,
        ir_offset(ir, place.base, ir_binary_int(ir, LLVMMul, steps, place.form.scale)));
}

static LLVMValueRef lower_address(struct unit *unit, LLVMValueRef handle, LLVMValueRef lanes)
{
    LLVMValueRef base =
        own_base(unit, &(struct access){.handle = handle, .lanes = lanes, .space = SPACE_GENERIC});
    return LLVMBuildPtrToInt(unit->ir.builder, base, unit->ir.i64, "");
}

static void lower(struct unit *unit, LLVMValueRef inst, enum op op)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef in[6] = {0}, result = NULL;
    for (unsigned i = 0; i < MIN(ir_operand_count(inst), COUNT(in)); i++)
        in[i] = LLVMGetOperand(inst, i);
    ir_before(ir, inst);
    switch (op) {
    case OP_LOAD:
    case OP_VOLATILE_LOAD:
    case OP_STORE:
    case OP_ATOMIC:
        result = lower_access(unit, inst);
        break;
    case OP_ADDRESS:
        result = lower_address(unit, in[0], in[1]);
        break;
    case OP_FIND:
        result = LLVMBuildIntToPtr(
            ir->builder, host_call(unit, (struct host_request){HOST_FIND, .operands = {in[0]}}),
            ir->ptr, "");
        break;
    case OP_SPACE:
        result = ir_resize(ir, MEMORY_FIELD(unit, in[0], space), ir->i32);
        break;
    case OP_IMAGE_INFO:
        result = memory_field(unit, in[0],
                              offsetof(struct abi_bounds, image) +
                                  op_constant(inst, 1) % IMAGE_FIELD_COUNT * sizeof(uint64_t));
        break;
    case OP_IMAGE_FAULT:
        host_call(unit, (struct host_request){
                            HOST_IMAGE_FAULT, in[1], in[0], in[2], {in[3], in[4], in[5]}});
        break;
    case OP_PRINT:
        result = ir_resize(
            ir,
            host_call(unit,
                      (struct host_request){HOST_PRINT, in[0], NULL, in[1], {in[2], in[3], in[4]}}),
            ir->i32);
        break;
    case OP_TRANSFER:
        host_call(unit, (struct host_request){HOST_TRANSFER, in[0], in[1], in[2], {0}});
        break;
    case OP_BALLOT: /* on the scalar path, where a sub-group is one work-item */
        result = ir_resize(ir, in[0], ir->i32);
        break;
    case OP_SHUFFLE:
    case OP_OPAQUE:
    case OP_ALONE:
    case OP_LANE_BARRIER:
        result = in[0];
        break;
    default:
        return;
    }
    ir_replace(inst, result);
}

void pass_lower(struct unit *unit)
{
    ARRAY_FOR_EACH(region, &unit->regions)
        FOR_EACH_INST(inst, region->fn)
            if (op_of(inst) != OP_NONE)
                lower(unit, inst, op_of(inst));
}
