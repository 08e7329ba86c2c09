/* Replaces every pointer by an object's handle and an offset, and every access by an operation that
 * takes both. The handle follows the pointer through arithmetic, casts, selects and phis, so an
 * access is judged against the object that the pointer came from, wherever it lands. A pointer that
 * is made from an integer, or loaded as an address, is looked up by that. Needs: bound objects, no
 * copies. Leaves: a kernel without parameters, pointers or memory instructions. */
#include <string.h>

#include "base/alloc.h"
#include "compiler/analysis/origins.h"
#include "compiler/checks/passes.h"
#include "compiler/ir/address.h"
#include "compiler/ir/ops.h"

struct pointer {
    LLVMValueRef handle, offset;
};

/* A cast to an integer. It is replaced last, because a cast back to a pointer finds its object
 * through it.
 */
struct cast {
    LLVMValueRef inst, address;
};

struct checker {
    struct unit *unit;
    struct ir *ir;
    struct origins origins;
    struct map pointers; /* by instruction */
    value_list phis, dead;
    ARRAY(struct cast) casts;
    bool exposes_any; /* the address of a pointer whose object depends on the path is taken */
};

static LLVMValueRef rebuild_constant(struct checker *pass, LLVMValueRef value);
static struct pointer split(struct checker *pass, LLVMValueRef pointer);

static LLVMValueRef address_of(struct checker *pass, struct pointer pointer)
{
    LLVMValueRef args[] = {pointer.handle, ir_i64(pass->ir, 1)};
    return ir_binary(pass->ir, LLVMAdd, op_build(pass->unit, OP_ADDRESS, pass->ir->i64, args, 2),
                     pointer.offset);
}

static struct pointer at_address(struct checker *pass, LLVMValueRef handle, LLVMValueRef address)
{
    struct ir *ir = pass->ir;
    if (!handle && LLVMIsAConstantInt(address))
        return (struct pointer){pass->unit->objects.items[OBJECT_NONE].handle, address};
    handle = handle ? handle : op_build(pass->unit, OP_FIND, ir->ptr, &address, 1);
    return (struct pointer){
        handle,
        ir_binary(ir, LLVMSub, address, address_of(pass, (struct pointer){handle, ir_i64(ir, 0)}))};
}

static struct pointer split_gep(struct checker *pass, LLVMValueRef gep)
{
    struct ir *ir = pass->ir;
    struct pointer pointer = split(pass, LLVMGetOperand(gep, 0));
    OWNED struct gep_sum sum = gep_decompose(ir, gep);
    ARRAY_FOR_EACH(term, &sum.terms) {
        LLVMValueRef index =
            LLVMBuildIntCast2(ir->builder, rebuild_constant(pass, term->index), ir->i64, true, "");
        pointer.offset = ir_binary(ir, LLVMAdd, pointer.offset,
                                   ir_binary_int(ir, LLVMMul, index, (int64_t)term->stride_bytes));
    }
    pointer.offset = ir_binary(ir, LLVMAdd, pointer.offset, ir_i64(ir, sum.constant));
    return pointer;
}

static struct pointer split_select(struct checker *pass, LLVMValueRef select)
{
    LLVMValueRef condition = LLVMGetOperand(select, 0);
    struct pointer yes = split(pass, LLVMGetOperand(select, 1)),
                   no = split(pass, LLVMGetOperand(select, 2));
    return (struct pointer){yes.handle == no.handle
                                ? yes.handle
                                : ir_select(pass->ir, condition, yes.handle, no.handle),
                            ir_select(pass->ir, condition, yes.offset, no.offset)};
}

static struct pointer split_phi(struct checker *pass, LLVMValueRef phi)
{
    LLVMValueRef root = origins_get(&pass->origins, phi).root;
    ARRAY_PUSH(&pass->phis, phi);
    return (struct pointer){root ? split(pass, root).handle
                                 : LLVMBuildPhi(pass->ir->builder, pass->ir->ptr, ""),
                            LLVMBuildPhi(pass->ir->builder, pass->ir->i64, "")};
}

static struct pointer split_integer(struct checker *pass, LLVMValueRef integer)
{
    LLVMValueRef source = origin_of_integer(integer);
    LLVMValueRef address = ir_resize(pass->ir, rebuild_constant(pass, integer), pass->ir->i64);
    return at_address(pass, source ? split(pass, source).handle : NULL, address);
}

/* An instruction's parts are built once, before it; a constant's are built wherever they are used.
 */
static struct pointer split(struct checker *pass, LLVMValueRef pointer)
{
    const struct pointer *known = map_get(&pass->pointers, pointer);
    if (known)
        return *known;
    const struct object *object = unit_object(pass->unit, pointer);
    switch (ir_opcode(pointer)) {
    case LLVMGetElementPtr:
        return split_gep(pass, pointer);
    case LLVMAddrSpaceCast:
    case LLVMBitCast:
    case LLVMFreeze:
        return split(pass, LLVMGetOperand(pointer, 0));
    case LLVMSelect:
        return split_select(pass, pointer);
    case LLVMPHI:
        return split_phi(pass, pointer);
    case LLVMIntToPtr:
        return split_integer(pass, LLVMGetOperand(pointer, 0));
    default:
        return (struct pointer){(object ? object : &pass->unit->objects.items[OBJECT_NONE])->handle,
                                ir_i64(pass->ir, 0)};
    }
}

static void remember(struct checker *pass, LLVMValueRef inst, struct pointer pointer)
{
    map_put(&pass->pointers, inst, alloc_copy(&pointer, sizeof pointer));
}

/* A pointer as the integer that memory holds; any other value as it is. */
static LLVMValueRef as_data(struct checker *pass, LLVMValueRef value)
{
    if (!ir_is_pointer(value))
        return rebuild_constant(pass, value);
    struct pointer pointer = split(pass, value);
    struct object *object = unit_object(pass->unit, pointer.handle);
    if (object)
        object->is_exposed = true;
    else if (op_of(pointer.handle) != OP_FIND)
        pass->exposes_any = true;
    return address_of(pass, pointer);
}

/* The same, with its own type. */
static LLVMValueRef as_operand(struct checker *pass, LLVMValueRef value)
{
    LLVMValueRef data = as_data(pass, value);
    return ir_is_pointer(value) ? LLVMBuildIntToPtr(pass->ir->builder, data, LLVMTypeOf(value), "")
                                : data;
}

static LLVMValueRef rebuild_aggregate(struct checker *pass, LLVMValueRef constant)
{
    LLVMValueRef whole = LLVMConstNull(LLVMTypeOf(constant));
    for (unsigned i = 0; i < ir_operand_count(constant); i++) {
        LLVMValueRef member = as_operand(pass, LLVMGetOperand(constant, i));
        whole = ir_is_vector(LLVMTypeOf(constant))
                    ? ir_with_component(pass->ir, whole, i, member)
                    : LLVMBuildInsertValue(pass->ir->builder, whole, member, i, "");
    }
    return whole;
}

/* A constant such as `ptrtoint @table` must give the object's address at run time too. Any other
 * value stays as it is. */
static LLVMValueRef rebuild_constant(struct checker *pass, LLVMValueRef value)
{
    struct ir *ir = pass->ir;
    if (!constant_names_variable(value))
        return value;
    if (!LLVMIsAConstantExpr(value))
        return rebuild_aggregate(pass, value);
    LLVMValueRef in[3] = {0};
    for (unsigned i = 0; i < MIN(ir_operand_count(value), COUNT(in)); i++)
        in[i] = as_data(pass, LLVMGetOperand(value, i));
    switch (ir_opcode(value)) {
    case LLVMPtrToInt:
    case LLVMTrunc:
        return ir_resize(ir, in[0], LLVMTypeOf(value));
    case LLVMBitCast:
        return LLVMBuildBitCast(ir->builder, in[0], LLVMTypeOf(value), "");
    case LLVMExtractElement:
        return LLVMBuildExtractElement(ir->builder, in[0], in[1], "");
    case LLVMInsertElement:
        return LLVMBuildInsertElement(ir->builder, in[0], in[1], in[2], "");
    case LLVMAdd:
    case LLVMSub:
    case LLVMXor:
        return ir_binary(ir, ir_opcode(value), in[0], in[1]);
    default:
        return value;
    }
}

static unsigned ordering_flags(LLVMValueRef inst)
{
    static const unsigned flags[] = {
        [LLVMAtomicOrderingAcquire] = ACCESS_ACQUIRES,
        [LLVMAtomicOrderingRelease] = ACCESS_RELEASES,
        [LLVMAtomicOrderingAcquireRelease] = ACCESS_ACQUIRES | ACCESS_RELEASES,
        [LLVMAtomicOrderingSequentiallyConsistent] = ACCESS_ACQUIRES | ACCESS_RELEASES,
    };
    LLVMAtomicOrdering order = LLVMIsAAtomicCmpXchgInst(inst) ? LLVMGetCmpXchgSuccessOrdering(inst)
                                                              : LLVMGetOrdering(inst);
    unsigned impossible = LLVMIsALoadInst(inst)    ? ACCESS_RELEASES
                          : LLVMIsAStoreInst(inst) ? ACCESS_ACQUIRES
                                                   : 0;
    return order == LLVMAtomicOrderingNotAtomic ? 0 : ACCESS_ATOMIC | (flags[order] & ~impossible);
}

static struct access describe(struct checker *pass, LLVMValueRef inst, LLVMValueRef through,
                              enum site_kind kind)
{
    struct pointer pointer = split(pass, through);
    const struct object *object = unit_object(pass->unit, pointer.handle);
    struct access access = {.handle = pointer.handle,
                            .offset = pointer.offset,
                            .site = unit_add_site(pass->unit, inst, kind),
                            .alignment = MIN(LLVMGetAlignment(inst), ABI_OBJECT_ALIGNMENT),
                            .space = ir_space(through)};
    if (!unit_has(pass->unit, VARIANT_CHECKS) || (object && object->is_trusted))
        access.flags |= ACCESS_UNCHECKED;
    struct origin origin = origins_get(&pass->origins, through);
    pass->unit->sites.items[access.site].is_looked_up = origin.is_looked_up;
    if (origin.zeros >= ir_trailing_zeros(access.alignment))
        access.flags |= ACCESS_ALIGNED;
    if (LLVMGetVolatile(inst))
        access.flags |= ACCESS_VOLATILE;
    access.flags |= ordering_flags(inst);
    return access;
}

/* Makes `data` stand for `inst`, which is to be erased. */
static void supersede(struct checker *pass, LLVMValueRef inst, LLVMValueRef data)
{
    if (ir_is_pointer(inst))
        remember(pass, inst, at_address(pass, NULL, data));
    else if (LLVMGetFirstUse(inst))
        LLVMReplaceAllUsesWith(inst, data);
    ARRAY_PUSH(&pass->dead, inst);
}

static void rewrite_load(struct checker *pass, LLVMValueRef load)
{
    struct access access = describe(pass, load, LLVMGetOperand(load, 0), SITE_LOAD);
    if (LLVMGetOrdering(load) != LLVMAtomicOrderingNotAtomic)
        access.flags |= ACCESS_VOLATILE;
    access.op = access.flags & ACCESS_VOLATILE ? OP_VOLATILE_LOAD : OP_LOAD;
    access.type = ir_is_pointer(load) ? pass->ir->i64 : LLVMTypeOf(load);
    supersede(pass, load, access_build(pass->unit, &access));
}

static void rewrite_write(struct checker *pass, LLVMValueRef inst)
{
    struct ir *ir = pass->ir;
    bool is_store = LLVMIsAStoreInst(inst),
         is_plain = is_store && LLVMGetOrdering(inst) == LLVMAtomicOrderingNotAtomic;
    struct access access =
        describe(pass, inst, LLVMGetOperand(inst, is_store), is_plain ? SITE_STORE : SITE_ATOMIC);
    access.op = is_plain ? OP_STORE : OP_ATOMIC;
    access.value = as_data(pass, LLVMGetOperand(inst, is_store ? 0 : ir_operand_count(inst) - 1));
    access.type = LLVMTypeOf(access.value);
    if (LLVMIsAAtomicCmpXchgInst(inst)) {
        access.atomic = ATOMIC_COMPARE_EXCHANGE;
        access.expected = as_data(pass, LLVMGetOperand(inst, 1));
    } else if (!is_plain) {
        access.atomic = is_store ? LLVMAtomicRMWBinOpXchg : LLVMGetAtomicRMWBinOp(inst);
    }
    LLVMValueRef result = access_build(pass->unit, &access);
    if (access.expected) {
        LLVMTypeRef type = LLVMTypeOf(inst);
        LLVMValueRef old = LLVMBuildCast(
            ir->builder, LLVMGetCastOpcode(result, false, ir_component_type(type, 0), false),
            result, ir_component_type(type, 0), "");
        LLVMValueRef pair = ir_with_component(ir, LLVMConstNull(type), 0, old);
        result = ir_with_component(ir, pair, 1, ir_compare(ir, LLVMIntEQ, result, access.expected));
    }
    supersede(pass, inst, result);
}

/* Offsets are signed, so that a pointer which has stepped below its object compares as lower. */
static void rewrite_comparison(struct checker *pass, LLVMValueRef inst)
{
    struct pointer left = split(pass, LLVMGetOperand(inst, 0)),
                   right = split(pass, LLVMGetOperand(inst, 1));
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(inst);
    if (left.handle != right.handle) {
        supersede(pass, inst,
                  ir_compare(pass->ir, predicate, address_of(pass, left), address_of(pass, right)));
        return;
    }
    supersede(pass, inst,
              ir_compare(pass->ir, ir_signed_predicate(predicate), left.offset, right.offset));
}

static LLVMValueRef build_primitive(struct checker *pass, LLVMValueRef call, const char *name)
{
    struct unit *unit = pass->unit;
    struct ir *ir = pass->ir;
    LLVMValueRef in[5] = {0}, one_lane = ir_i64(ir, 1);
    for (unsigned i = 0; i < MIN(ir_operand_count(call), COUNT(in)); i++)
        in[i] = LLVMGetOperand(call, i);
    /* The type knows even where the table does not: in another thread's private memory. */
    if (!strcmp(name, "address_space") && LLVMIsAAddrSpaceCastInst(in[0]))
        return ir_i32(ir, ir_space(LLVMGetOperand(in[0], 0)));
    if (!strcmp(name, "address_space"))
        return op_build(unit, OP_SPACE, ir->i32, (LLVMValueRef[]){split(pass, in[0]).handle}, 1);
    if (!strcmp(name, "image_info"))
        return op_build(unit, OP_IMAGE_INFO, ir->i64,
                        (LLVMValueRef[]){split(pass, in[0]).handle, in[1]}, 2);
    if (!strcmp(name, "image_fault")) {
        LLVMValueRef site =
            ir_i32(ir, unit_add_site(unit, call, LLVMIsNull(in[4]) ? SITE_LOAD : SITE_STORE));
        return op_build(
            unit, OP_IMAGE_FAULT, ir->none,
            (LLVMValueRef[]){split(pass, in[0]).handle, site, one_lane, in[1], in[2], in[3]}, 6);
    }
    if (!strcmp(name, "printf")) {
        LLVMValueRef site = ir_i32(ir, unit_add_site(unit, call, SITE_PRINT));
        return op_build(
            unit, OP_PRINT, ir->i32,
            (LLVMValueRef[]){site, one_lane, as_data(pass, in[0]), as_data(pass, in[1]), in[2]}, 5);
    }
    return NULL;
}

static bool is_pointer_arithmetic(LLVMValueRef inst)
{
    return ir_is_pointer(inst) &&
           (LLVMIsAGetElementPtrInst(inst) || LLVMIsACastInst(inst) || LLVMIsAFreezeInst(inst) ||
            LLVMIsASelectInst(inst) || LLVMIsAPHINode(inst));
}

/* Any other instruction, such as one that puts a struct together, sees pointers as addresses. */
static void rewrite_other(struct checker *pass, LLVMValueRef inst)
{
    struct ir *ir = pass->ir;
    for (unsigned i = 0; i < ir_operand_count(inst); i++) {
        LLVMValueRef operand = LLVMGetOperand(inst, i);
        if (!ir_is_pointer(operand) && !constant_names_variable(operand))
            continue;
        if (LLVMIsAPHINode(inst))
            ir_before(ir, LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(inst, i)));
        LLVMSetOperand(inst, i, as_operand(pass, operand));
    }
    if (ir_is_pointer(inst)) {
        ir_before(ir, ir_point_after(inst));
        remember(pass, inst,
                 at_address(pass, NULL, LLVMBuildPtrToInt(ir->builder, inst, ir->i64, "")));
    }
}

static void rewrite(struct checker *pass, LLVMValueRef inst)
{
    ir_before(pass->ir, inst);
    LLVMValueRef op;
    if (unit_object(pass->unit, inst) || is_pointer_arithmetic(inst)) {
        remember(pass, inst, split(pass, inst));
        ARRAY_PUSH(&pass->dead, inst);
    } else if (LLVMIsALoadInst(inst)) {
        rewrite_load(pass, inst);
    } else if (LLVMIsAStoreInst(inst) || LLVMIsAAtomicRMWInst(inst) ||
               LLVMIsAAtomicCmpXchgInst(inst)) {
        rewrite_write(pass, inst);
    } else if (LLVMIsAICmpInst(inst) && ir_is_pointer(LLVMGetOperand(inst, 0))) {
        rewrite_comparison(pass, inst);
    } else if (LLVMIsAPtrToIntInst(inst)) {
        ARRAY_PUSH(&pass->casts,
                   (struct cast){inst, ir_resize(pass->ir, as_data(pass, LLVMGetOperand(inst, 0)),
                                                 LLVMTypeOf(inst))});
    } else if (op_of(inst) == OP_ENCODE || op_of(inst) == OP_MARK) {
        struct pointer pointer = split(pass, LLVMGetOperand(inst, 0));
        LLVMSetOperand(inst, 0, pointer.handle);
        LLVMSetOperand(inst, 1, pointer.offset);
    } else if (op_of(inst) == OP_NUMBERED) {
        remember(pass, inst, (struct pointer){inst, ir_i64(pass->ir, 0)});
    } else if ((op = build_primitive(pass, inst, primitive_name(inst)))) {
        supersede(pass, inst, op);
    } else {
        rewrite_other(pass, inst);
    }
}

static void complete_phi(struct checker *pass, LLVMValueRef phi)
{
    struct pointer whole = split(pass, phi);
    bool has_own_handle = !origins_get(&pass->origins, phi).root;
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        ir_before(pass->ir, LLVMGetBasicBlockTerminator(from));
        struct pointer incoming = split(pass, LLVMGetIncomingValue(phi, i));
        ir_add_incoming(whole.offset, incoming.offset, from);
        if (has_own_handle)
            ir_add_incoming(whole.handle, incoming.handle, from);
    }
}

/* Erases the source's pointers. Their addresses could be reused, so the unit must forget them. */
static void erase_dead(struct checker *pass)
{
    ARRAY_FOR_EACH(cast, &pass->casts)
        ir_replace(cast->inst, cast->address);
    ARRAY_FOR_EACH(inst, &pass->dead) {
        map_remove(&pass->unit->object_numbers, *inst);
        ir_replace(*inst, LLVMGetFirstUse(*inst) ? LLVMGetPoison(LLVMTypeOf(*inst)) : NULL);
    }
    struct unit *unit = pass->unit;
    LLVMValueRef old = unit->fn;
    FOR_EACH_PARAM(param, old)
        map_remove(&unit->object_numbers, param);
    unit_replace_kernel(unit, LLVMFunctionType(pass->ir->none, NULL, 0, false));
    ir_move_blocks(old, unit->fn);
}

void pass_insert_checks(struct unit *unit)
{
    struct checker pass = {.unit = unit, .ir = &unit->ir};
    OWNED value_list original = cfg_list_instructions(unit->fn);
    origins_find(&pass.origins, unit, &original);
    ARRAY_FOR_EACH(inst, &original)
        rewrite(&pass, *inst);
    ARRAY_FOR_EACH(phi, &pass.phis)
        complete_phi(&pass, *phi);
    erase_dead(&pass);
    ARRAY_FOR_EACH(object, &unit->objects)
        object->is_exposed |= pass.exposes_any;

    map_free_with_values(&pass.pointers);
    ARRAY_FREE(&pass.phis);
    ARRAY_FREE(&pass.dead);
    ARRAY_FREE(&pass.casts);
    map_free_with_values(&pass.origins.by_inst);
}
