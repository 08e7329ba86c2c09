/* Puts a notice before each of the program's operations whose result can be undefined. A notice has
 * an effect, so no later pass makes one that the source would not have reached.
 * Needs: Clang's IR with its `nsw`, and the library linked. Keeps: the control-flow graph. */
#include <math.h>
#include <string.h>

#include "compiler/edit/unspecified.h"
#include "compiler/suspect/operations.h"
#include "compiler/suspect/passes.h"

/* Each of these builds a flag for each component of the result: whether it is undefined. */

/* A product that has wrapped is at least 2^bits from the true one, and rounding moves one that has
 * not by far less. Vectors have no multiplication that tells of overflow. */
static LLVMValueRef product_overflows(struct ir *ir, LLVMValueRef a, LLVMValueRef b)
{
    unsigned bits = ir_int_bits(LLVMTypeOf(a));
    LLVMTypeRef real =
        bits > 32 ? LLVMDoubleTypeInContext(ir->context) : LLVMFloatTypeInContext(ir->context);
    LLVMValueRef in[] = {a, b, ir_binary(ir, LLVMMul, a, b)};
    for (size_t i = 0; i < COUNT(in); i++)
        in[i] = LLVMBuildSIToFP(ir->builder, in[i], real, "");
    LLVMValueRef error = ir_binary(ir, LLVMFSub, ir_binary(ir, LLVMFMul, in[0], in[1]), in[2]);
    return ir_compare_real(ir, LLVMRealOGT, ir_intrinsic(ir, "llvm.fabs", &error, 1),
                           ldexp(1, (int)bits - 1));
}

static LLVMValueRef overflows(struct ir *ir, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b)
{
    if (opcode == LLVMMul)
        return product_overflows(ir, a, b);
    LLVMValueRef result = ir_binary(ir, opcode, a, b);
    LLVMValueRef signs = ir_binary(ir, LLVMAnd, ir_binary(ir, LLVMXor, a, result),
                                   ir_binary(ir, LLVMXor, b, opcode == LLVMAdd ? result : a));
    return ir_compare_int(ir, LLVMIntSLT, signs, 0);
}

static LLVMValueRef does_not_fit(struct ir *ir, const struct operation *conversion)
{
    const struct note_operation *note = &conversion->note;
    const char *rounding = strstr(note->name, "_rte")   ? "llvm.roundeven"
                           : strstr(note->name, "_rtp") ? "llvm.ceil"
                           : strstr(note->name, "_rtn") ? "llvm.floor"
                                                        : "llvm.trunc";
    return is_unspecified_conversion(ir, conversion->operands[0], rounding, 8 * note->result.bytes,
                                     note->result.kind == NUMBER_SIGNED);
}

static LLVMValueRef exceeds_24_bits(struct ir *ir, const struct operation *product)
{
    int64_t bias = product->note.result.kind == NUMBER_SIGNED ? 1 << 23 : 0;
    LLVMValueRef both =
        ir_binary(ir, LLVMOr, ir_binary_int(ir, LLVMAdd, product->operands[0], bias),
                  ir_binary_int(ir, LLVMAdd, product->operands[1], bias));
    return ir_compare_int(ir, LLVMIntUGE, both, 1 << 24);
}

static LLVMValueRef has_crossed_bounds(struct ir *ir, const struct operation *clamp)
{
    LLVMValueRef low = clamp->operands[1], high = clamp->operands[2];
    enum number_kind kind = clamp->note.result.kind;
    return kind == NUMBER_REAL
               ? LLVMBuildFCmp(ir->builder, LLVMRealOGT, low, high, "")
               : ir_compare(ir, kind == NUMBER_SIGNED ? LLVMIntSGT : LLVMIntUGT, low, high);
}

/* Narrower integers are promoted first, and vectors wrap. */
static bool must_not_wrap(LLVMValueRef inst)
{
    LLVMOpcode opcode = ir_opcode(inst);
    return (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul) &&
           ir_int_bits(LLVMTypeOf(inst)) >= 32 && LLVMGetNSW(inst);
}

static enum breach find_breach(LLVMValueRef inst, const struct note_operation *note)
{
    const char *name = note->name;
    if (must_not_wrap(inst))
        return BREACH_OVERFLOW;
    if (ir_is_division(ir_opcode(inst)) && !ir_is_harmless_divisor(LLVMGetOperand(inst, 1)))
        return BREACH_DIVISION;
    if ((note->notation == NOTATION_CAST || text_has_prefix(name, "convert_")) &&
        !strstr(name, "_sat") && note->operands[0].kind == NUMBER_REAL &&
        note->result.kind != NUMBER_REAL)
        return BREACH_CONVERSION;
    if (!strcmp(name, "mul24") || !strcmp(name, "mad24"))
        return BREACH_24_BITS;
    if (!strcmp(name, "clamp"))
        return BREACH_BOUNDS;
    return strcmp(name, "smoothstep") ? BREACH_NONE : BREACH_EDGES;
}

static LLVMValueRef build_flags(struct ir *ir, LLVMValueRef inst, const struct operation *operation)
{
    const LLVMValueRef *in = operation->operands;
    switch (operation->note.breach) {
    case BREACH_OVERFLOW:
        return overflows(ir, ir_opcode(inst), in[0], in[1]);
    case BREACH_DIVISION:
        return is_unspecified_division(ir, inst);
    case BREACH_CONVERSION:
        return does_not_fit(ir, operation);
    case BREACH_24_BITS:
        return exceeds_24_bits(ir, operation);
    case BREACH_BOUNDS:
        return has_crossed_bounds(ir, operation);
    default:
        return LLVMBuildFCmp(ir->builder, LLVMRealOGE, in[0], in[1], "");
    }
}

static void check(struct unit *unit, LLVMValueRef inst)
{
    struct ir *ir = &unit->ir;
    struct operation operation;
    struct note_operation *note = &operation.note;
    if (!operation_read(unit, inst, &operation))
        return;
    note->breach = find_breach(inst, note);
    if (note->breach == BREACH_NONE)
        return;
    ir_before(ir, inst);
    LLVMValueRef flags = build_flags(ir, inst, &operation), any = ir_int(ir->i1, 0);
    if (LLVMIsNull(flags))
        return;
    OWNED value_list values = {0};
    for (unsigned c = 0; c < note->result.count; c++) {
        LLVMValueRef flag = ir_component(ir, flags, c);
        any = ir_binary(ir, LLVMOr, flag, any);
        ARRAY_PUSH(&values, note->result.count > 1 ? ir_resize(ir, flag, ir->i32) : ir_i32(ir, 1));
        for (unsigned i = 0; i < note->operand_count; i++)
            ARRAY_PUSH(&values, ir_component(ir, operation.operands[i], c));
    }
    note->mute = unit_add_site(unit, inst, SITE_ARITHMETIC);
    unit->sites.items[note->mute].detail = notes_add(unit, note, sizeof *note);
    notice_build(unit, note->mute, note->mute, any, any, &values);
}

void pass_check_arithmetic(struct unit *unit)
{
    FOR_EACH_FUNCTION(fn, unit->ir.module)
        if (!LLVMIsDeclaration(fn) && !unit_is_library(unit, fn))
            FOR_EACH_INST(inst, fn)
                check(unit, inst);
}
