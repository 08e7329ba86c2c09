/* Computes the two halves of a 64-bit product of 32-bit numbers apart, in 32-bit lanes.
 * Counter-based generators and modular arithmetic use both, and LLVM takes them from one wide
 * product. In a vector each use then costs shuffles across two registers. Needs: the vector path.
 * Keeps: the control-flow graph. */
#include "compiler/vectorise/passes.h"

enum { MAX_DEPTH = 3 }; /* of bitwise operations between a product and its truncation */

static bool is_high_half(LLVMValueRef value)
{
    int64_t shift;
    return ir_opcode(value) == LLVMLShr && ir_is_constant_int(LLVMGetOperand(value, 1), &shift) &&
           shift == 32;
}

static bool is_bitwise(LLVMValueRef value)
{
    LLVMOpcode opcode = ir_opcode(value);
    return opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor;
}

static bool is_widened(const struct ir *ir, LLVMValueRef value)
{
    int64_t number;
    return ir_is_constant_int(value, &number)
               ? (uint64_t)number <= UINT32_MAX
               : ir_opcode(value) == LLVMZExt && LLVMTypeOf(LLVMGetOperand(value, 0)) == ir->i32;
}

/* Whether it is such a product, of which the high half is taken and nothing needs the whole. */
static bool is_product_in_halves(const struct ir *ir, LLVMValueRef value)
{
    if (ir_opcode(value) != LLVMMul || !is_widened(ir, LLVMGetOperand(value, 0)) ||
        !is_widened(ir, LLVMGetOperand(value, 1)))
        return false;
    bool has_high = false;
    FOR_EACH_USE(use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        has_high |= is_high_half(user);
        if (!is_high_half(user) && !is_bitwise(user) && !LLVMIsATruncInst(user))
            return false;
    }
    return has_high;
}

static bool is_made_of_halves(const struct ir *ir, LLVMValueRef value, unsigned depth)
{
    if (is_bitwise(value))
        return depth && ir_has_one_use(value) &&
               is_made_of_halves(ir, LLVMGetOperand(value, 0), depth - 1) &&
               is_made_of_halves(ir, LLVMGetOperand(value, 1), depth - 1);
    return is_product_in_halves(ir, is_high_half(value) ? LLVMGetOperand(value, 0) : value);
}

static LLVMValueRef low_bits(struct ir *ir, LLVMValueRef value)
{
    if (ir_opcode(value) == LLVMZExt)
        return LLVMGetOperand(value, 0);
    if (!is_bitwise(value) && ir_opcode(value) != LLVMMul)
        return ir_resize(ir, value, ir->i32);
    LLVMValueRef left = low_bits(ir, LLVMGetOperand(value, 0));
    return ir_binary(ir, ir_opcode(value), left, low_bits(ir, LLVMGetOperand(value, 1)));
}

void pass_narrow_products(struct unit *unit, struct region *region)
{
    struct ir *ir = &unit->ir;
    bool has_changed = false;
    FOR_EACH_INST(inst, region->fn) {
        if (!LLVMIsATruncInst(inst) || LLVMTypeOf(inst) != ir->i32)
            continue;
        LLVMValueRef wide = LLVMGetOperand(inst, 0);
        if (LLVMTypeOf(wide) != ir->i64 || is_high_half(wide) ||
            !is_made_of_halves(ir, wide, MAX_DEPTH))
            continue;
        ir_before(ir, inst);
        ir_replace(inst, low_bits(ir, wide));
        has_changed = true;
    }
    if (has_changed)
        ir_run(ir, region->fn, "dce");
}
