#include "compiler/analysis/origins.h"

#include "base/alloc.h"
#include "compiler/ir/address.h"
#include "compiler/ir/ops.h"

/* More zeros than any offset has mark a pointer that the iteration has not reached. */
enum { UNREACHED = 65, MAX_INTEGER_DEPTH = 6 };

/* Counts the pointers that went into `integer`; anything but adding to one or masking it counts
 * two. */
static unsigned count_pointers(LLVMValueRef integer, unsigned depth, LLVMValueRef *pointer)
{
    LLVMOpcode opcode = ir_opcode(integer);
    if (opcode == LLVMPtrToInt) {
        *pointer = LLVMGetOperand(integer, 0);
        return ir_int_bits(LLVMTypeOf(integer)) == 64 ? 1 : 2;
    }
    if (!depth || (opcode != LLVMAdd && opcode != LLVMSub && opcode != LLVMAnd && opcode != LLVMOr))
        return 0;
    unsigned right = count_pointers(LLVMGetOperand(integer, 1), depth - 1, pointer);
    return count_pointers(LLVMGetOperand(integer, 0), depth - 1, pointer) +
           (opcode == LLVMSub ? 2 * right : right);
}

LLVMValueRef origin_of_integer(LLVMValueRef integer)
{
    LLVMValueRef pointer = NULL;
    return count_pointers(integer, MAX_INTEGER_DEPTH, &pointer) == 1 ? pointer : NULL;
}

static struct origin merge(struct origin one, struct origin other)
{
    if (one.zeros == UNREACHED || other.zeros == UNREACHED)
        return one.zeros == UNREACHED ? other : one;
    return (struct origin){one.root == other.root ? one.root : NULL, MIN(one.zeros, other.zeros),
                           one.is_looked_up || other.is_looked_up};
}

static struct origin with_zeros(struct origin origin, unsigned zeros)
{
    return origin.zeros == UNREACHED
               ? origin
               : (struct origin){origin.root, MIN(origin.zeros, zeros), origin.is_looked_up};
}

static unsigned gep_zeros(const struct ir *ir, LLVMValueRef gep)
{
    OWNED struct gep_sum sum = gep_decompose(ir, gep);
    unsigned zeros = ir_trailing_zeros(sum.constant);
    ARRAY_FOR_EACH(term, &sum.terms)
        zeros = MIN(zeros, ir_trailing_zeros(term->stride_bytes) + known_zeros(term->index));
    return zeros;
}

static struct origin derive(const struct origins *origins, LLVMValueRef pointer)
{
    struct origin merged = {.zeros = UNREACHED};
    LLVMValueRef source;
    switch (ir_opcode(pointer)) {
    case LLVMGetElementPtr:
        return with_zeros(origins_get(origins, LLVMGetOperand(pointer, 0)),
                          gep_zeros(&origins->unit->ir, pointer));
    case LLVMAddrSpaceCast:
    case LLVMBitCast:
    case LLVMFreeze:
        return origins_get(origins, LLVMGetOperand(pointer, 0));
    case LLVMSelect:
        return merge(origins_get(origins, LLVMGetOperand(pointer, 1)),
                     origins_get(origins, LLVMGetOperand(pointer, 2)));
    case LLVMPHI:
        for (unsigned i = 0; i < LLVMCountIncoming(pointer); i++)
            merged = merge(merged, origins_get(origins, LLVMGetIncomingValue(pointer, i)));
        return merged;
    case LLVMIntToPtr:
        source = origin_of_integer(LLVMGetOperand(pointer, 0));
        return source ? with_zeros(origins_get(origins, source), 0)
                      : (struct origin){pointer, 0, true};
    default:
        if (unit_object(origins->unit, pointer) || op_of(pointer) == OP_NUMBERED)
            return (struct origin){pointer, 64, false};
        return (struct origin){pointer, 0, !LLVMIsAConstant(pointer)};
    }
}

struct origin origins_get(const struct origins *origins, LLVMValueRef pointer)
{
    if (!LLVMIsAInstruction(pointer))
        return derive(origins, pointer);
    const struct origin *known = map_get(&origins->by_inst, pointer);
    return known ? *known : (struct origin){.zeros = UNREACHED};
}

static bool update(struct origins *origins, LLVMValueRef inst)
{
    struct origin old = origins_get(origins, inst), now = merge(old, derive(origins, inst));
    if (old.root == now.root && old.zeros == now.zeros && old.is_looked_up == now.is_looked_up)
        return false;
    free(map_get(&origins->by_inst, inst));
    map_put(&origins->by_inst, inst, alloc_copy(&now, sizeof now));
    return true;
}

void origins_find(struct origins *origins, const struct unit *unit, const value_list *instructions)
{
    *origins = (struct origins){.unit = unit};
    for (bool is_changed = true; is_changed;) {
        is_changed = false;
        ARRAY_FOR_EACH(inst, instructions)
            is_changed |= ir_is_pointer(*inst) && update(origins, *inst);
    }
}
