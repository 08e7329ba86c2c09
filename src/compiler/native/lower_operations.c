/* Gives the operations that are left in scalar form their code: a failed check asks the host, and
 * unless the host allows the access, a store is dropped, and a load gives zero for its bytes
 * outside the object. The work-item always goes on, since leaving early would strand the others at
 * a barrier. Needs: a layout. Leaves: only operations that read the frame or the position, or join
 * regions. */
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
    form.index = memory_absorb_bias(ir, &form, form.index);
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
    if (form.index == access->offset || form.scale > ABI_SPARE_SLACK_BYTES ||
        (form.scale & (form.scale - 1)) || (object && object->is_interleaved))
        return (struct place){base, {.scale = 1}};
    if (!(access->flags & ACCESS_UNCHECKED))
        form.index = memory_absorb_bias(&unit->ir, &form, form.index);
    return (struct place){ir_offset(&unit->ir, base, ir_int(unit->ir.i64, form.bias)), form};
}

static LLVMValueRef steps_to(struct unit *unit, const struct access *access, struct place place)
{
    struct ir *ir = &unit->ir;
    return place.form.index
               ? LLVMBuildIntCast2(ir->builder, place.form.index, ir->i64, place.form.is_signed, "")
               : memory_spread(unit, access_object(unit, access), access->offset);
}

/* Returns the address at which the host wants the access made, as an i64. */
static LLVMValueRef ask_for_address(struct unit *unit, const struct access *access)
{
    struct ir *ir = &unit->ir;
    struct indexed form = memory_index_of(ir, access->offset);
    LLVMValueRef site = ir_i32(ir, memory_add_site(unit, access, form)), spare = NULL;
    uint64_t bytes = ir_store_bytes(ir, access->type);
    if (bytes > ABI_MAX_ACCESS_BYTES)
        spare = LLVMBuildPtrToInt(
            ir->builder, ir_variable(ir, LLVMArrayType2(ir->i8, bytes + ABI_SPARE_SLACK_BYTES)),
            ir->i64, "");
    return host_call(unit,
                     (struct host_request){
                         HOST_JUDGE, site, access->handle, access->lanes, {form.index, spare}});
}

static LLVMValueRef address_at(struct ir *ir, struct place place, LLVMValueRef steps)
{
    return ir_offset(ir, place.base, ir_binary_int(ir, LLVMMul, steps, place.form.scale));
}

/* The host's answer is turned into steps from the base, so that both ways share one instruction,
 * into which the quick one can fold its arithmetic. That is not done where LLVM knows what the base
 * points to: it would take a load of spare memory for one of a constant, and might delay it. */
static LLVMValueRef checked_address(struct unit *unit, LLVMValueRef inst,
                                    const struct access *access, struct place place)
{
    struct ir *ir = &unit->ir;
    const struct object *object = unit_object(unit, access->handle);
    LLVMBasicBlockRef after = ir_split_before(ir, inst), before = ir_here(ir),
                      ask = ir_new_block(ir, "ask");
    bool joins_steps = !object || object->home != HOME_CONSTANT;
    /* An index that passes is not negative, and widens for nothing. */
    LLVMValueRef steps =
        place.form.index ? ir_resize(ir, place.form.index, ir->i64) : steps_to(unit, access, place);
    LLVMValueRef quick = joins_steps ? steps : address_at(ir, place, steps);
    LLVMValueRef is_within = test_bounds(unit, access);
    ir_branch_usually(ir, ir_both(ir, is_within, memory_is_aligned(unit, access, access->offset)),
                      after, ask);
    ir_at_end(ir, ask);
    LLVMValueRef granted = ask_for_address(unit, access);
    if (joins_steps)
        granted = ir_binary_int(ir, LLVMAShr,
                                ir_binary(ir, LLVMSub, granted,
                                          LLVMBuildPtrToInt(ir->builder, place.base, ir->i64, "")),
                                ir_trailing_zeros((uint64_t)place.form.scale));
    else
        granted = LLVMBuildIntToPtr(ir->builder, granted, ir->ptr, "");
    LLVMBuildBr(ir->builder, after);
    ir_before(ir, inst);
    LLVMValueRef either = ir_join(ir, quick, before, granted, ask);
    return joins_steps ? address_at(ir, place, either) : either;
}

static LLVMValueRef lower_access(struct unit *unit, LLVMValueRef inst)
{
    struct access access;
    access_read(inst, &access);
    struct place place = place_of(unit, &access, own_base(unit, &access));
    return build_access(unit, &access,
                        access.flags & ACCESS_UNCHECKED
                            ? address_at(&unit->ir, place, steps_to(unit, &access, place))
                            : checked_address(unit, inst, &access, place));
}

static LLVMValueRef lower_address(struct unit *unit, LLVMValueRef handle, LLVMValueRef lanes)
{
    LLVMValueRef base =
        own_base(unit, &(struct access){.handle = handle, .lanes = lanes, .space = SPACE_GENERIC});
    return LLVMBuildPtrToInt(unit->ir.builder, base, unit->ir.i64, "");
}

/* Tries the ranges in which the host has found objects before, and only then asks it. */
static LLVMValueRef lower_find(struct unit *unit, LLVMValueRef inst, LLVMValueRef address)
{
    struct ir *ir = &unit->ir;
    LLVMBasicBlockRef after = ir_split_before(ir, inst), before = ir_here(ir),
                      ask = ir_new_block(ir, "ask"), next = ir_new_block(ir, ""),
                      search = ir_new_block(ir, "search");
    ir_branch_usually(ir, ir_compare_int(ir, LLVMIntNE, address, 0), search, after);
    ir_at_end(ir, search);
    LLVMValueRef index = LLVMBuildPhi(ir->builder, ir->i64, "");
    struct found_range range = memory_found_range(unit, index);
    ir_branch_usually(
        ir, ir_compare(ir, LLVMIntULT, ir_binary(ir, LLVMSub, address, range.start), range.bytes),
        after, next);
    ir_at_end(ir, next);
    LLVMValueRef following = ir_binary_int(ir, LLVMAdd, index, 1);
    ir_add_incoming(index, ir_i64(ir, 0), before);
    ir_add_incoming(index, following, next);
    ir_branch_usually(ir, ir_compare_int(ir, LLVMIntNE, following, ABI_RANGE_COUNT), search, ask);
    ir_at_end(ir, ask);
    LLVMValueRef answer = host_call(unit, (struct host_request){HOST_FIND, .operands = {address}});
    LLVMBuildBr(ir->builder, after);
    ir_before(ir, inst);
    LLVMValueRef number = ir_join(ir, range.object, search, answer, ask);
    ir_add_incoming(number, ir_i64(ir, OBJECT_NONE), before);
    return LLVMBuildIntToPtr(ir->builder, number, ir->ptr, "");
}

static void lower_spin(struct unit *unit, LLVMValueRef inst, LLVMValueRef site, LLVMValueRef lanes)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef place = MEMORY_IN_FRAME(unit, spin_count);
    if (LLVMIsNull(site)) {
        ir_store(ir, ir_i64(ir, 0), place);
        return;
    }
    LLVMValueRef count = ir_binary_int(ir, LLVMAdd, ir_load(ir, ir->i64, place), 1);
    ir_store(ir, count, place);
    LLVMBasicBlockRef after = ir_split_before(ir, inst), tell = ir_new_block(ir, "tell");
    LLVMValueRef since_call = ir_binary_int(ir, LLVMURem, count, ABI_SPINS_PER_CALL);
    ir_branch_usually(ir, ir_compare_int(ir, LLVMIntNE, since_call, 0), after, tell);
    ir_at_end(ir, tell);
    host_call(unit, (struct host_request){HOST_SPIN, site, .lanes = lanes});
    LLVMBuildBr(ir->builder, after);
}

/* A program may commit a misuse at every access, so the host hears of each site only once. */
static void lower_misuse(struct unit *unit, LLVMValueRef inst, const LLVMValueRef *in)
{
    struct ir *ir = &unit->ir;
    size_t entry = op_constant(inst, MISUSE_SITE) % ABI_REPORTED_COUNT * sizeof(uint32_t);
    LLVMValueRef reported = memory_in_frame(unit, offsetof(struct abi_frame, reported) + entry);
    LLVMValueRef is_new =
        ir_compare(ir, LLVMIntNE, ir_load(ir, ir->i32, reported), in[MISUSE_SITE]);
    LLVMValueRef is_quiet =
        LLVMBuildNot(ir->builder, ir_both(ir, in[MISUSE_CONDITION], is_new), "");
    LLVMBasicBlockRef after = ir_split_before(ir, inst), tell = ir_new_block(ir, "misuse");
    ir_branch_usually(ir, is_quiet, after, tell);
    ir_at_end(ir, tell);
    host_call(unit, (struct host_request){
                        HOST_MISUSE, in[MISUSE_SITE], NULL, in[MISUSE_LANES], {in[MISUSE_VALUE]}});
    LLVMBuildBr(ir->builder, after);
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
        result = lower_find(unit, inst, in[0]);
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
    case OP_MISUSE:
        lower_misuse(unit, inst, in);
        break;
    case OP_PRINT:
        result = ir_resize(
            ir,
            host_call(unit,
                      (struct host_request){HOST_PRINT, in[0], NULL, in[1], {in[2], in[3], in[4]}}),
            ir->i32);
        break;
    case OP_SPIN:
        lower_spin(unit, inst, in[0], in[1]);
        break;
    case OP_TRANSFER:
        transfer_call(unit, (unsigned)op_constant(inst, 0), in[1], in[2]);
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

void pass_lower_operations(struct unit *unit, struct region *region)
{
    FOR_EACH_INST(inst, region->fn)
        if (op_of(inst) != OP_NONE)
            lower(unit, inst, op_of(inst));
}
