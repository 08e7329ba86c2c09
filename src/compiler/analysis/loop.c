#include "compiler/analysis/loop.h"

#include <stdlib.h>

enum { MAX_STRIDE_INSTRUCTIONS = 24, MAX_STRIDE = 1 << 24 };
/* Hoisting copies the loop, and in a longer one the checks are a small part of the work. */
enum { MAX_HOISTED_INSTRUCTIONS = 256 };

static unsigned latch_entry(const struct cfg *cfg, LLVMValueRef phi)
{
    unsigned entry = 0;
    while (cfg_number(cfg, LLVMGetIncomingBlock(phi, entry)) < cfg_block_of(cfg, phi))
        entry++;
    return entry;
}

LLVMValueRef loop_next_value(const struct cfg *cfg, LLVMValueRef header_phi)
{
    return LLVMGetIncomingValue(header_phi, latch_entry(cfg, header_phi));
}

bool loop_find_counter(const struct cfg *cfg, LLVMValueRef value, struct counter *counter)
{
    int header = cfg_block_of(cfg, value);
    if (!LLVMIsAPHINode(value) || !cfg_is_header(cfg, header) || !ir_int_bits(LLVMTypeOf(value)) ||
        LLVMCountIncoming(value) != 2)
        return false;
    unsigned entry = !latch_entry(cfg, value);
    LLVMValueRef next = loop_next_value(cfg, value);
    if (LLVMGetInstructionOpcode(next) != LLVMAdd)
        return false;
    unsigned side = LLVMGetOperand(next, 1) == value;
    *counter = (struct counter){.phi = value,
                                .start = LLVMGetIncomingValue(value, entry),
                                .next = next,
                                .step = LLVMGetOperand(next, !side),
                                .entry = entry,
                                .header = header};
    return LLVMGetOperand(next, side) == value;
}

bool loop_is_innermost(const struct cfg *cfg, int block)
{
    if (!cfg_is_header(cfg, block))
        return false;
    for (int i = block; i <= cfg->blocks[block].loop_end; i++)
        if (cfg->blocks[i].loop != block)
            return false;
    return true;
}

static bool is_inside(const struct cfg *cfg, int header, LLVMValueRef value)
{
    return cfg_is_in_loop(cfg, header, cfg_block_of(cfg, value));
}

static bool find_stride(const struct cfg *cfg, int header, LLVMValueRef value, int64_t *stride,
                        int *budget)
{
    *stride = 0;
    if (!is_inside(cfg, header, value))
        return true;
    unsigned bits = ir_int_bits(LLVMTypeOf(value));
    if (--*budget < 0 || bits < 8 || bits > 64)
        return false;
    struct counter counter;
    if (loop_find_counter(cfg, value, &counter))
        return counter.header == header && ir_is_constant_int(counter.step, stride) &&
               *stride > -MAX_STRIDE && *stride < MAX_STRIDE;
    LLVMOpcode opcode = ir_is_sum(value) ? LLVMAdd : LLVMGetInstructionOpcode(value);
    if (opcode == LLVMSExt || opcode == LLVMZExt || opcode == LLVMTrunc)
        return find_stride(cfg, header, LLVMGetOperand(value, 0), stride, budget);
    int64_t left, right;
    if (!LLVMIsABinaryOperator(value) ||
        !find_stride(cfg, header, LLVMGetOperand(value, 0), &left, budget))
        return false;
    LLVMValueRef operand = LLVMGetOperand(value, 1);
    bool is_by_number =
        ir_is_constant_int(operand, &right) && right > -MAX_STRIDE && right < MAX_STRIDE;
    if ((opcode == LLVMAdd || opcode == LLVMSub) &&
        find_stride(cfg, header, operand, &right, budget))
        *stride = opcode == LLVMAdd ? left + right : left - right;
    else if (is_by_number && (opcode == LLVMMul || (opcode == LLVMShl && (uint64_t)right < 24)))
        *stride = left * (opcode == LLVMMul ? right : 1 << right);
    else if (is_by_number && opcode == LLVMXor && right == -1)
        *stride = -left;
    else
        return false;
    return llabs(*stride) < MAX_STRIDE;
}

bool loop_find_stride(const struct cfg *cfg, int header, LLVMValueRef value, int64_t *stride)
{
    int budget = MAX_STRIDE_INSTRUCTIONS;
    return find_stride(cfg, header, value, stride, &budget);
}

static const struct order {
    LLVMIntPredicate opposite, mirrored;
    int direction; /* in which a value must move to end the loop; 0 for either */
    bool is_inclusive;
} orders[] = {
    /* for LLVMIntEQ, NE, UGT, UGE, ULT, ULE, SGT, SGE, SLT and SLE */
    {LLVMIntNE, LLVMIntEQ, 0, false},    {LLVMIntEQ, LLVMIntNE, 0, false},
    {LLVMIntULE, LLVMIntULT, -1, false}, {LLVMIntULT, LLVMIntULE, -1, true},
    {LLVMIntUGE, LLVMIntUGT, 1, false},  {LLVMIntUGT, LLVMIntUGE, 1, true},
    {LLVMIntSLE, LLVMIntSLT, -1, false}, {LLVMIntSLT, LLVMIntSLE, -1, true},
    {LLVMIntSGE, LLVMIntSGT, 1, false},  {LLVMIntSGT, LLVMIntSGE, 1, true},
};

static struct order order_of(LLVMIntPredicate predicate)
{
    return orders[predicate - LLVMIntEQ];
}

bool loop_read_limit(const struct cfg *cfg, int header, struct loop_limit *limit)
{
    const struct cfg_block *latch = &cfg->blocks[cfg->blocks[header].loop_end];
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(latch->ref);
    if (!LLVMIsABranchInst(branch) || latch->succs.count != 2 ||
        (latch->succs.items[0] == header) == (latch->succs.items[1] == header))
        return false;
    LLVMValueRef test = LLVMGetCondition(branch);
    if (!LLVMIsAICmpInst(test))
        return false;
    unsigned side = !is_inside(cfg, header, LLVMGetOperand(test, 0));
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
    predicate = side ? order_of(predicate).mirrored : predicate;
    predicate = latch->succs.items[0] == header ? predicate : order_of(predicate).opposite;
    *limit = (struct loop_limit){LLVMGetOperand(test, side), LLVMGetOperand(test, !side), predicate,
                                 0, order_of(predicate).is_inclusive};
    return predicate != LLVMIntEQ && !is_inside(cfg, header, limit->bound);
}

bool loop_find_limit(const struct cfg *cfg, int header, struct loop_limit *limit)
{
    return loop_read_limit(cfg, header, limit) &&
           loop_find_stride(cfg, header, limit->value, &limit->stride) && limit->stride &&
           limit->stride * order_of(limit->predicate).direction >= 0;
}

bool loop_may_skip_limit(const struct loop_limit *limit)
{
    return llabs(limit->stride) > 1 || limit->is_inclusive;
}

uint64_t loop_estimate_iterations(const struct cfg *cfg, int header)
{
    struct loop_limit limit;
    struct counter counter;
    int64_t first, last, step;
    if (!loop_read_limit(cfg, header, &limit) || !ir_is_constant_int(limit.bound, &last))
        return 0;
    bool is_next = LLVMGetInstructionOpcode(limit.value) == LLVMAdd;
    if (!loop_find_counter(cfg, is_next ? LLVMGetOperand(limit.value, 0) : limit.value, &counter) ||
        counter.header != header || (is_next && counter.next != limit.value) ||
        !ir_is_constant_int(counter.start, &first) || !ir_is_constant_int(counter.step, &step) ||
        !step)
        return 0;
    double count = ((double)last - (double)first) / (double)step + !is_next;
    return count >= 1 && count <= INT32_MAX ? (uint64_t)count : 0;
}

bool loop_find_walk(const struct cfg *cfg, int header, const struct access *access,
                    int64_t *stride_bytes)
{
    return (access->op == OP_LOAD || access->op == OP_STORE) &&
           cfg_block_of(cfg, access->handle) < header &&
           loop_find_stride(cfg, header, access->offset, stride_bytes) &&
           *stride_bytes % access->alignment == 0;
}

bool loop_can_hoist_checks(const struct cfg *cfg, int header)
{
    struct loop_limit limit;
    if (!loop_is_innermost(cfg, header) || !loop_find_limit(cfg, header, &limit))
        return false;
    unsigned size = 0;
    bool has_walk = false;
    FOR_EACH_INST_IN_LOOP(inst, cfg, header) {
        struct access access;
        int64_t stride_bytes;
        has_walk |=
            access_read(inst, &access) && loop_find_walk(cfg, header, &access, &stride_bytes);
        if (++size > MAX_HOISTED_INSTRUCTIONS)
            return false;
    }
    return has_walk;
}
