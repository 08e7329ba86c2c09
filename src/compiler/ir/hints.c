/* What the IR tells LLVM of branches and loops, as metadata. */
#include <string.h>

#include <llvm-c/DebugInfo.h>

#include "compiler/ir/ir.h"

void ir_mark_usually_true(struct ir *ir, LLVMValueRef choice)
{
    static const char label[] = "branch_weights";
    LLVMMetadataRef weights[] = {LLVMMDStringInContext2(ir->context, label, sizeof label - 1),
                                 LLVMValueAsMetadata(ir_i32(ir, 1 << 14)),
                                 LLVMValueAsMetadata(ir_i32(ir, 1))};
    if (LLVMIsAInstruction(choice))
        ir_set_metadata(ir, choice, "prof",
                        LLVMMDNodeInContext2(ir->context, weights, COUNT(weights)));
}

LLVMBasicBlockRef ir_rare_successor(const struct ir *ir, LLVMValueRef terminator)
{
    enum { RARITY = 100, MOST_OPERANDS = 4 }; /* the label, perhaps an origin, and two weights */
    LLVMValueRef node = LLVMGetMetadata(terminator, ir_metadata_kind(ir, "prof")),
                 operands[MOST_OPERANDS];
    unsigned count = node && ir_is_conditional(terminator) ? LLVMGetMDNodeNumOperands(node) : 0;
    if (count < MOST_OPERANDS - 1 || count > MOST_OPERANDS)
        return NULL;
    LLVMGetMDNodeOperands(node, operands);
    uint64_t yes = LLVMConstIntGetZExtValue(operands[count - 2]),
             no = LLVMConstIntGetZExtValue(operands[count - 1]);
    return RARITY * MIN(yes, no) < MAX(yes, no) ? LLVMGetSuccessor(terminator, no < yes) : NULL;
}

void ir_branch_usually(struct ir *ir, LLVMValueRef condition, LLVMBasicBlockRef usual,
                       LLVMBasicBlockRef rare)
{
    ir_mark_usually_true(ir, LLVMBuildCondBr(ir->builder, condition, usual, rare));
}

void ir_hint_loop(struct ir *ir, LLVMValueRef latch_branch, const char *hint, unsigned number)
{
    LLVMMetadataRef entry[] = {LLVMMDStringInContext2(ir->context, hint, strlen(hint)),
                               LLVMValueAsMetadata(ir_i32(ir, number))};
    LLVMMetadataRef self = LLVMTemporaryMDNode(ir->context, NULL, 0);
    LLVMMetadataRef operands[] = {self, LLVMMDNodeInContext2(ir->context, entry, number ? 2 : 1)};
    LLVMMetadataRef loop = LLVMMDNodeInContext2(ir->context, operands, COUNT(operands));
    LLVMMetadataReplaceAllUsesWith(self, loop);
    ir_set_metadata(ir, latch_branch, "llvm.loop", loop);
}

bool ir_has_loop_hint(const struct ir *ir, LLVMValueRef latch_branch, const char *hint)
{
    LLVMValueRef operands[2],
        loop = LLVMGetMetadata(latch_branch, ir_metadata_kind(ir, "llvm.loop"));
    if (!loop || LLVMGetMDNodeNumOperands(loop) != COUNT(operands))
        return false;
    LLVMGetMDNodeOperands(loop, operands);
    LLVMMetadataRef name = LLVMMDStringInContext2(ir->context, hint, strlen(hint));
    return LLVMValueAsMetadata(operands[1]) == LLVMMDNodeInContext2(ir->context, &name, 1);
}
