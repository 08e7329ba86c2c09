#include "compiler/native/notice.h"

#include <math.h>

#include "compiler/native/host.h"
#include "program/notes.h"

LLVMValueRef notice_is_alarming(struct ir *ir, LLVMValueRef value)
{
    if (!ir_real_bits(LLVMTypeOf(value)))
        return value;
    return ir_compare_real(ir, LLVMRealUEQ, ir_intrinsic(ir, "llvm.fabs", &value, 1), INFINITY);
}

static void go_on_if(struct ir *ir, LLVMValueRef condition, LLVMBasicBlockRef after)
{
    LLVMBasicBlockRef next = ir_new_block(ir, "notice");
    ir_branch_usually(ir, LLVMBuildNot(ir->builder, condition, ""), after, next);
    ir_at_end(ir, next);
}

void notice_lower(struct unit *unit, LLVMValueRef notice, LLVMValueRef may_be_due,
                  LLVMBasicBlockRef after, struct notice_form form)
{
    struct ir *ir = &unit->ir;
    go_on_if(ir, may_be_due, after);
    LLVMValueRef flag = ir_offset(ir, ir_load(ir, ir->ptr, MEMORY_IN_FRAME(unit, is_muted)),
                                  ir_i64(ir, op_constant(notice, NOTICE_MUTE)));
    go_on_if(ir, ir_compare_int(ir, LLVMIntEQ, ir_load(ir, ir->i8, flag), 0), after);
    LLVMValueRef lanes = form.lanes_where(form.context, LLVMGetOperand(notice, NOTICE_IS_DUE));
    go_on_if(ir, ir_compare_int(ir, LLVMIntNE, lanes, 0), after);

    LLVMValueRef noted = ir_load(ir, ir->ptr, MEMORY_IN_FRAME(unit, noted));
    uint64_t offset = 0;
    for (unsigned i = NOTICE_VALUES; i < ir_operand_count(notice); i++) {
        LLVMValueRef value = LLVMGetOperand(notice, i);
        if (!LLVMIsUndef(value))
            ir_store(ir, form.value_of(form.context, value),
                     ir_offset(ir, noted, ir_i64(ir, offset)));
        offset += (uint64_t)NOTED_BYTES * form.width;
    }
    unit->noted_bytes = MAX(unit->noted_bytes, offset);
    struct abi_site site = unit->sites.items[op_constant(notice, NOTICE_SITE)];
    site.width = form.width;
    ARRAY_PUSH(&unit->sites, site);
    host_call(unit, (struct host_request){HOST_NOTICE, .site = ir_i32(ir, unit->sites.count - 1),
                                          .lanes = lanes,
                                          .operands = {LLVMGetOperand(notice, NOTICE_ROW)}});
    LLVMBuildBr(ir->builder, after);
}
