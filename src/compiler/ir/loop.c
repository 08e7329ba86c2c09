#include "compiler/ir/loop.h"

#include <stdlib.h>

#include "compiler/ir/ops.h"

enum { MAX_STRIDE_INSTRUCTIONS = 24, MAX_STRIDE = 1 << 24 };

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
    if (!LLVMIsAPHINode(value) || !cfg_is_header(cfg, header) || !ir_int_bits(LLVMTypeOf(value)))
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

value_list loop_list_writes(const struct unit *unit, const struct cfg *cfg, int header)
{
    value_list writes = {0};
    for (int i = header; i <= cfg->blocks[header].loop_end; i++)
        FOR_EACH_INST_IN(inst, cfg->blocks[i].ref)
            if (op_may_change(unit, inst, NULL))
                ARRAY_PUSH(&writes, inst);
    return writes;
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

LLVMValueRef loop_value_after(struct ir *ir, const struct cfg *cfg, int header, LLVMValueRef value,
                              LLVMValueRef passes)
{
    struct counter counter;
    if (!is_inside(cfg, header, value))
        return value;
    if (loop_find_counter(cfg, value, &counter)) {
        LLVMValueRef steps = ir_resize(ir, passes, LLVMTypeOf(value));
        return LLVMIsNull(steps) ? counter.start
                                 : ir_binary(ir, LLVMAdd, counter.start,
                                             ir_binary(ir, LLVMMul, steps, counter.step));
    }
    /* Built anew, without the flags that hold only where the loop computes the value. */
    LLVMOpcode opcode = ir_is_sum(value) ? LLVMAdd : LLVMGetInstructionOpcode(value);
    LLVMValueRef left = loop_value_after(ir, cfg, header, LLVMGetOperand(value, 0), passes);
    if (LLVMIsACastInst(value))
        return LLVMBuildCast(ir->builder, opcode, left, LLVMTypeOf(value), "");
    return ir_binary(ir, opcode, left,
                     loop_value_after(ir, cfg, header, LLVMGetOperand(value, 1), passes));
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
    *limit =
        (struct loop_limit){LLVMGetOperand(test, side), LLVMGetOperand(test, !side), predicate, 0};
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
    return llabs(limit->stride) > 1 || order_of(limit->predicate).is_inclusive;
}

LLVMValueRef loop_count_repeats(struct ir *ir, const struct cfg *cfg, int header,
                                const struct loop_limit *limit)
{
    LLVMTypeRef type = ir_int_bits(LLVMTypeOf(limit->value)) > 32 ? ir->i64 : ir->i32;
    LLVMValueRef zero = LLVMConstNull(type),
                 first = loop_value_after(ir, cfg, header, limit->value, zero);
    LLVMValueRef distance = limit->stride > 0 ? ir_binary(ir, LLVMSub, limit->bound, first)
                                              : ir_binary(ir, LLVMSub, first, limit->bound);
    distance = ir_resize(ir, distance, type);
    int64_t step = llabs(limit->stride);
    LLVMValueRef repeats =
        ir_binary_int(ir, LLVMAdd, distance, step - !order_of(limit->predicate).is_inclusive);
    repeats = step > 1 ? ir_binary_int(ir, LLVMUDiv, repeats, step) : repeats;
    return ir_select(ir, ir_compare(ir, limit->predicate, first, limit->bound), repeats, zero);
}
