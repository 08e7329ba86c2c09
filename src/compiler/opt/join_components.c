/* Turns `c.x += a.x * b; c.y += a.y * b; ...` into arithmetic on whole vectors, so that the kernel
 * can keep them whole. This is superword-level parallelism in its simplest form: it starts where a
 * vector of reals is put together, and succeeds only if the same instructions lead back to vectors
 * and shared scalars. Needs: a simplified kernel. Keeps: the control-flow graph. */
#include "compiler/opt/passes.h"

enum {
    MAX_DEPTH = 256
}; /* of the instructions that are followed back, for the sake of the stack */

/* The values that are to become the components of one vector. */
struct bundle {
    LLVMValueRef members[MAX_COMPONENTS];
    unsigned count;
};

enum likeness { UNLIKE, SAME_VALUE, CONSTANTS, EXTRACTS, SAME_ARITHMETIC };

static const char *const intrinsics[] = {"llvm.fmuladd", "llvm.fma",    "llvm.sqrt",
                                         "llvm.fabs",    "llvm.minnum", "llvm.maxnum"};

static const char *intrinsic_of(LLVMValueRef inst)
{
    for (size_t i = 0; i < COUNT(intrinsics); i++)
        if (ir_is_intrinsic(inst, intrinsics[i]))
            return intrinsics[i];
    return NULL;
}

static enum likeness compare(LLVMValueRef first, LLVMValueRef other, LLVMBasicBlockRef block)
{
    if (LLVMIsAConstantFP(other))
        return CONSTANTS;
    if (!LLVMIsAInstruction(other) || ir_opcode(first) != ir_opcode(other))
        return UNLIKE;
    if (LLVMIsAExtractElementInst(other))
        return LLVMGetOperand(first, 0) == LLVMGetOperand(other, 0) &&
                       LLVMIsAConstantInt(LLVMGetOperand(other, 1))
                   ? EXTRACTS
                   : UNLIKE;
    bool is_arithmetic = LLVMIsABinaryOperator(other) || ir_opcode(other) == LLVMFNeg ||
                         (intrinsic_of(other) && intrinsic_of(other) == intrinsic_of(first));
    return is_arithmetic && ir_has_one_use(other) && LLVMGetInstructionParent(other) == block
               ? SAME_ARITHMETIC
               : UNLIKE;
}

static enum likeness likeness_of(const struct bundle *bundle, LLVMBasicBlockRef block)
{
    LLVMValueRef first = bundle->members[0];
    enum likeness likeness = compare(first, first, block);
    bool is_same = true;
    for (unsigned c = 1; c < bundle->count; c++) {
        is_same &= bundle->members[c] == first;
        if (likeness != UNLIKE && compare(first, bundle->members[c], block) != likeness)
            likeness = UNLIKE;
    }
    return is_same ? SAME_VALUE : likeness;
}

static struct bundle operands_of(const struct bundle *bundle, unsigned index)
{
    struct bundle operands = {.count = bundle->count};
    for (unsigned c = 0; c < bundle->count; c++)
        operands.members[c] = LLVMGetOperand(bundle->members[c], index);
    return operands;
}

static bool can_join(struct bundle bundle, LLVMBasicBlockRef block, unsigned depth)
{
    enum likeness likeness = depth ? likeness_of(&bundle, block) : UNLIKE;
    for (unsigned i = 0; likeness == SAME_ARITHMETIC && i < ir_operand_count(bundle.members[0]);
         i++)
        if (!can_join(operands_of(&bundle, i), block, depth - 1))
            return false;
    return likeness != UNLIKE;
}

static LLVMValueRef build_shuffle(struct ir *ir, LLVMValueRef vector, struct bundle indices)
{
    for (unsigned c = 0; c < indices.count; c++)
        indices.members[c] =
            ir_i32(ir, indices.members[c] ? LLVMConstIntGetZExtValue(indices.members[c]) %
                                                LLVMGetVectorSize(LLVMTypeOf(vector))
                                          : 0);
    return LLVMBuildShuffleVector(ir->builder, vector, LLVMGetPoison(LLVMTypeOf(vector)),
                                  LLVMConstVector(indices.members, indices.count), "");
}

static LLVMValueRef join(struct ir *ir, struct bundle bundle)
{
    LLVMValueRef first = bundle.members[0], operands[3] = {0};
    switch (likeness_of(&bundle, ir_here(ir))) {
    case SAME_VALUE:
        first = ir_with_component(
            ir, LLVMGetPoison(LLVMVectorType(LLVMTypeOf(first), bundle.count)), 0, first);
        return build_shuffle(ir, first, (struct bundle){.count = bundle.count});
    case CONSTANTS:
        return LLVMConstVector(bundle.members, bundle.count);
    case EXTRACTS:
        return build_shuffle(ir, LLVMGetOperand(first, 0), operands_of(&bundle, 1));
    default:
        break;
    }
    unsigned count = ir_operand_count(first);
    for (unsigned i = 0; i < count; i++)
        operands[i] = join(ir, operands_of(&bundle, i));
    if (intrinsic_of(first))
        return ir_intrinsic(ir, intrinsic_of(first), operands, count);
    return count == 1 ? LLVMBuildFNeg(ir->builder, operands[0], "")
                      : ir_binary(ir, ir_opcode(first), operands[0], operands[1]);
}

/* False unless `last` ends a run of insertions that sets every component of a vector of reals. */
static bool read_insertions(LLVMValueRef last, struct bundle *bundle)
{
    if (!LLVMIsAInsertElementInst(last))
        return false;
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMGetElementType(LLVMTypeOf(last)));
    *bundle = (struct bundle){.count = LLVMGetVectorSize(LLVMTypeOf(last))};
    if ((kind != LLVMFloatTypeKind && kind != LLVMDoubleTypeKind) || bundle->count > MAX_COMPONENTS)
        return false;
    for (unsigned done = 0; done < bundle->count; done++, last = LLVMGetOperand(last, 0)) {
        int64_t index;
        if (!LLVMIsAInsertElementInst(last) || (done && !ir_has_one_use(last)) ||
            !ir_is_constant_int(LLVMGetOperand(last, 2), &index) ||
            (uint64_t)index >= bundle->count || bundle->members[index])
            return false;
        bundle->members[index] = LLVMGetOperand(last, 1);
    }
    return true;
}

void pass_join_components(struct unit *unit)
{
    bool is_changed = false;
    FOR_EACH_INST(inst, unit->fn) {
        struct bundle bundle;
        LLVMBasicBlockRef block = LLVMGetInstructionParent(inst);
        if (!read_insertions(inst, &bundle) || likeness_of(&bundle, block) != SAME_ARITHMETIC ||
            !can_join(bundle, block, MAX_DEPTH))
            continue;
        ir_before(&unit->ir, inst);
        ir_replace(inst, join(&unit->ir, bundle));
        is_changed = true;
    }
    if (is_changed)
        ir_run(&unit->ir, unit->fn, "instsimplify,early-cse,dce");
}
