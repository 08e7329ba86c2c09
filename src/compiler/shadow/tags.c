#include "compiler/shadow/tags.h"

enum { WORD_BITS = 32, MAX_COMPONENT_BITS = 1024 };

static LLVMTypeRef shaped_like(LLVMTypeRef type, LLVMTypeRef component)
{
    return ir_is_vector(type) ? LLVMVectorType(component, LLVMGetVectorSize(type)) : component;
}

static unsigned component_bits(const struct ir *ir, LLVMTypeRef type)
{
    return (unsigned)LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(ir->module),
                                          ir_component_type(type, 0));
}

bool taint_fits(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(ir_is_vector(type) ? LLVMGetElementType(type) : type);
    return kind == LLVMIntegerTypeKind || kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind ||
           kind == LLVMDoubleTypeKind;
}

bool tags_fit(const struct ir *ir, LLVMTypeRef type)
{
    return taint_fits(type) && component_bits(ir, type) % 8 == 0 &&
           component_bits(ir, type) <= MAX_COMPONENT_BITS;
}

LLVMTypeRef taint_type(const struct ir *ir, LLVMTypeRef type)
{
    return shaped_like(type, ir->i32);
}

LLVMTypeRef bytes_type(const struct ir *ir, LLVMTypeRef type)
{
    return shaped_like(type, LLVMIntTypeInContext(ir->context, component_bits(ir, type)));
}

/* Repeats the low `bits` of each component all through it. */
static LLVMValueRef repeated(struct ir *ir, LLVMValueRef value, unsigned bits)
{
    for (; bits < component_bits(ir, LLVMTypeOf(value)); bits *= 2)
        value = ir_binary(ir, LLVMOr, value, ir_binary_int(ir, LLVMShl, value, bits));
    return value;
}

LLVMValueRef bytes_filled(struct ir *ir, LLVMTypeRef type, LLVMValueRef tag)
{
    LLVMValueRef component = ir_resize(ir, tag, ir_component_type(type, 0));
    return ir_splat(ir, type, repeated(ir, component, 8));
}

LLVMValueRef bytes_of_taint(struct ir *ir, LLVMValueRef taint, LLVMTypeRef type)
{
    return repeated(ir, ir_resize(ir, taint, type), WORD_BITS);
}

static LLVMValueRef each_byte(struct ir *ir, LLVMValueRef like, unsigned byte)
{
    return bytes_filled(ir, LLVMTypeOf(like), ir_i32(ir, byte));
}

/* Sets the top bit of each byte in which any other is set, and leaves rubbish in the others. */
static LLVMValueRef carry_to_top(struct ir *ir, LLVMValueRef bytes)
{
    LLVMValueRef low = each_byte(ir, bytes, TAG_UNKNOWN);
    return ir_binary(ir, LLVMAdd, ir_binary(ir, LLVMAnd, bytes, low), low);
}

/* Turns each 0x80 into 0x7f. */
static LLVMValueRef below_tops(struct ir *ir, LLVMValueRef tops)
{
    return ir_binary(ir, LLVMSub, tops, ir_binary_int(ir, LLVMLShr, tops, 7));
}

LLVMValueRef bytes_mask(struct ir *ir, LLVMValueRef bytes)
{
    LLVMValueRef tops =
        ir_binary(ir, LLVMAnd, ir_binary(ir, LLVMOr, carry_to_top(ir, bytes), bytes),
                  each_byte(ir, bytes, TAG_COMPUTED));
    return ir_binary(ir, LLVMOr, tops, below_tops(ir, tops));
}

LLVMValueRef bytes_for_buffer(struct ir *ir, LLVMValueRef bytes)
{
    LLVMValueRef not_computed = ir_binary(ir, LLVMAnd, LLVMBuildNot(ir->builder, bytes, ""),
                                          each_byte(ir, bytes, TAG_COMPUTED));
    return below_tops(ir, ir_binary(ir, LLVMAnd, carry_to_top(ir, bytes), not_computed));
}

LLVMValueRef taint_either(struct ir *ir, LLVMValueRef one, LLVMValueRef other)
{
    if (LLVMIsNull(one) || one == other)
        return other;
    return LLVMIsNull(other) ? one : ir_intrinsic(ir, "llvm.umax", (LLVMValueRef[]){one, other}, 2);
}

/* Of the words in each component, the one that says most. */
static LLVMValueRef worst_word(struct ir *ir, LLVMValueRef bytes)
{
    LLVMTypeRef type = taint_type(ir, LLVMTypeOf(bytes));
    LLVMValueRef worst = ir_resize(ir, bytes, type);
    for (unsigned bits = WORD_BITS; bits < component_bits(ir, LLVMTypeOf(bytes)); bits += WORD_BITS)
        worst =
            taint_either(ir, worst, ir_resize(ir, ir_binary_int(ir, LLVMLShr, bytes, bits), type));
    return worst;
}

/* A taint is negative, and stays as it is. Anything else but 0 keeps only its origin. */
LLVMValueRef taint_of_bytes(struct ir *ir, LLVMValueRef bytes, unsigned site)
{
    LLVMValueRef word = worst_word(ir, bytes);
    LLVMValueRef origin = ir_binary_int(ir, LLVMAnd, word, TAG_UNKNOWN);
    if (component_bits(ir, LLVMTypeOf(bytes)) >= WORD_BITS) /* its start may have been written */
        origin = taint_either(ir, origin, ir_binary_int(ir, LLVMLShr, word, WORD_BITS - 8));
    LLVMValueRef fresh = ir_binary_int(ir, LLVMOr, origin, taint_for_site(site));
    return ir_select(ir, ir_compare_int(ir, LLVMIntSGT, word, 0), fresh, word);
}

LLVMValueRef taint_within(struct ir *ir, LLVMValueRef bytes)
{
    LLVMValueRef word = worst_word(ir, bytes);
    LLVMValueRef tops = ir_binary(ir, LLVMAnd, word, each_byte(ir, word, TAG_COMPUTED));
    return ir_select(ir, ir_compare_int(ir, LLVMIntEQ, tops, 0), tops, word);
}

LLVMValueRef taint_reshape(struct ir *ir, LLVMValueRef taint, LLVMTypeRef type)
{
    if (LLVMTypeOf(taint) == type)
        return taint;
    LLVMValueRef any = ir_i32(ir, 0);
    for (unsigned i = 0; i < ir_component_count(LLVMTypeOf(taint)); i++)
        any = taint_either(ir, any, ir_component(ir, taint, i));
    return ir_splat(ir, type, any);
}
