/* Makes a kernel round worse than any device does, for --compare. Where two devices disagree by no
 * more than this code disagrees with the ordinary code, rounding explains it: see
 * launch/likeness.h. This is Monte Carlo arithmetic, with a hash for its random numbers.
 *
 * Each operation of the program's that is not exact gets a relative error of between half of and
 * the whole of the variant's `jitter_ulps`. Built-ins that have no bound, or a loose one, get more.
 * Needs: the program's calls, not yet inlined. Keeps: the control-flow graph. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "compiler/prepare/passes.h"

/* The half_ functions may be off by 2^-10 and sines by 2^-11 of one. A GPU's linear filter has 8
 * bits for a position between two pixels. */
static const double loose_error = 0x1p-8, filter_error = 0x1p-7;
enum { MOST_HALF_ULPS = 8 };

/* Those that return reals, and have only one right answer. A name here is a prefix. */
static const char *const exact_builtins[] = {
    "fabs",
    "floor",
    "ceil",
    "trunc",
    "round",
    "rint",
    "fmin",
    "fmax",
    "min",
    "max",
    "clamp",
    "select",
    "bitselect",
    "copysign",
    "sign",
    "step",
    "shuffle",
    "vload",
    "convert_",
    "fma",
    "fmod",
    "fract",
    "modf",
    "frexp",
    "ldexp",
    "logb",
    "nan",
    "nextafter",
    "atomic_",
    "remainder",
    "remquo",
    "sub_group_broadcast",
    "sub_group_shuffle",
    "work_group_broadcast",
};
static const char *const loose_builtins[] = {"native_", "half_", "fast_"};
static const char *const loose_near_zero[] = {"sin", "cos", "tan", "log"};

struct jitter {
    struct ir *ir;
    unsigned ulps;
    bool is_opposite;
    int64_t salt; /* so that two operations on one value get different errors */
};

static unsigned width_of(LLVMValueRef value)
{
    return ir_real_bits(LLVMTypeOf(value));
}

static int fraction_bits_of(LLVMValueRef real)
{
    return width_of(real) == 16 ? 10 : width_of(real) == 32 ? 23 : 52;
}

static LLVMValueRef bits_of(struct ir *ir, LLVMValueRef real)
{
    LLVMTypeRef type = LLVMIntTypeInContext(ir->context, width_of(real));
    if (ir_is_vector(LLVMTypeOf(real)))
        type = LLVMVectorType(type, LLVMGetVectorSize(LLVMTypeOf(real)));
    return LLVMBuildBitCast(ir->builder, real, type, "");
}

static LLVMValueRef constant_like(struct ir *ir, LLVMValueRef real, double number)
{
    LLVMTypeRef type = LLVMTypeOf(real);
    return ir_is_vector(type) ? ir_splat(ir, type, LLVMConstReal(LLVMGetElementType(type), number))
                              : LLVMConstReal(type, number);
}

/* Between half of `size` and the whole, with either sign. The opposite variant has the other sign.
 */
static LLVMValueRef build_error(struct jitter *jitter, LLVMValueRef real, double size)
{
    struct ir *ir = jitter->ir;
    int64_t width = width_of(real), odd = width == 64   ? INT64_C(0x4f1bbcdcbfa53e0b)
                                          : width == 32 ? 0x4f1bbcdd
                                                        : 0x4f1b;
    LLVMValueRef hash = bits_of(ir, real);
    for (unsigned round = 0; round < 2; round++) {
        hash = ir_binary(ir, LLVMXor, hash, ir_binary_int(ir, LLVMLShr, hash, width / 2));
        hash = ir_binary_int(ir, LLVMMul, ir_binary_int(ir, LLVMAdd, hash, ++jitter->salt & 0x7fff),
                             odd);
    }
    LLVMValueRef steps = ir_binary_int(ir, LLVMLShr, hash, width - (jitter->is_opposite ? 13 : 7));
    steps = ir_binary_int(ir, LLVMOr, ir_binary_int(ir, LLVMAnd, steps, 63), 64);
    LLVMValueRef is_up = ir_compare_int(ir, jitter->is_opposite ? LLVMIntSLT : LLVMIntSGE, hash, 0);
    steps = ir_select(ir, is_up, steps, LLVMBuildNeg(ir->builder, steps, ""));
    return ir_binary(ir, LLVMFMul, LLVMBuildSIToFP(ir->builder, steps, LLVMTypeOf(real), ""),
                     constant_like(ir, real, size / 128));
}

/* `least_error` is relative. */
static LLVMValueRef disturb(struct jitter *jitter, LLVMValueRef real, double least_error)
{
    struct ir *ir = jitter->ir;
    unsigned ulps = width_of(real) == 16 ? MIN(jitter->ulps, MOST_HALF_ULPS) : jitter->ulps;
    double size = MAX(ldexp(ulps, -fraction_bits_of(real)), least_error);
    LLVMValueRef error = build_error(jitter, real, size);
    return ir_binary(ir, LLVMFMul, real,
                     ir_binary(ir, LLVMFAdd, error, constant_like(ir, real, 1)));
}

static LLVMValueRef displace(struct jitter *jitter, LLVMValueRef real, double error)
{
    return ir_binary(jitter->ir, LLVMFAdd, real, build_error(jitter, real, error));
}

/* Each of these gives the result of an operation, with an error unless it is exact. */

static LLVMValueRef build_sum(struct jitter *jitter, LLVMValueRef a, LLVMValueRef b)
{
    struct ir *ir = jitter->ir;
    LLVMValueRef sum = ir_binary(ir, LLVMFAdd, a, b);
    LLVMValueRef is_exact =
        ir_binary(ir, LLVMAnd,
                  LLVMBuildFCmp(ir->builder, LLVMRealOEQ, ir_binary(ir, LLVMFSub, sum, a), b, ""),
                  LLVMBuildFCmp(ir->builder, LLVMRealOEQ, ir_binary(ir, LLVMFSub, sum, b), a, ""));
    return ir_select(ir, is_exact, sum, disturb(jitter, sum, 0));
}

static LLVMValueRef count_spare_bits(struct ir *ir, LLVMValueRef real)
{
    LLVMValueRef in[] = {
        ir_binary_int(ir, LLVMOr, bits_of(ir, real), INT64_C(1) << fraction_bits_of(real)),
        ir_int(ir->i1, 0)};
    return ir_intrinsic(ir, "llvm.cttz", in, COUNT(in));
}

static LLVMValueRef build_product(struct jitter *jitter, LLVMValueRef a, LLVMValueRef b)
{
    struct ir *ir = jitter->ir;
    LLVMValueRef product = ir_binary(ir, LLVMFMul, a, b);
    LLVMValueRef spare = ir_binary(ir, LLVMAdd, count_spare_bits(ir, a), count_spare_bits(ir, b));
    return ir_select(ir, ir_compare_int(ir, LLVMIntUGE, spare, fraction_bits_of(a)), product,
                     disturb(jitter, product, 0));
}

/* The call is made again, since its uses are to get the new result. */
static LLVMValueRef build_builtin(struct jitter *jitter, LLVMValueRef call, const char *name)
{
    bool is_read = text_has_prefix(name, "read_image"), has_coordinates = false;
    LLVMValueRef copy = LLVMInstructionClone(call);
    for (unsigned i = 0; i < ir_operand_count(call); i++) {
        LLVMValueRef operand = LLVMGetOperand(call, i);
        if (width_of(operand))
            LLVMSetOperand(copy, i,
                           is_read ? displace(jitter, operand, filter_error)
                                   : disturb(jitter, operand, 0));
        has_coordinates |= is_read && width_of(operand);
    }
    LLVMValueRef result = ir_insert(jitter->ir, copy);
    if (!width_of(result))
        return result;
    bool is_named_loose = text_has_any_prefix(name, loose_builtins, COUNT(loose_builtins));
    bool is_loose =
        is_named_loose || (!is_read && (LLVMGetFastMathFlags(call) & LLVMFastMathApproxFunc));
    result = disturb(jitter, result, is_loose || has_coordinates ? loose_error : 0);
    if (is_loose && text_has_any_prefix(is_named_loose ? strchr(name, '_') + 1 : name,
                                        loose_near_zero, COUNT(loose_near_zero)))
        result = displace(jitter, result, loose_error);
    return result;
}

/* The name, and then the parameters, of a built-in that rounds or that samples an image; or NULL.
 */
static const char *find_builtin(const struct unit *unit, LLVMValueRef inst)
{
    const char *name = ir_callee_name(inst);
    if (!text_has_prefix(name, "_Z") || !unit_is_library(unit, LLVMGetCalledValue(inst)))
        return NULL;
    name += 2 + strspn(name + 2, "0123456789");
    bool rounds =
        width_of(inst) && !text_has_any_prefix(name, exact_builtins, COUNT(exact_builtins));
    return rounds || text_has_prefix(name, "read_image") ? name : NULL;
}

static LLVMValueRef rebuild(const struct unit *unit, struct jitter *jitter, LLVMValueRef inst)
{
    struct ir *ir = jitter->ir;
    const char *builtin = find_builtin(unit, inst);
    LLVMOpcode opcode = ir_opcode(inst);
    bool is_fused = ir_is_intrinsic(inst, "llvm.fmuladd");
    if (!builtin && !is_fused && opcode != LLVMFAdd && opcode != LLVMFSub && opcode != LLVMFMul &&
        opcode != LLVMFDiv)
        return NULL;
    ir_before(ir, inst);
    if (builtin)
        return build_builtin(jitter, inst, builtin);
    LLVMValueRef a = LLVMGetOperand(inst, 0), b = LLVMGetOperand(inst, 1);
    if (is_fused)
        return build_sum(jitter, build_product(jitter, a, b), LLVMGetOperand(inst, 2));
    /* A GPU may not even get 30 / 10 right. */
    if (opcode == LLVMFDiv)
        return disturb(jitter, ir_binary(ir, LLVMFDiv, a, b), 0);
    if (opcode == LLVMFMul)
        return build_product(jitter, a, b);
    return build_sum(jitter, a, opcode == LLVMFSub ? LLVMBuildFNeg(ir->builder, b, "") : b);
}

void pass_jitter_rounding(struct unit *unit)
{
    struct jitter jitter = {&unit->ir, unit->variant.jitter_ulps,
                            unit_has(unit, VARIANT_OPPOSITE_JITTER), 0};
    FOR_EACH_FUNCTION(fn, unit->ir.module) {
        if (LLVMIsDeclaration(fn) || unit_is_library(unit, fn))
            continue;
        FOR_EACH_INST(inst, fn) {
            LLVMValueRef result = rebuild(unit, &jitter, inst);
            if (result)
                ir_replace(inst, result);
        }
    }
}
