/* Divides integers in all lanes at once, which no CPU has an instruction for. Nothing built here
 * may trap. */
#include "compiler/analysis/range.h"
#include "compiler/vectorise/widen.h"

/* Divides in floating point. A double holds 32-bit operands and the whole part of their quotient
 * exactly, and a float holds those of 16 bits. `shared` is the divisor if that is uniform. Its
 * reciprocal is then used, and half a unit added to the dividend outweighs that one's rounding. */
static LLVMValueRef divide(struct widener *w, LLVMOpcode opcode, LLVMValueRef dividend,
                           LLVMValueRef divisor, LLVMValueRef shared)
{
    struct ir *ir = w->ir;
    LLVMTypeRef type = LLVMTypeOf(dividend);
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem,
         is_short = ir_int_bits(LLVMGetElementType(type)) <= 16;
    LLVMTypeRef scalar = is_short ? LLVMFloatTypeInContext(ir->context)
                                  : LLVMDoubleTypeInContext(ir->context),
                real = LLVMVectorType(scalar, w->width);
    LLVMOpcode to_real = is_signed ? LLVMSIToFP : LLVMUIToFP;
    LLVMValueRef exact = LLVMBuildCast(ir->builder, to_real, dividend, real, "");
    if (shared) {
        LLVMValueRef half = wide_real(w, real, 0.5);
        half =
            is_signed ? ir_intrinsic(ir, "llvm.copysign", (LLVMValueRef[]){half, exact}, 2) : half;
        LLVMValueRef reciprocal =
            ir_binary(ir, LLVMFDiv, LLVMConstReal(scalar, 1),
                      LLVMBuildCast(ir->builder, to_real, shared, scalar, ""));
        exact = ir_binary(ir, LLVMFMul, ir_binary(ir, LLVMFAdd, exact, half),
                          wide_splat(w, reciprocal));
    } else {
        exact =
            ir_binary(ir, LLVMFDiv, exact, LLVMBuildCast(ir->builder, to_real, divisor, real, ""));
    }
    LLVMValueRef quotient;
    if (is_signed || is_short || !w->unit->target->lacks_unsigned_cast) {
        quotient = LLVMBuildFreeze(
            ir->builder,
            LLVMBuildCast(ir->builder, is_signed ? LLVMFPToSI : LLVMFPToUI, exact, type, ""), "");
    } else { /* adding 2^52 leaves the integer in the low bits */
        exact = ir_binary(ir, LLVMFAdd, ir_intrinsic(ir, "llvm.trunc", &exact, 1),
                          wide_real(w, real, 0x1p52));
        quotient = ir_resize(
            ir, LLVMBuildBitCast(ir->builder, exact, LLVMVectorType(ir->i64, w->width), ""), type);
    }
    if (opcode == LLVMSDiv || opcode == LLVMUDiv)
        return quotient;
    return ir_binary(ir, LLVMSub, dividend, ir_binary(ir, LLVMMul, quotient, divisor));
}

/* The high half of the product of unsigned longs, from the 32-bit halves that vectors multiply. */
static LLVMValueRef multiply_high(struct ir *ir, LLVMValueRef one, LLVMValueRef other)
{
    LLVMValueRef lows[2], highs[2];
    for (unsigned i = 0; i < 2; i++) {
        lows[i] = ir_binary_int(ir, LLVMAnd, i ? other : one, UINT32_MAX);
        highs[i] = ir_binary_int(ir, LLVMLShr, i ? other : one, 32);
    }
    LLVMValueRef first =
        ir_binary(ir, LLVMAdd, ir_binary(ir, LLVMMul, highs[0], lows[1]),
                  ir_binary_int(ir, LLVMLShr, ir_binary(ir, LLVMMul, lows[0], lows[1]), 32));
    LLVMValueRef second = ir_binary(ir, LLVMAdd, ir_binary(ir, LLVMMul, lows[0], highs[1]),
                                    ir_binary_int(ir, LLVMAnd, first, UINT32_MAX));
    LLVMValueRef carries = ir_binary(ir, LLVMAdd, ir_binary_int(ir, LLVMLShr, first, 32),
                                     ir_binary_int(ir, LLVMLShr, second, 32));
    return ir_binary(ir, LLVMAdd, ir_binary(ir, LLVMMul, highs[0], highs[1]), carries);
}

static LLVMValueRef negate_where(struct ir *ir, LLVMValueRef value, LLVMValueRef sign)
{
    return sign ? ir_binary(ir, LLVMSub, ir_binary(ir, LLVMXor, value, sign), sign) : value;
}

/* Longs by a uniform divisor. Multiplying by (2^64 - 1) / divisor gives the quotient or one less.
 */
static LLVMValueRef divide_longs(struct widener *w, LLVMOpcode opcode, LLVMValueRef dividend,
                                 LLVMValueRef shared)
{
    struct ir *ir = w->ir;
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    LLVMValueRef sign = is_signed ? ir_binary_int(ir, LLVMAShr, dividend, 63) : NULL,
                 shared_sign = is_signed ? ir_binary_int(ir, LLVMAShr, shared, 63) : NULL;
    dividend = negate_where(ir, dividend, sign);
    shared = negate_where(ir, shared, shared_sign);
    LLVMValueRef all = ir_int(ir->i64, -1), divisor = wide_splat(w, shared);
    LLVMValueRef reciprocal =
        ir_is_harmless_divisor(shared)
            ? ir_binary(ir, LLVMUDiv, all, shared)
            : op_build(w->unit, OP_DIVIDE, ir->i64,
                       (LLVMValueRef[]){all, shared, ir_i32(ir, LLVMUDiv)}, 3);
    LLVMValueRef quotient = multiply_high(ir, dividend, wide_splat(w, reciprocal));
    LLVMValueRef rest = ir_binary(ir, LLVMSub, dividend, ir_binary(ir, LLVMMul, quotient, divisor));
    LLVMValueRef is_short =
        LLVMBuildSExt(ir->builder, ir_compare(ir, LLVMIntUGE, rest, divisor), LLVMTypeOf(rest), "");
    if (opcode == LLVMURem || opcode == LLVMSRem)
        return negate_where(
            ir, ir_binary(ir, LLVMSub, rest, ir_binary(ir, LLVMAnd, is_short, divisor)), sign);
    return negate_where(ir, ir_binary(ir, LLVMSub, quotient, is_short),
                        sign ? ir_binary(ir, LLVMXor, sign, wide_splat(w, shared_sign)) : NULL);
}

static LLVMValueRef divide_each(struct widener *w, LLVMOpcode opcode, LLVMValueRef dividend,
                                LLVMValueRef divisor)
{
    return op_build(w->unit, OP_DIVIDE, LLVMTypeOf(dividend),
                    (LLVMValueRef[]){dividend, divisor, ir_i32(w->ir, opcode)}, 3);
}

/* Most longs that are divided are indices, which an int would hold. */
static LLVMValueRef divide_any_longs(struct widener *w, LLVMOpcode opcode, LLVMValueRef dividend,
                                     LLVMValueRef divisor)
{
    struct ir *ir = w->ir;
    LLVMValueRef both = LLVMBuildFreeze(ir->builder, ir_binary(ir, LLVMOr, dividend, divisor), "");
    LLVMValueRef are_long = mask_of(w, ir_compare_int(ir, LLVMIntUGT, both, INT32_MAX));
    LLVMValueRef harmless =
        ir_intrinsic(ir, "llvm.umax", (LLVMValueRef[]){divisor, ir_int(LLVMTypeOf(divisor), 1)}, 2);
    LLVMBasicBlockRef after = ir_new_block(ir, ""), slow = ir_new_block(ir, "longs"),
                      quick = ir_new_block(ir, "ints");
    LLVMBuildCondBr(ir->builder, mask_any(w, ir_both(ir, w->mask, are_long)), slow, quick);
    ir_at_end(ir, quick);
    LLVMTypeRef ints = wide_part_type(w, ir->i32);
    LLVMValueRef result =
        divide(w, opcode == LLVMUDiv || opcode == LLVMSDiv ? LLVMSDiv : LLVMSRem,
               ir_resize(ir, dividend, ints), ir_resize(ir, harmless, ints), NULL);
    result = ir_resize(ir, result, LLVMTypeOf(dividend));
    ir_jump(ir, after, slow);
    LLVMValueRef exact = divide_each(w, opcode, dividend, divisor);
    ir_jump(ir, after, after);
    return ir_join(ir, result, quick, exact, slow);
}

/* A dividend from 0 to `most` by a constant, with one 32-bit product, or NULL if none is exact. */
static LLVMValueRef divide_small(struct widener *w, LLVMOpcode opcode, LLVMValueRef dividend,
                                 int64_t most, int64_t divisor)
{
    struct ir *ir = w->ir;
    for (unsigned shift = 1; shift < 32; shift++) {
        int64_t unit = INT64_C(1) << shift, factor = DIVIDE_UP(unit, divisor);
        if (most * factor > INT32_MAX || most * (factor * divisor - unit) >= unit)
            continue;
        LLVMValueRef whole = ir_resize(ir, dividend, wide_part_type(w, ir->i32));
        LLVMValueRef result =
            ir_binary_int(ir, LLVMLShr, ir_binary_int(ir, LLVMMul, whole, factor), shift);
        if (opcode == LLVMURem || opcode == LLVMSRem)
            result = ir_binary(ir, LLVMSub, whole, ir_binary_int(ir, LLVMMul, result, divisor));
        return ir_resize(ir, result, LLVMTypeOf(dividend));
    }
    return NULL;
}

LLVMValueRef widen_division(struct widener *w, LLVMValueRef inst, unsigned c, LLVMValueRef dividend,
                            LLVMValueRef divisor)
{
    LLVMOpcode opcode = shape_opcode(inst);
    unsigned bits = ir_int_bits(ir_component_type(LLVMTypeOf(inst), c));
    LLVMValueRef shared = shape_is_uniform(&w->shapes, LLVMGetOperand(inst, 1))
                              ? ir_component(w->ir, wide_first(w, LLVMGetOperand(inst, 1)), c)
                              : NULL;
    int64_t number;
    struct range range = range_of(w->unit, LLVMGetOperand(inst, 0));
    if (range.low < 0 && bits == 8 && (opcode == LLVMUDiv || opcode == LLVMURem))
        range = (struct range){0, UINT8_MAX};
    if (range.low >= 0 && range.high <= UINT16_MAX && shared &&
        ir_is_constant_int(shared, &number) && number > 1 && number <= UINT16_MAX) {
        LLVMValueRef result = divide_small(w, opcode, dividend, range.high, number);
        if (result)
            return result;
    }
    if (bits == 64 && shared &&
        !(ir_is_constant_int(shared, &number) && (number & (int64_t)((uint64_t)number - 1)) == 0))
        return divide_longs(w, opcode, dividend, shared);
    if (ir_is_harmless_divisor(divisor))
        return ir_binary(w->ir, opcode, dividend, divisor);
    if (bits <= 32)
        return divide(w, opcode, dividend, divisor, shared);
    return bits == 64 ? divide_any_longs(w, opcode, dividend, divisor)
                      : divide_each(w, opcode, dividend, divisor);
}
