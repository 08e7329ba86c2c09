/* Instructions and intrinsics that work on each component by itself, from tables of patterns.
 *
 * In a pattern $0 is an operand as a uint, a ulong or a real, and @0 is one with its sign extended.
 * For the first operand, $b is its width, $w the width that it is worked on in, $U its largest
 * value and $M its largest signed value. $T is the result's type and $S a signed one to hold it. */
#include <inttypes.h>

#include "compiler/portable/writer.h"

#define UNSIGNED_DIVISOR "($1 == 0 ? 1 : $1)"
#define SIGNED_DIVISOR "(@1 == 0 || @1 == -1 ? 1 : @1)"

static const char *const instructions[] = {
    [LLVMAdd] = "$0 + $1",   [LLVMSub] = "$0 - $1",   [LLVMMul] = "$0 * $1",
    [LLVMUDiv] = "$0 / $1",  [LLVMSDiv] = "@0 / @1",  [LLVMURem] = "$0 % $1",
    [LLVMSRem] = "@0 % @1",  [LLVMShl] = "$0 << $1",  [LLVMLShr] = "$0 >> $1",
    [LLVMAShr] = "@0 >> $1", [LLVMAnd] = "$0 & $1",   [LLVMOr] = "$0 | $1",
    [LLVMXor] = "$0 ^ $1",   [LLVMFAdd] = "$0 + $1",  [LLVMFSub] = "$0 - $1",
    [LLVMFMul] = "$0 * $1",  [LLVMFDiv] = "$0 / $1",  [LLVMFRem] = "fmod($0, $1)",
    [LLVMFNeg] = "-$0",      [LLVMTrunc] = "$0",      [LLVMZExt] = "$0",
    [LLVMSExt] = "@0",       [LLVMFPToUI] = "($T)$0", [LLVMFPToSI] = "($S)$0",
    [LLVMUIToFP] = "$0",     [LLVMSIToFP] = "@0",     [LLVMFPTrunc] = "$0",
    [LLVMFPExt] = "$0",      [LLVMPtrToInt] = "$0",   [LLVMIntToPtr] = "$0",
};

/* An OP_DIVIDE may have been moved out from under the test that protected it. */
static const char *const divisions[] = {
    [LLVMUDiv] = "$0 / " UNSIGNED_DIVISOR,
    [LLVMURem] = "$0 % " UNSIGNED_DIVISOR,
    [LLVMSDiv] = "@1 == -1 ? 0 - $0 : @0 / " SIGNED_DIVISOR,
    [LLVMSRem] = "@0 % " SIGNED_DIVISOR,
};

static const char *const integer_comparisons[] = {
    [LLVMIntEQ] = "$0 == $1",  [LLVMIntNE] = "$0 != $1",  [LLVMIntUGT] = "$0 > $1",
    [LLVMIntUGE] = "$0 >= $1", [LLVMIntULT] = "$0 < $1",  [LLVMIntULE] = "$0 <= $1",
    [LLVMIntSGT] = "@0 > @1",  [LLVMIntSGE] = "@0 >= @1", [LLVMIntSLT] = "@0 < @1",
    [LLVMIntSLE] = "@0 <= @1",
};

static const char *const real_comparisons[] = {
    [LLVMRealPredicateFalse] = "0",
    [LLVMRealOEQ] = "$0 == $1",
    [LLVMRealOGT] = "$0 > $1",
    [LLVMRealOGE] = "$0 >= $1",
    [LLVMRealOLT] = "$0 < $1",
    [LLVMRealOLE] = "$0 <= $1",
    [LLVMRealONE] = "($0 < $1) | ($0 > $1)",
    [LLVMRealORD] = "($0 == $0) & ($1 == $1)",
    [LLVMRealUNO] = "($0 != $0) | ($1 != $1)",
    [LLVMRealUEQ] = "!(($0 < $1) | ($0 > $1))",
    [LLVMRealUGT] = "!($0 <= $1)",
    [LLVMRealUGE] = "!($0 < $1)",
    [LLVMRealULT] = "!($0 >= $1)",
    [LLVMRealULE] = "!($0 > $1)",
    [LLVMRealUNE] = "$0 != $1",
    [LLVMRealPredicateTrue] = "1",
};

/* Those with a second pattern have a second result. */
static const struct intrinsic {
    const char *name, *patterns[2];
} intrinsics[] = {
    {"llvm.fmuladd", {"$0 * $1 + $2"}},
    {"llvm.fma", {"fma($0, $1, $2)"}},
    {"llvm.fabs", {"fabs($0)"}},
    {"llvm.copysign", {"copysign($0, $1)"}},
    {"llvm.sqrt", {"sqrt($0)"}},
    {"llvm.floor", {"floor($0)"}},
    {"llvm.ceil", {"ceil($0)"}},
    {"llvm.trunc", {"trunc($0)"}},
    {"llvm.round", {"round($0)"}},
    {"llvm.rint", {"rint($0)"}},
    {"llvm.roundeven", {"rint($0)"}},
    {"llvm.minnum", {"fmin($0, $1)"}},
    {"llvm.maxnum", {"fmax($0, $1)"}},
    {"llvm.umin", {"$0 < $1 ? $0 : $1"}},
    {"llvm.umax", {"$0 > $1 ? $0 : $1"}},
    {"llvm.smin", {"@0 < @1 ? @0 : @1"}},
    {"llvm.smax", {"@0 > @1 ? @0 : @1"}},
    {"llvm.abs", {"@0 < 0 ? 0 - $0 : $0"}},
    {"llvm.ucmp", {"($0 > $1) - ($0 < $1)"}},
    {"llvm.scmp", {"(@0 > @1) - (@0 < @1)"}},
    {"llvm.ctpop", {"popcount($0)"}},
    {"llvm.ctlz", {"clz($0) - ($w - $b)"}},
    {"llvm.cttz", {"popcount(~$0 & ($0 - 1) & $U)"}},
    {"llvm.fshl", {"$0 << $2 % $b | $1 >> 1 >> ($b - 1 - $2 % $b)"}},
    {"llvm.fshr", {"$1 >> $2 % $b | $0 << 1 << ($b - 1 - $2 % $b)"}},
    {"llvm.bswap", {"swap_bytes$w($0) >> ($w - $b)"}},
    {"llvm.bitreverse", {"swap_bits$w($0) >> ($w - $b)"}},
    {"llvm.uadd.sat", {"$0 > $U - $1 ? $U : $0 + $1"}},
    {"llvm.usub.sat", {"$0 > $1 ? $0 - $1 : 0"}},
    {"llvm.sadd.sat", {"clamp(add_sat(@0, @1), -$M - 1, $M)"}},
    {"llvm.ssub.sat", {"clamp(sub_sat(@0, @1), -$M - 1, $M)"}},
    {"llvm.uadd.with.overflow", {"$0 + $1", "$0 > $U - $1"}},
    {"llvm.usub.with.overflow", {"$0 - $1", "$0 < $1"}},
    {"llvm.umul.with.overflow", {"$0 * $1", "mul_hi($0, $1) != 0 || $0 * $1 > $U"}},
    {"llvm.sadd.with.overflow", {"$0 + $1", "(($0 + $1 ^ $0) & ($0 + $1 ^ $1)) >> ($b - 1) & 1"}},
    {"llvm.ssub.with.overflow", {"$0 - $1", "(($0 - $1 ^ $0) & ($0 ^ $1)) >> ($b - 1) & 1"}},
};

static LLVMTypeRef first_leaf(LLVMValueRef value)
{
    return leaf_type(LLVMTypeOf(value), 0);
}

static const char *spell_mask(unsigned bits)
{
    return text_format("0x%" PRIx64 "%s", UINT64_MAX >> (64 - MIN(bits, 64U)),
                       bits > 32 ? "ul" : "u");
}

static const char *spell_operand(struct writer *writer, LLVMValueRef operand, unsigned index,
                                 bool is_signed)
{
    const char *leaf = leaf_of(writer, operand, ir_is_vector(LLVMTypeOf(operand)) ? index : 0);
    unsigned bits = ir_int_bits(first_leaf(operand)), width = bits > 32 ? 64 : 32;
    const char *type = bits > 32 ? "long" : "int";
    if (LLVMGetTypeKind(first_leaf(operand)) == LLVMHalfTypeKind)
        return text_format("from_half(%s)", leaf);
    if (!is_signed)
        return bits && bits < 32 ? text_format("((uint)%s)", leaf) : leaf;
    if (bits == width)
        return text_format("((%s)%s)", type, leaf);
    return text_format("((%s)((u%s)%s << %u) >> %u)", type, type, leaf, width - bits, width - bits);
}

static const char *spell_placeholder(LLVMValueRef inst, char letter)
{
    unsigned bits = ir_int_bits(first_leaf(LLVMGetOperand(inst, 0)));
    switch (letter) {
    case 'b':
        return text_format("%u", bits);
    case 'w':
        return bits > 32 ? "64" : "32";
    case 'U':
        return spell_mask(bits);
    case 'M':
        return text_format("(%s)(%s >> 1)", bits > 32 ? "long" : "int", spell_mask(bits));
    case 'S':
        return ir_int_bits(first_leaf(inst)) > 32 ? "long" : "int";
    default:
        return ir_int_bits(first_leaf(inst)) > 32 ? "ulong" : "uint";
    }
}

static const char *expand(struct writer *writer, const char *pattern, LLVMValueRef inst,
                          unsigned index)
{
    struct text expanded = {0};
    for (const char *c = pattern; *c; c++) {
        bool is_signed = *c == '@';
        if (*c != '$' && !is_signed)
            text_append(&expanded, c, 1);
        else if (*++c <= '9')
            text_puts(&expanded, spell_operand(writer, LLVMGetOperand(inst, (unsigned)(*c - '0')),
                                               index, is_signed));
        else
            text_puts(&expanded, spell_placeholder(inst, *c));
    }
    return text_take(&expanded);
}

/* A float has enough bits for the result of an operation on halves to be rounded twice. */
static const char *fit_result(struct writer *writer, LLVMValueRef inst, LLVMTypeRef leaf,
                              const char *expression)
{
    unsigned bits = ir_int_bits(leaf);
    if (LLVMGetTypeKind(leaf) == LLVMHalfTypeKind) {
        bool is_double = LLVMGetTypeKind(first_leaf(LLVMGetOperand(inst, 0))) == LLVMDoubleTypeKind;
        return text_format("%s_to_half(%s)", is_double ? "double" : "float", expression);
    }
    if (bits && (bits < 8 || (bits & (bits - 1))) && !LLVMIsACmpInst(inst))
        return text_format("(%s) & %s", expression, spell_mask(bits));
    return text_format("(%s)(%s)", leaf_type_name(writer, leaf), expression);
}

static const char *pattern_of(LLVMValueRef inst, unsigned result)
{
    LLVMOpcode opcode = ir_opcode(inst);
    if (opcode == LLVMICmp)
        return integer_comparisons[LLVMGetICmpPredicate(inst)];
    if (opcode == LLVMFCmp)
        return real_comparisons[LLVMGetFCmpPredicate(inst)];
    if (op_of(inst) == OP_DIVIDE)
        return divisions[op_constant(inst, 2)];
    if (!LLVMIsAIntrinsicInst(inst))
        return opcode < COUNT(instructions) ? instructions[opcode] : NULL;
    for (size_t i = 0; i < COUNT(intrinsics); i++)
        if (ir_is_intrinsic(inst, intrinsics[i].name))
            return intrinsics[i].patterns[result];
    return NULL;
}

/* llvm.is.fpclass has a bit for each kind of NaN, and then for each class from -inf up to +inf. */
static void write_class_test(struct writer *writer, LLVMValueRef call)
{
    LLVMTypeRef real = first_leaf(LLVMGetOperand(call, 0));
    unsigned bits = leaf_bits(writer, real), fraction_bits = bits == 64 ? 52 : bits == 32 ? 23 : 10;
    const char *cast = bits == 64 ? "as_ulong" : bits == 32 ? "as_uint" : "";
    for (unsigned i = 0; i < leaf_count(LLVMTypeOf(call)); i++)
        leaf_assign(writer, call, i,
                    text_format("%" PRIu64 " >> class_of(%s(%s), %u, %u) & 1", op_constant(call, 1),
                                cast, leaf_of(writer, LLVMGetOperand(call, 0), i), bits,
                                fraction_bits));
}

bool write_arithmetic(struct writer *writer, LLVMValueRef inst)
{
    if (ir_is_intrinsic(inst, "llvm.is.fpclass")) {
        write_class_test(writer, inst);
        return true;
    }
    if (!pattern_of(inst, 0))
        return false;
    LLVMTypeRef type = LLVMTypeOf(inst);
    unsigned width = leaf_count(LLVMTypeOf(LLVMGetOperand(inst, 0)));
    for (unsigned i = 0; i < leaf_count(type); i++) {
        const char *expression = expand(writer, pattern_of(inst, i / width), inst, i % width);
        leaf_assign(writer, inst, i, fit_result(writer, inst, leaf_type(type, i), expression));
    }
    return true;
}
