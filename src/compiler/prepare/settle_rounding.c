/* Decides, once, every rounding that the program leaves open, and takes the freedom away. Left to
 * LLVM, each would depend on what is constant, unrolled or vectorised, and so on the variant; but a
 * kernel's variants take turns, and must give the same results.
 *
 * A product is fused with the sum that uses it where the CPU can do that. Under fast maths, a
 * divisor that is constant or shared becomes a reciprocal. Nothing is reassociated.
 * Needs: SSA form, and nothing yet of the variant's. Keeps: the control-flow graph. */
#include <string.h>

#include "compiler/edit/fast_math.h"
#include "compiler/ir/ops.h"
#include "compiler/prepare/passes.h"
#include "compiler/target/target.h"

static const char *const loose_attributes[] = {"approx-func-fp-math",     "less-precise-fpmad",
                                               "no-infs-fp-math",         "no-nans-fp-math",
                                               "no-signed-zeros-fp-math", "unsafe-fp-math"};

static bool allows(LLVMValueRef inst, LLVMOpcode opcode, LLVMFastMathFlags flag)
{
    return ir_opcode(inst) == opcode && (LLVMGetFastMathFlags(inst) & flag);
}

static bool can_fuse(const struct unit *unit, LLVMValueRef inst)
{
    return target_architecture()->fuses(unit) &&
           LLVMGetTypeKind(ir_component_type(LLVMTypeOf(inst), 0)) != LLVMHalfTypeKind;
}

static void lower_multiply_add(struct unit *unit, LLVMValueRef call)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef in[] = {LLVMGetOperand(call, 0), LLVMGetOperand(call, 1), LLVMGetOperand(call, 2)};
    LLVMTypeRef type = LLVMTypeOf(call);
    ir_before(ir, call);
    if (can_fuse(unit, call)) /* in place, so that it keeps its metadata */
        LLVMSetOperand(call, COUNT(in), ir_declare_intrinsic(ir, "llvm.fma", &type, 1));
    else
        ir_replace(call, ir_binary(ir, LLVMFAdd, ir_binary(ir, LLVMFMul, in[0], in[1]), in[2]));
}

/* Whether a value would be dead but for a notice. It must then have no say in any rounding. */
static bool is_only_noticed(LLVMValueRef value, unsigned depth)
{
    if (op_of(value) == OP_NOTICE || !depth)
        return op_of(value) == OP_NOTICE;
    FOR_EACH_USE(use, value)
        if (!is_only_noticed(LLVMGetUser(use), depth - 1))
            return false;
    return LLVMGetFirstUse(value);
}

static bool counts(const struct unit *unit, LLVMValueRef inst)
{
    enum { MAX_DEPTH = 24 }; /* from an operand, through the test of 16 components */
    return !unit_has(unit, VARIANT_UNDEFINED_ARITHMETIC) || !is_only_noticed(inst, MAX_DEPTH);
}

static bool has_one_use(const struct unit *unit, LLVMValueRef value)
{
    unsigned count = 0;
    for (LLVMUseRef use = LLVMGetFirstUse(value); use && count < 2; use = LLVMGetNextUse(use))
        count += counts(unit, LLVMGetUser(use));
    return count == 1;
}

static void fuse_product(struct unit *unit, LLVMValueRef sum)
{
    struct ir *ir = &unit->ir;
    for (unsigned side = 0; side < 2; side++) {
        LLVMValueRef product = LLVMGetOperand(sum, side);
        if (!allows(product, LLVMFMul, LLVMFastMathAllowContract) || !has_one_use(unit, product) ||
            LLVMGetInstructionParent(product) != LLVMGetInstructionParent(sum))
            continue;
        LLVMValueRef in[] = {LLVMGetOperand(product, 0), LLVMGetOperand(product, 1),
                             LLVMGetOperand(sum, !side)};
        ir_before(ir, sum);
        if (ir_opcode(sum) == LLVMFSub)
            in[side ? 0 : 2] = LLVMBuildFNeg(ir->builder, in[side ? 0 : 2], "");
        ir_replace(sum, ir_intrinsic(ir, "llvm.fma", in, COUNT(in)));
        if (!LLVMGetFirstUse(product))
            LLVMInstructionEraseFromParent(product);
        return;
    }
}

static bool is_loose_division(LLVMValueRef inst)
{
    return allows(inst, LLVMFDiv, LLVMFastMathAllowReciprocal);
}

static LLVMValueRef one_of(struct ir *ir, LLVMTypeRef type)
{
    LLVMTypeRef bytes =
        ir_is_vector(type) ? LLVMVectorType(ir->i8, LLVMGetVectorSize(type)) : ir->i8;
    return LLVMBuildUIToFP(ir->builder, ir_int(bytes, 1), type, "");
}

/* OpenCL allows this only so far from 1 that the reciprocal is a normal number. */
static bool is_moderate_constant(LLVMValueRef value)
{
    static const double limit = 0x1p62;
    LLVMBool is_rounded;
    double number = LLVMIsAConstantFP(value) ? LLVMConstRealGetDouble(value, &is_rounded) : 0;
    return number * number >= 1 / (limit * limit) && number * number <= limit * limit;
}

/* Later passes merge the copies of a reciprocal. */
static void use_reciprocals(struct unit *unit, LLVMValueRef fn)
{
    struct ir *ir = &unit->ir;
    OWNED struct map divisions = {0}; /* how many each divisor has */
    FOR_EACH_INST(inst, fn)
        if (is_loose_division(inst) && counts(unit, inst)) {
            LLVMValueRef divisor = LLVMGetOperand(inst, 1);
            map_put(&divisions, divisor, (void *)((uintptr_t)map_get(&divisions, divisor) + 1));
        }
    OWNED value_list chosen = {0};
    FOR_EACH_INST(inst, fn) {
        LLVMValueRef divisor = is_loose_division(inst) ? LLVMGetOperand(inst, 1) : NULL;
        if (divisor &&
            LLVMGetTypeKind(ir_component_type(LLVMTypeOf(inst), 0)) != LLVMHalfTypeKind &&
            (LLVMIsConstant(divisor) ? is_moderate_constant(divisor)
                                     : (uintptr_t)map_get(&divisions, divisor) > 1))
            ARRAY_PUSH(&chosen, inst);
    }
    ARRAY_FOR_EACH(division, &chosen) {
        ir_before(ir, *division);
        LLVMValueRef reciprocal = ir_binary(ir, LLVMFDiv, one_of(ir, LLVMTypeOf(*division)),
                                            LLVMGetOperand(*division, 1));
        LLVMValueRef product = ir_binary(ir, LLVMFMul, LLVMGetOperand(*division, 0), reciprocal);
        if (LLVMIsAInstruction(product))
            LLVMSetFastMathFlags(product, LLVMGetFastMathFlags(*division));
        ir_replace(*division, product);
    }
}

void settle_rounding_in(struct unit *unit, LLVMValueRef fn)
{
    use_reciprocals(unit, fn);
    FOR_EACH_INST(inst, fn)
        if (ir_is_intrinsic(inst, "llvm.fmuladd"))
            lower_multiply_add(unit, inst);
        else if ((allows(inst, LLVMFAdd, LLVMFastMathAllowContract) ||
                  allows(inst, LLVMFSub, LLVMFastMathAllowContract)) &&
                 can_fuse(unit, inst))
            fuse_product(unit, inst);
    FOR_EACH_INST(inst, fn)
        fast_math_drop(&unit->ir, inst, LLVMFastMathAll);
    for (size_t i = 0; i < COUNT(loose_attributes); i++)
        LLVMRemoveStringAttributeAtIndex(fn, (unsigned)LLVMAttributeFunctionIndex,
                                         loose_attributes[i],
                                         (unsigned)strlen(loose_attributes[i]));
}

void pass_settle_rounding(struct unit *unit)
{
    FOR_EACH_FUNCTION(fn, unit->ir.module)
        if (!LLVMIsDeclaration(fn))
            settle_rounding_in(unit, fn);
}
