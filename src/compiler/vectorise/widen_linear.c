/* Instructions that need no vector: the value in lane 0 and, for a likely shape, the test of the
 * guess. Lane 0 may be inactive. Its value is then the one that the active lanes' stride implies.
 */
#include "compiler/vectorise/widen.h"

/* A copy of `inst` with its operands' values in lane 0, but for operand `index`, which is `value`.
 */
static LLVMValueRef apply(struct widener *w, LLVMValueRef inst, unsigned index, LLVMValueRef value)
{
    struct ir *ir = w->ir;
    LLVMValueRef copy = LLVMInstructionClone(inst);
    bool is_exact = true;
    for (unsigned i = 0; i < ir_operand_count(inst); i++) {
        LLVMValueRef operand = LLVMGetOperand(inst, i);
        is_exact &= shape_is_uniform(&w->shapes, operand);
        LLVMSetOperand(copy, i, value && i == index ? value : wide_first(w, operand));
    }
    ir_insert(ir, copy);
    if (is_exact)
        return copy;
    ir_drop_poison_flags(copy);
    if (LLVMIsAICmpInst(copy))
        LLVMSetICmpSameSign(copy, false);
    LLVMOpcode opcode = shape_opcode(inst);
    if (op_of(inst) != OP_NONE || opcode == LLVMGetInstructionOpcode(inst))
        return copy;
    LLVMValueRef left = LLVMGetOperand(copy, 0);
    LLVMValueRef meant = opcode == LLVMAdd ? ir_binary(ir, LLVMAdd, left, LLVMGetOperand(copy, 1))
                                           : LLVMBuildSExt(ir->builder, left, LLVMTypeOf(inst), "");
    LLVMInstructionEraseFromParent(copy);
    return meant;
}

static LLVMValueRef test_mask_form(struct ir *ir, enum guess guess, LLVMValueRef mask)
{
    if (guess == GUESS_HIGH_MASK)
        mask = LLVMBuildNot(ir->builder, mask, "");
    return ir_compare_int(ir, LLVMIntEQ,
                          ir_binary(ir, LLVMAnd, mask, ir_binary_int(ir, LLVMAdd, mask, 1)), 0);
}

/* Between steps these instructions are linear, and a step only ever goes one way. So if both ends
 * of the vector are on the line, every lane is. */
static LLVMValueRef test_ends(struct widener *w, LLVMValueRef inst, struct shape shape,
                              LLVMValueRef result)
{
    struct ir *ir = w->ir;
    LLVMValueRef lead = LLVMGetOperand(inst, shape.operand), first = wide_first(w, lead);
    int64_t span = shape_of(&w->shapes, lead).stride * (w->width - 1);
    LLVMValueRef last = ir_binary_int(ir, LLVMAdd, first, span);
    LLVMValueRef expected = ir_binary_int(ir, LLVMAdd, result, shape.stride * (w->width - 1));
    LLVMValueRef holds = ir_compare(ir, LLVMIntEQ, apply(w, inst, shape.operand, last), expected);
    if (shape.guess == GUESS_LOW_MASK || shape.guess == GUESS_HIGH_MASK)
        return ir_both(
            ir, holds,
            test_mask_form(ir, shape.guess, wide_first(w, LLVMGetOperand(inst, !shape.operand))));
    if (shape.guess == GUESS_ENDS)
        return holds;
    LLVMIntPredicate below = shape.guess == GUESS_SIGNED_ENDS ? LLVMIntSLT : LLVMIntULT;
    return ir_both(ir, holds,
                   span > 0 ? ir_compare(ir, below, first, last)
                            : ir_compare(ir, below, last, first));
}

/* The mask of the lanes that take another operand than this one. */
static LLVMValueRef find_others(struct widener *w, LLVMValueRef choice, unsigned operand)
{
    if (!LLVMIsASelectInst(choice))
        return mask_of(w, ir_compare(w->ir,
                                     ir_is_intrinsic(choice, "llvm.smin") ? LLVMIntSGT : LLVMIntSLT,
                                     wide_part(w, LLVMGetOperand(choice, operand), 0),
                                     wide_part(w, LLVMGetOperand(choice, !operand), 0)));
    LLVMValueRef condition = wide_part(w, LLVMGetOperand(choice, 0), 0);
    return operand == 1 ? LLVMBuildNot(w->ir->builder, condition, "") : condition;
}

static void choose(struct widener *w, LLVMValueRef choice, unsigned operand, struct wide *wide)
{
    LLVMValueRef chosen = LLVMGetOperand(choice, operand), others = find_others(w, choice, operand);
    wide->first = wide_first(w, chosen);
    wide->holds =
        ir_both(w->ir, wide_holds(w, chosen),
                LLVMBuildNot(w->ir->builder, mask_any(w, ir_both(w->ir, w->mask, others)), ""));
}

static LLVMValueRef build_uniform_op(struct widener *w, LLVMValueRef inst)
{
    struct ir *ir = w->ir;
    enum op op = op_of(inst);
    if (op == OP_BALLOT)
        return ir_resize(
            ir, mask_bits(w, ir_both(ir, w->mask, wide_part(w, LLVMGetOperand(inst, 0), 0))),
            ir->i32);
    if (op == OP_FEW) {
        LLVMValueRef bits = mask_bits(w, w->mask);
        return ir_compare_int(ir, LLVMIntULE, ir_intrinsic(ir, "llvm.ctpop", &bits, 1),
                              (int64_t)op_constant(inst, 0));
    }
    if (op == OP_SHUFFLE) {
        LLVMValueRef lane =
            ir_binary_int(ir, LLVMAnd, wide_first(w, LLVMGetOperand(inst, 1)), w->width - 1);
        return LLVMBuildExtractElement(ir->builder, wide_part(w, LLVMGetOperand(inst, 0), 0), lane,
                                       "");
    }
    int lanes = op_lanes_operand(op);
    return apply(w, inst, (unsigned)lanes,
                 lanes >= 0 && !op_is_pure(op) ? mask_bits(w, w->mask) : NULL);
}

void widen_linear(struct widener *w, LLVMValueRef inst)
{
    struct shape shape = shape_of(&w->shapes, inst);
    struct wide *wide = wide_define(w, inst);
    if (shape.guess == GUESS_CHOICE) {
        choose(w, inst, shape.operand, wide);
        return;
    }
    wide->first = build_uniform_op(w, inst);
    if (shape.kind != SHAPE_LIKELY)
        return;
    for (unsigned i = 0; i < ir_operand_count(inst); i++)
        wide->holds = ir_both(w->ir, wide->holds, wide_holds(w, LLVMGetOperand(inst, i)));
    if (shape.guess != GUESS_NONE)
        wide->holds = ir_both(w->ir, wide->holds, test_ends(w, inst, shape, wide->first));
}
