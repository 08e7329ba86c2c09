#include "compiler/analysis/range.h"

#include "compiler/ir/ops.h"

enum { MAX_VISITS = 32 }; /* of instructions for one answer, so that the time stays linear */

struct search {
    const struct unit *unit;
    int visits;
};

static struct range whole(unsigned bits)
{
    int64_t high = (int64_t)(UINT64_MAX >> (64 - bits) >> 1);
    return (struct range){-high - 1, high};
}

/* The last vector of a row goes on past its end. */
static struct range of_query(const struct unit *unit, LLVMValueRef query)
{
    uint64_t what = op_constant(query, 0);
    if (what == QUERY_LOCAL_ID)
        return (struct range){0, (int64_t)unit_max_extent(unit, (unsigned)op_constant(query, 1)) +
                                     ABI_MAX_LANES};
    return what == QUERY_GLOBAL_ID && unit_has(unit, VARIANT_NARROW_IDS)
               ? (struct range){0, VARIANT_NARROW_LIMIT + ABI_MAX_LANES}
               : whole(64);
}

static struct range add(struct range one, struct range other)
{
    struct range sum;
    return __builtin_add_overflow(one.low, other.low, &sum.low) ||
                   __builtin_add_overflow(one.high, other.high, &sum.high)
               ? whole(64)
               : sum;
}

static struct range multiply(struct range range, int64_t factor)
{
    int64_t one, other;
    return __builtin_mul_overflow(range.low, factor, &one) ||
                   __builtin_mul_overflow(range.high, factor, &other)
               ? whole(64)
               : (struct range){MIN(one, other), MAX(one, other)};
}

/* The same bits of a narrow integer, read as unsigned. */
static struct range as_unsigned(struct range range, unsigned bits)
{
    return range.low >= 0 || bits == 64 ? range
                                        : (struct range){0, (int64_t)(UINT64_MAX >> (64 - bits))};
}

/* For a result that is at most either operand, as unsigned numbers. */
static struct range below_both(struct range one, struct range other)
{
    return one.low < 0 && other.low < 0
               ? whole(64)
               : (struct range){0, MIN(one.low < 0 ? INT64_MAX : one.high,
                                       other.low < 0 ? INT64_MAX : other.high)};
}

static struct range with_constant(LLVMOpcode opcode, struct range range, int64_t number,
                                  unsigned bits)
{
    if (opcode == LLVMMul)
        return multiply(range, number);
    if (opcode == LLVMURem && number > 0)
        return (struct range){0, number - 1};
    if (opcode == LLVMSRem && number > 0)
        return (struct range){range.low < 0 ? 1 - number : 0, number - 1};
    if (opcode == LLVMUDiv && number > 0 && range.low >= 0)
        return (struct range){range.low / number, range.high / number};
    if (number <= 0 || number >= MIN(bits, 63))
        return whole(64);
    if (opcode == LLVMShl)
        return multiply(range, INT64_C(1) << number);
    if (opcode == LLVMLShr && range.low < 0)
        return (struct range){0, (int64_t)(UINT64_MAX >> (64 - bits) >> number)};
    return opcode == LLVMLShr || opcode == LLVMAShr
               ? (struct range){range.low >> number, range.high >> number}
               : whole(64);
}

static struct range of_pair(LLVMValueRef inst, struct range one, struct range other)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(inst);
    if (opcode == LLVMAdd || opcode == LLVMSub)
        return add(one, opcode == LLVMAdd ? other : multiply(other, -1));
    if (opcode == LLVMAnd || ir_is_intrinsic(inst, "llvm.umin"))
        return below_both(one, other);
    if ((opcode == LLVMOr || opcode == LLVMXor) && one.low >= 0 && other.low >= 0)
        return (struct range){0, add(one, other).high};
    if (ir_is_intrinsic(inst, "llvm.smin"))
        return (struct range){MIN(one.low, other.low), MIN(one.high, other.high)};
    if (ir_is_intrinsic(inst, "llvm.smax"))
        return (struct range){MAX(one.low, other.low), MAX(one.high, other.high)};
    if (opcode == LLVMSelect)
        return (struct range){MIN(one.low, other.low), MAX(one.high, other.high)};
    return range_spread(other)
               ? whole(64)
               : with_constant(opcode, one, other.low, ir_int_bits(LLVMTypeOf(inst)));
}

static struct range find(struct search *search, LLVMValueRef value);

/* Takes no account of the size of the result. */
static struct range derive(struct search *search, LLVMValueRef inst)
{
    if (op_of(inst) == OP_QUERY)
        return of_query(search->unit, inst);
    if (LLVMIsASExtInst(inst) || LLVMIsATruncInst(inst))
        return find(search, LLVMGetOperand(inst, 0));
    if (LLVMIsAZExtInst(inst))
        return as_unsigned(find(search, LLVMGetOperand(inst, 0)),
                           ir_int_bits(LLVMTypeOf(LLVMGetOperand(inst, 0))));
    unsigned first = LLVMIsASelectInst(inst) != NULL;
    if (!first && !LLVMIsABinaryOperator(inst) &&
        !(LLVMIsAIntrinsicInst(inst) && ir_operand_count(inst) == 2))
        return whole(64);
    struct range other = find(search, LLVMGetOperand(inst, first + 1));
    return of_pair(inst, find(search, LLVMGetOperand(inst, first)), other);
}

static struct range find(struct search *search, LLVMValueRef value)
{
    unsigned bits = ir_int_bits(LLVMTypeOf(value));
    int64_t number;
    if (!bits || bits > 64)
        return whole(64);
    if (ir_is_constant_int(value, &number))
        return (struct range){number, number};
    struct range all = whole(bits);
    if (!LLVMIsAInstruction(value) || ++search->visits > MAX_VISITS)
        return all;
    struct range range = derive(search, value);
    return range.low < all.low || range.high > all.high ? all : range;
}

struct range range_of(const struct unit *unit, LLVMValueRef value)
{
    return find(&(struct search){.unit = unit}, value);
}
