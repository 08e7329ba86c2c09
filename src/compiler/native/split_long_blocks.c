/* Cuts long blocks into stretches. LLVM selects and schedules the instructions of a block together,
 * in time that grows with the square of their number. Needs: cleaned-up functions. */
#include "compiler/native/passes.h"

/* Sizes are in instructions. A cut costs spills, and accesses to memory cost the most time. */
enum { MAX_WHOLE_SIZE = 8000, STRETCH_SIZE = 2000, ACCESS_SIZE = 16 };

static void split_block(struct ir *ir, LLVMValueRef fn, LLVMBasicBlockRef block)
{
    OWNED value_list starts = {0};
    unsigned size = 0;
    for (LLVMValueRef inst = LLVMGetLastInstruction(block);
         inst && !LLVMIsAPHINode(inst) && !LLVMIsAAllocaInst(inst);
         inst = LLVMGetPreviousInstruction(inst)) {
        size += LLVMIsALoadInst(inst) || LLVMIsAStoreInst(inst) ? ACCESS_SIZE : 1;
        if (size / STRETCH_SIZE > starts.count)
            ARRAY_PUSH(&starts, inst);
    }
    while (size > MAX_WHOLE_SIZE && starts.count) {
        LLVMBuildBr(ir->builder, ir_split_before(ir, starts.items[--starts.count]));
        /* LLVM joins no block whose address is taken to the one before. */
        LLVMBlockAddress(fn, block);
    }
}

void pass_split_long_blocks(struct unit *unit)
{
    FOR_EACH_FUNCTION(fn, unit->ir.module)
        FOR_EACH_BLOCK(block, fn)
            split_block(&unit->ir, fn, block);
}
