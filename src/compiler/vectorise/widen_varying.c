/* Computes in all lanes at once, active or not, component by component. Nothing built here may
 * trap. */
#include <string.h>

#include "compiler/vectorise/widen.h"

static LLVMValueRef operand(struct widener *w, LLVMValueRef inst, unsigned index,
                            unsigned component)
{
    LLVMValueRef value = LLVMGetOperand(inst, index);
    return component == WHOLE ? wide_whole(w, value) : wide_plain_part(w, value, component);
}

static LLVMTypeRef type_of(const struct widener *w, LLVMValueRef value, unsigned component)
{
    return component == WHOLE
               ? wide_whole_type(w, LLVMTypeOf(value))
               : LLVMVectorType(ir_component_type(LLVMTypeOf(value), component), w->width);
}

static LLVMValueRef as_part(struct widener *w, LLVMValueRef vector)
{
    return LLVMGetElementType(LLVMTypeOf(vector)) == w->ir->i1 ? mask_of(w, vector) : vector;
}

/* For a target that converts only 32-bit integers. Each half of a long is made the fraction of
 * a double, which is exact, and their sum rounds once. */
static LLVMValueRef long_to_double(struct widener *w, LLVMValueRef longs, LLVMTypeRef real)
{
    struct ir *ir = w->ir;
    LLVMValueRef high =
        ir_binary_int(ir, LLVMXor, ir_binary_int(ir, LLVMLShr, longs, 32), 0x4530000080000000);
    LLVMValueRef low = ir_binary_int(ir, LLVMOr, ir_binary_int(ir, LLVMAnd, longs, UINT32_MAX),
                                     0x4330000000000000);
    high = ir_binary(ir, LLVMFSub, LLVMBuildBitCast(ir->builder, high, real, ""),
                     wide_real(w, real, 0x1p84 + 0x1p63 + 0x1p52));
    return ir_binary(ir, LLVMFAdd, high, LLVMBuildBitCast(ir->builder, low, real, ""));
}

static LLVMValueRef widen_cast(struct widener *w, LLVMValueRef inst, unsigned c)
{
    LLVMOpcode opcode =
        LLVMIsAUIToFPInst(inst) && LLVMGetNNeg(inst) ? LLVMSIToFP : LLVMGetInstructionOpcode(inst);
    LLVMTypeRef type = type_of(w, inst, c), component = LLVMGetElementType(type);
    LLVMValueRef from = operand(w, inst, 0, c);
    if (opcode == LLVMSIToFP && c != WHOLE && !w->unit->target->converts_longs &&
        LLVMGetTypeKind(component) == LLVMDoubleTypeKind &&
        LLVMGetElementType(LLVMTypeOf(from)) == w->ir->i64)
        return long_to_double(w, from, type);
    return LLVMBuildCast(w->ir->builder, opcode, from, type, "");
}

static LLVMValueRef widen_select(struct widener *w, LLVMValueRef inst, unsigned c)
{
    struct ir *ir = w->ir;
    LLVMValueRef condition = LLVMGetOperand(inst, 0);
    LLVMValueRef yes = wide_part(w, LLVMGetOperand(inst, 1), c),
                 no = wide_part(w, LLVMGetOperand(inst, 2), c);
    if (LLVMTypeOf(inst) == ir->i1 && LLVMIsNull(no))
        return ir_binary(ir, LLVMAnd, wide_part(w, condition, 0), yes);
    if (LLVMTypeOf(inst) == ir->i1 && yes == ir_int(w->mask_type, -1))
        return ir_binary(ir, LLVMOr, wide_part(w, condition, 0), no);
    return ir_select(ir, wide_plain_part(w, condition, c), yes, no);
}

/* A cast between types with unlike components joins or splits them as integers. */
static LLVMValueRef widen_bit_cast(struct widener *w, LLVMValueRef inst, unsigned c)
{
    struct ir *ir = w->ir;
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(ir->module);
    LLVMTypeRef to = ir_component_type(LLVMTypeOf(inst), c),
                from = ir_component_type(LLVMTypeOf(LLVMGetOperand(inst, 0)), 0);
    unsigned to_bits = (unsigned)LLVMSizeOfTypeInBits(layout, to),
             from_bits = (unsigned)LLVMSizeOfTypeInBits(layout, from);
    if (to_bits == from_bits)
        return LLVMBuildBitCast(ir->builder, operand(w, inst, 0, c), LLVMVectorType(to, w->width),
                                "");
    LLVMTypeRef to_ints = LLVMVectorType(LLVMIntTypeInContext(ir->context, to_bits), w->width);
    LLVMTypeRef from_ints = LLVMVectorType(LLVMIntTypeInContext(ir->context, from_bits), w->width);
    LLVMValueRef bits = NULL;
    for (unsigned start = c * to_bits, piece = start / from_bits;
         piece * from_bits < start + to_bits; piece++) {
        LLVMValueRef source =
            LLVMBuildBitCast(ir->builder, operand(w, inst, 0, piece), from_ints, "");
        if (from_bits < to_bits) /* a piece that was never set must not spoil the others */
            source = LLVMBuildFreeze(ir->builder, source, "");
        int shift = (int)(piece * from_bits) - (int)start;
        source = ir_resize(ir, ir_binary_int(ir, LLVMLShr, source, MAX(-shift, 0)), to_ints);
        source = ir_binary_int(ir, LLVMShl, source, MAX(shift, 0));
        bits = bits ? ir_binary(ir, LLVMOr, bits, source) : source;
    }
    return LLVMBuildBitCast(ir->builder, bits, LLVMVectorType(to, w->width), "");
}

static LLVMValueRef is_index(struct widener *w, LLVMValueRef index, unsigned number)
{
    return ir_compare_int(w->ir, LLVMIntEQ, wide_part(w, index, 0), number);
}

static LLVMValueRef widen_extract(struct widener *w, LLVMValueRef inst)
{
    LLVMValueRef vector = LLVMGetOperand(inst, 0), index = LLVMGetOperand(inst, 1);
    unsigned count = ir_component_count(LLVMTypeOf(vector));
    if (LLVMIsAConstantInt(index))
        return wide_part(w, vector, (unsigned)(LLVMConstIntGetZExtValue(index) % count));
    LLVMValueRef result = wide_part(w, vector, 0);
    for (unsigned i = 1; i < count; i++)
        result = ir_select(w->ir, is_index(w, index, i), wide_part(w, vector, i), result);
    return result;
}

static LLVMValueRef widen_insert(struct widener *w, LLVMValueRef inst, unsigned c)
{
    LLVMValueRef vector = LLVMGetOperand(inst, 0), element = LLVMGetOperand(inst, 1),
                 index = LLVMGetOperand(inst, 2);
    if (LLVMIsAConstantInt(index))
        return LLVMConstIntGetZExtValue(index) == c ? wide_part(w, element, 0)
                                                    : wide_part(w, vector, c);
    return ir_select(w->ir, is_index(w, index, c), wide_part(w, element, 0),
                     wide_part(w, vector, c));
}

static LLVMValueRef widen_swizzle(struct widener *w, LLVMValueRef inst, unsigned c)
{
    unsigned count = ir_component_count(LLVMTypeOf(LLVMGetOperand(inst, 0)));
    int from = LLVMGetMaskValue(inst, c);
    if (from < 0)
        return LLVMConstNull(wide_part_type(w, LLVMGetElementType(LLVMTypeOf(inst))));
    return wide_part(w, LLVMGetOperand(inst, (unsigned)from / count), (unsigned)from % count);
}

static LLVMValueRef widen_lane_shuffle(struct widener *w, LLVMValueRef inst)
{
    struct ir *ir = w->ir;
    LLVMValueRef values = operand(w, inst, 0, 0),
                 lanes = ir_binary_int(ir, LLVMAnd, operand(w, inst, 1, 0), w->width - 1),
                 result = values;
    for (unsigned i = 0; i < w->width; i++)
        result = ir_with_component(
            ir, result, i,
            LLVMBuildExtractElement(ir->builder, values, ir_component(ir, lanes, i), ""));
    return result;
}

static const struct lanewise {
    const char *name;
    unsigned vector_args;  /* the others stay scalar constants */
    const char *overloads; /* 'r' for the result's type, and a digit for an argument's */
} lanewise_intrinsics[] = {
    {"llvm.fmuladd", 3, "r"},      {"llvm.fma", 3, "r"},        {"llvm.sqrt", 1, "r"},
    {"llvm.fabs", 1, "r"},         {"llvm.copysign", 2, "r"},   {"llvm.floor", 1, "r"},
    {"llvm.ceil", 1, "r"},         {"llvm.trunc", 1, "r"},      {"llvm.rint", 1, "r"},
    {"llvm.nearbyint", 1, "r"},    {"llvm.round", 1, "r"},      {"llvm.roundeven", 1, "r"},
    {"llvm.minnum", 2, "r"},       {"llvm.maxnum", 2, "r"},     {"llvm.minimum", 2, "r"},
    {"llvm.maximum", 2, "r"},      {"llvm.minimumnum", 2, "r"}, {"llvm.maximumnum", 2, "r"},
    {"llvm.canonicalize", 1, "r"}, {"llvm.smin", 2, "r"},       {"llvm.smax", 2, "r"},
    {"llvm.umin", 2, "r"},         {"llvm.umax", 2, "r"},       {"llvm.abs", 1, "r"},
    {"llvm.ctlz", 1, "r"},         {"llvm.cttz", 1, "r"},       {"llvm.ctpop", 1, "r"},
    {"llvm.bswap", 1, "r"},        {"llvm.bitreverse", 1, "r"}, {"llvm.fshl", 3, "r"},
    {"llvm.fshr", 3, "r"},         {"llvm.sadd.sat", 2, "r"},   {"llvm.uadd.sat", 2, "r"},
    {"llvm.ssub.sat", 2, "r"},     {"llvm.usub.sat", 2, "r"},   {"llvm.fptosi.sat", 1, "r0"},
    {"llvm.fptoui.sat", 1, "r0"},  {"llvm.scmp", 2, "r0"},      {"llvm.ucmp", 2, "r0"},
    {"llvm.is.fpclass", 1, "0"},
};

static LLVMValueRef widen_intrinsic(struct widener *w, LLVMValueRef inst, unsigned c)
{
    const struct lanewise *row = lanewise_intrinsics, *end = row + COUNT(lanewise_intrinsics);
    while (row < end && !ir_is_intrinsic(inst, row->name))
        row++;
    if (row == end)
        return NULL;
    LLVMValueRef args[3];
    LLVMTypeRef types[2];
    unsigned arg_count = ir_operand_count(inst), type_count = (unsigned)strlen(row->overloads);
    for (unsigned i = 0; i < arg_count; i++)
        args[i] = i < row->vector_args ? operand(w, inst, i, c) : LLVMGetOperand(inst, i);
    for (unsigned i = 0; i < type_count; i++)
        types[i] = type_of(w, row->overloads[i] == 'r' ? inst : LLVMGetOperand(inst, 0), c);
    return ir_call(w->ir, ir_declare_intrinsic(w->ir, row->name, types, type_count), args,
                   arg_count);
}

/* Widening a narrow comparison's result takes shuffles. Its operands widen for nothing if they are
 * uniform, or come from outside the loop. */
static bool is_better_compared_wide(const struct widener *w, LLVMValueRef comparison)
{
    const struct cfg *cfg = &w->shapes.cfg;
    int loop = cfg->blocks[cfg_block_of(cfg, comparison)].loop;
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef value = LLVMGetOperand(comparison, i);
        unsigned bits = ir_int_bits(LLVMTypeOf(value));
        if (bits < 8 || bits >= ir_int_bits(LLVMGetElementType(w->mask_type)) ||
            (!shape_is_uniform(&w->shapes, value) && cfg_block_of(cfg, value) >= loop))
            return false;
    }
    return true;
}

LLVMValueRef widen_lanewise(struct widener *w, LLVMValueRef inst, unsigned c)
{
    struct ir *ir = w->ir;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(inst);
    if (ir_is_division(shape_opcode(inst)) && c == WHOLE &&
        (op_of(inst) == OP_DIVIDE || !ir_is_harmless_divisor(LLVMGetOperand(inst, 1))))
        return NULL;
    if (ir_is_division(shape_opcode(inst)) && c != WHOLE)
        return widen_division(w, inst, c, operand(w, inst, 0, c), operand(w, inst, 1, c));
    if (opcode == LLVMBitCast)
        return widen_bit_cast(w, inst, c);
    if (LLVMIsACastInst(inst))
        return widen_cast(w, inst, c);
    if (opcode == LLVMFNeg)
        return LLVMBuildFNeg(ir->builder, operand(w, inst, 0, c), "");
    if (op_of(inst) == OP_SHUFFLE)
        return widen_lane_shuffle(w, inst);
    if (opcode != LLVMICmp && opcode != LLVMFCmp && !LLVMIsABinaryOperator(inst))
        return widen_intrinsic(w, inst, c);
    LLVMValueRef left = operand(w, inst, 0, c), right = operand(w, inst, 1, c);
    if (opcode == LLVMFCmp)
        return LLVMBuildFCmp(ir->builder, LLVMGetFCmpPredicate(inst), left, right, "");
    if (opcode != LLVMICmp)
        return ir_binary(ir, opcode, left, right);
    /* Some targets compare vectors only as signed. */
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(inst);
    predicate = LLVMGetICmpSameSign(inst) ? ir_signed_predicate(predicate) : predicate;
    if (is_better_compared_wide(w, inst)) {
        bool is_signed = predicate == ir_signed_predicate(predicate);
        left = LLVMBuildIntCast2(ir->builder, left, w->mask_type, is_signed, "");
        right = LLVMBuildIntCast2(ir->builder, right, w->mask_type, is_signed, "");
        predicate = ir_signed_predicate(predicate);
    }
    return ir_compare(ir, predicate, left, right);
}

static LLVMValueRef widen_component(struct widener *w, LLVMValueRef inst, unsigned c)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(inst);
    LLVMValueRef first = LLVMGetOperand(inst, 0);
    switch (opcode) {
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor:
        first = wide_part(w, first, c);
        return ir_binary(w->ir, opcode, first, wide_part(w, LLVMGetOperand(inst, 1), c));
    case LLVMFreeze:
        return LLVMBuildFreeze(w->ir->builder, wide_part(w, first, c), "");
    case LLVMSelect:
        return widen_select(w, inst, c);
    case LLVMExtractElement:
        return widen_extract(w, inst);
    case LLVMInsertElement:
        return widen_insert(w, inst, c);
    case LLVMShuffleVector:
        return widen_swizzle(w, inst, c);
    case LLVMExtractValue:
        return wide_part(w, first, *LLVMGetIndices(inst));
    case LLVMInsertValue:
        return *LLVMGetIndices(inst) == c ? wide_part(w, LLVMGetOperand(inst, 1), 0)
                                          : wide_part(w, first, c);
    default:
        break;
    }
    LLVMValueRef vector = widen_lanewise(w, inst, c);
    return vector ? as_part(w, vector) : NULL;
}

void widen_varying(struct widener *w, LLVMValueRef inst, struct wide *wide)
{
    unsigned count = ir_component_count(LLVMTypeOf(inst));
    if (op_of(inst) == OP_LANE_BARRIER || widen_whole(w, inst, wide))
        return;
    for (unsigned c = 0; c < count; c++)
        if (!(wide->parts[c] = widen_component(w, inst, c)))
            break;
    if (!count || !wide->parts[0])
        widen_each_lane(w, inst);
}
