#include "compiler/edit/clone.h"

LLVMValueRef clone_new_function(struct ir *ir, const char *name)
{
    return LLVMAddFunction(ir->module, name, LLVMFunctionType(ir->none, NULL, 0, false));
}

LLVMValueRef clone_of(const struct map *copies, LLVMValueRef value)
{
    LLVMValueRef copy = map_get(copies, value);
    return copy ? copy : value;
}

static void connect(LLVMValueRef inst, const struct map *copies)
{
    LLVMValueRef copy = map_get(copies, inst);
    for (unsigned i = 0; i < ir_operand_count(inst); i++) {
        LLVMValueRef operand = clone_of(copies, LLVMGetOperand(inst, i));
        if (!LLVMIsAPHINode(inst)) {
            LLVMSetOperand(copy, i, operand);
            continue;
        }
        LLVMBasicBlockRef from = map_get(copies, LLVMGetIncomingBlock(inst, i));
        if (from)
            ir_add_incoming(copy, operand, from);
    }
}

void clone_blocks(struct ir *ir, LLVMValueRef fn, const LLVMBasicBlockRef *blocks, size_t count,
                  struct map *copies)
{
    for (size_t i = 0; i < count; i++) {
        LLVMBasicBlockRef copy =
            LLVMAppendBasicBlockInContext(ir->context, fn, LLVMGetBasicBlockName(blocks[i]));
        map_put(copies, blocks[i], copy);
        ir_at_end_without_line(ir, copy);
        FOR_EACH_INST_IN(inst, blocks[i])
            map_put(copies, inst,
                    LLVMIsAPHINode(inst) ? LLVMBuildPhi(ir->builder, LLVMTypeOf(inst), "")
                                         : ir_insert(ir, LLVMInstructionClone(inst)));
    }
    for (size_t i = 0; i < count; i++)
        FOR_EACH_INST_IN(inst, blocks[i])
            connect(inst, copies);
}

void clone_function(struct ir *ir, LLVMValueRef fn, LLVMValueRef from, struct map *copies)
{
    OWNED block_list blocks = {0};
    FOR_EACH_BLOCK(block, from)
        ARRAY_PUSH(&blocks, block);
    clone_blocks(ir, fn, blocks.items, blocks.count, copies);
}
