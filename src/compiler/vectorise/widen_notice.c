/* A notice, as one test and one call of the host for a whole vector. */
#include "compiler/native/notice.h"
#include "compiler/vectorise/widen.h"

static LLVMValueRef mask_where(struct widener *w, LLVMValueRef flag)
{
    return ir_both(w->ir, w->mask, wide_part(w, flag, 0));
}

static LLVMValueRef lanes_where(void *widener, LLVMValueRef flag)
{
    return mask_bits(widener, mask_where(widener, flag));
}

static LLVMValueRef value_of(void *widener, LLVMValueRef value)
{
    return wide_part(widener, value, 0);
}

/* Whether a real may not be finite in some lane. Its registers are added up first, and inactive
 * lanes count too, which is quicker than a test and a mask for each. */
static LLVMValueRef may_not_be_finite(struct widener *w, LLVMValueRef real)
{
    struct ir *ir = w->ir;
    LLVMValueRef sum = LLVMBuildFreeze(ir->builder, wide_part(w, real, 0), "");
    unsigned count = w->width, lanes = 32 * w->unit->target->lanes / ir_real_bits(LLVMTypeOf(real));
    for (; count > lanes; count /= 2)
        sum = ir_binary(ir, LLVMFAdd, wide_slice(w, sum, 0, count / 2),
                        wide_slice(w, sum, count / 2, count / 2));
    LLVMValueRef bits = LLVMBuildBitCast(ir->builder, notice_is_alarming(ir, sum),
                                         LLVMIntTypeInContext(ir->context, count), "");
    return ir_compare_int(ir, LLVMIntNE, bits, 0);
}

static LLVMValueRef build_may_be_due(struct widener *w, LLVMValueRef sign)
{
    if (shape_is_uniform(&w->shapes, sign))
        return notice_is_alarming(w->ir, wide_first(w, sign));
    return ir_real_bits(LLVMTypeOf(sign)) ? may_not_be_finite(w, sign)
                                          : mask_any(w, mask_where(w, sign));
}

void widen_notice(struct widener *w, LLVMValueRef inst)
{
    LLVMValueRef may_be_due = build_may_be_due(w, LLVMGetOperand(inst, NOTICE_MAY_BE_DUE));
    LLVMBasicBlockRef after = ir_new_block(w->ir, "");
    notice_lower(w->unit, inst, may_be_due, after,
                 (struct notice_form){w->width, w, lanes_where, value_of});
    ir_at_end(w->ir, after);
}
