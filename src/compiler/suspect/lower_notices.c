/* Gives their code to the notices that are still in scalar form. Needs: a layout. */
#include "compiler/native/notice.h"
#include "compiler/suspect/passes.h"

struct scalar_notice {
    struct ir *ir;
    LLVMValueRef lanes;
};

static LLVMValueRef lanes_where(void *context, LLVMValueRef flag)
{
    struct scalar_notice *notice = context;
    return ir_select(notice->ir, flag, notice->lanes, ir_i64(notice->ir, 0));
}

static LLVMValueRef as_it_is(void *context, LLVMValueRef value)
{
    (void)context;
    return value;
}

static void lower(struct unit *unit, LLVMValueRef inst)
{
    struct scalar_notice notice = {&unit->ir, LLVMGetOperand(inst, NOTICE_LANES)};
    ir_before(&unit->ir, inst);
    LLVMBasicBlockRef after = ir_split_before(&unit->ir, inst);
    notice_lower(unit, inst, notice_is_alarming(&unit->ir, LLVMGetOperand(inst, NOTICE_MAY_BE_DUE)),
                 after, (struct notice_form){1, &notice, lanes_where, as_it_is});
    LLVMInstructionEraseFromParent(inst);
}

void pass_lower_notices(struct unit *unit, struct region *region)
{
    FOR_EACH_INST(inst, region->fn)
        if (op_of(inst) == OP_NOTICE)
            lower(unit, inst);
}
