#include "compiler/edit/instcombine.h"

#include "compiler/ir/ops.h"

#define COMBINE "instcombine<no-verify-fixpoint>"

enum { MAX_SEEN_BRANCHES = 500 };

static void combine_blindly(struct unit *unit, LLVMValueRef fn, const value_list *branches)
{
    ARRAY_FOR_EACH(branch, branches)
        op_wrap_condition(unit, OP_OPAQUE, *branch);
    ir_run(&unit->ir, fn, COMBINE);
    op_remove_opaque(fn, unit->ir.i1);
}

void instcombine_run(struct unit *unit, LLVMValueRef fn, const char *later_passes)
{
    OWNED value_list branches = {0};
    FOR_EACH_BLOCK(block, fn) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
        if (ir_is_conditional(branch))
            ARRAY_PUSH(&branches, branch);
    }
    bool is_large = branches.count > MAX_SEEN_BRANCHES;
    if (is_large)
        combine_blindly(unit, fn, &branches);
    OWNED char *passes = text_format("%s%s", is_large ? "" : COMBINE ",", later_passes);
    ir_run(&unit->ir, fn, passes);
}
