#include "compiler/edit/instcombine.h"

#include "compiler/ir/ops.h"

#define COMBINE "instcombine<no-verify-fixpoint>"

enum { MAX_SEEN_BRANCHES = 500 };

static void combine_blindly(struct unit *unit, LLVMValueRef fn, const value_list *branches)
{
    struct ir *ir = &unit->ir;
    ARRAY_FOR_EACH(branch, branches) {
        LLVMValueRef condition = LLVMGetCondition(*branch);
        ir_before(ir, *branch);
        LLVMSetCondition(*branch, op_build(unit, OP_OPAQUE, ir->i1, &condition, 1));
    }
    ir_run(ir, fn, COMBINE);
    FOR_EACH_INST(inst, fn)
        if (LLVMTypeOf(inst) == ir->i1 && op_of(inst) == OP_OPAQUE)
            ir_replace(inst, LLVMGetOperand(inst, 0));
}

void instcombine_run(struct unit *unit, LLVMValueRef fn, const char *later_passes)
{
    value_list branches = {0};
    FOR_EACH_BLOCK(block, fn) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
        if (LLVMIsABranchInst(branch) && LLVMIsConditional(branch))
            ARRAY_PUSH(&branches, branch);
    }
    bool is_large = branches.count > MAX_SEEN_BRANCHES;
    if (is_large)
        combine_blindly(unit, fn, &branches);
    char *passes = text_format("%s%s", is_large ? "" : COMBINE ",", later_passes);
    ir_run(&unit->ir, fn, passes);
    free(passes);
    ARRAY_FREE(&branches);
}
