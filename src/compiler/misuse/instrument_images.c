/* Reports each call of an image function that does not suit its image or its sampler. Formats and
 * samplers are among the variant's facts, so a call that is right gets no code.
 * Needs: checks. Keeps: the control-flow graph. Leaves: no marks of images or samplers. */
#include "compiler/misuse/build.h"
#include "compiler/misuse/passes.h"
#include "compiler/portable/vendor.h"

enum { SAMPLER_VALUES = 64 };

/* The argument that a vendor's token stands for, or VARIANT_MAX_ARGS. The use is noted, so that
 * the guard can tell which launches need code with their facts. */
static unsigned note_token(struct unit *unit, LLVMValueRef mark)
{
    int64_t token;
    if (!ir_is_constant_int(LLVMGetOperand(mark, MARK_OFFSET), &token) ||
        (uint64_t)token - VENDOR_TOKEN >= VARIANT_MAX_ARGS)
        return VARIANT_MAX_ARGS;
    unsigned arg = (unsigned)((uint64_t)token - VENDOR_TOKEN);
    unit->pixel_uses[arg] |= UINT32_C(1) << op_constant(mark, MARK_OPERAND);
    return arg;
}

static void check_image(struct unit *unit, LLVMValueRef mark, unsigned use)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef number = unit->is_portable
                              ? ir_i64(ir, note_token(unit, mark) + OBJECT_FIRST_ARG)
                              : handle_build_number(unit, LLVMGetOperand(mark, MARK_HANDLE));
    for (unsigned i = 0; i < MIN(unit->info->arg_count, VARIANT_MAX_ARGS); i++) {
        if (unit->info->args[i].arg_class != ARG_IMAGE)
            continue;
        uint32_t format = unit->variant.arg_facts[i];
        LLVMValueRef is_it = ir_compare_int(ir, LLVMIntEQ, number, i + OBJECT_FIRST_ARG);
        if (unit_looks_for(unit, KIND_IMAGE_MISUSE) && !misuse_suits_format(use, format))
            misuse_build(unit, mark,
                         (struct abi_misuse){MISUSE_FORMAT, i + OBJECT_FIRST_ARG, .detail = use},
                         is_it, ir_i64(ir, format));
        misuse_build_for_argument(unit, mark, i, is_it,
                                  use & PIXEL_WRITTEN ? SITE_STORE : SITE_LOAD);
    }
}

static void check_sampler(struct unit *unit, LLVMValueRef mark, unsigned use)
{
    struct ir *ir = &unit->ir;
    unsigned arg = unit->is_portable ? note_token(unit, mark) : VARIANT_MAX_ARGS;
    LLVMValueRef bits = arg < VARIANT_MAX_ARGS ? ir_i64(ir, unit->variant.arg_facts[arg])
                                               : LLVMGetOperand(mark, MARK_OFFSET);
    uint64_t unsuited = 0;
    for (uint32_t sampler = 0; sampler < SAMPLER_VALUES; sampler++)
        unsuited |= (uint64_t)!misuse_suits_sampler(use, sampler) << sampler;
    LLVMValueRef is_known = ir_compare_int(ir, LLVMIntULT, bits, SAMPLER_VALUES);
    LLVMValueRef bit = ir_binary(ir, LLVMLShr, ir_i64(ir, unsuited),
                                 ir_binary_int(ir, LLVMAnd, bits, SAMPLER_VALUES - 1));
    misuse_build(unit, mark, (struct abi_misuse){MISUSE_SAMPLER, .detail = use},
                 ir_both(ir, is_known, ir_resize(ir, bit, ir->i1)), bits);
}

void pass_instrument_images(struct unit *unit)
{
    FOR_EACH_INST(inst, unit->fn) {
        enum mark sort = mark_of(inst);
        if (sort != MARK_IMAGE && sort != MARK_SAMPLER)
            continue;
        ir_before(&unit->ir, inst);
        (sort == MARK_IMAGE ? check_image
                            : check_sampler)(unit, inst, (unsigned)op_constant(inst, MARK_OPERAND));
        LLVMInstructionEraseFromParent(inst);
    }
}
