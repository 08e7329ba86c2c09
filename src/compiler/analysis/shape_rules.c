/* The shape of one instruction's result, from the shapes of its operands.
 *
 * Sums and multiples of affine values are affine. Widening, masking, dividing and clamping keep a
 * value affine only between steps. Where lane 0's alignment rules a step out, the shape stays
 * exact; where a step is merely rare, it becomes likely, with a guess for the vectoriser to test.
 */
#include "compiler/analysis/range.h"
#include "compiler/analysis/shape.h"
#include "compiler/ir/ops.h"

enum {
    MAX_LIKELY_DEPTH = 16, /* instructions whose tests may pile up on one value */
    MAX_STRIDE = 1 << 24,  /* keeps the products of strides exact */
};

static const struct shape varying = {.kind = SHAPE_VARYING}, uniform = {.kind = SHAPE_UNIFORM};

struct rule {
    const struct shapes *shapes;
    LLVMValueRef inst;
    unsigned bits; /* of the first operand */
    struct shape in[2];
    unsigned lead;   /* the operand that is not uniform, or 0 */
    bool has_number; /* whether the other one is a constant */
    int64_t number;
};

LLVMOpcode shape_opcode(LLVMValueRef inst)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(inst);
    if (ir_is_sum(inst))
        return LLVMAdd;
    if (opcode == LLVMZExt && LLVMGetNNeg(inst))
        return LLVMSExt;
    return op_of(inst) == OP_DIVIDE ? (LLVMOpcode)op_constant(inst, 2) : opcode;
}

static uint64_t span_of(const struct rule *rule)
{
    return (uint64_t)llabs(rule->in[rule->lead].stride) * (rule->shapes->width - 1);
}

/* Whether the lanes of the leading operand differ only in bits that are zero in lane 0. */
static bool is_carry_free(const struct rule *rule)
{
    struct shape lead = rule->in[rule->lead];
    return lead.stride >= 0 && span_of(rule) >> MIN(lead.zeros, rule->bits - 1) == 0;
}

/* Whether the operand of an extension cannot wrap around from one lane to the next. The inactive
 * lanes of a likely value may lie on its line and yet outside its range. */
static bool cannot_wrap(const struct rule *rule, LLVMOpcode extension)
{
    struct range range = range_of(rule->shapes->unit, LLVMGetOperand(rule->inst, 0));
    int64_t span = (int64_t)span_of(rule), margin = rule->in[0].kind == SHAPE_LIKELY ? span : 0,
            half = INT64_C(1) << (rule->bits - 1);
    return range.low >= (extension == LLVMSExt ? -half : 0) + margin &&
           range.high < half - margin && (range_spread(range) + span_of(rule)) >> rule->bits == 0;
}

/* A linear result, as sure as the operands are. */
static struct shape linear(const struct rule *rule, int64_t stride, unsigned zeros)
{
    unsigned bits = ir_int_bits(LLVMTypeOf(rule->inst)), unused = 64 - bits;
    stride = (int64_t)((uint64_t)stride << unused) >> unused;
    struct shape shape = {
        .kind = stride ? SHAPE_AFFINE : SHAPE_UNIFORM, .stride = stride, .zeros = MIN(zeros, bits)};
    for (unsigned i = 0; i < 2; i++)
        if (rule->in[i].kind == SHAPE_LIKELY) {
            shape.kind = SHAPE_LIKELY;
            shape.depth = MAX(shape.depth, rule->in[i].depth + 1);
            shape.is_doubtful |= rule->in[i].is_doubtful;
            shape.stray = MAX(shape.stray, rule->in[i].stray);
        }
    bool is_too_far = stride > MAX_STRIDE || stride < -MAX_STRIDE || shape.depth > MAX_LIKELY_DEPTH;
    return is_too_far || (bits == 1 && shape.kind != SHAPE_UNIFORM) ? varying : shape;
}

/* LLVM also writes clamps as arithmetic that saturates, and a mirror as an absolute value. */
static enum guess clamp_guess(LLVMValueRef inst)
{
    static const struct {
        const char *name;
        enum guess guess;
    } clamps[] = {{"llvm.smin", GUESS_SIGNED_ENDS},       {"llvm.smax", GUESS_SIGNED_ENDS},
                  {"llvm.umin", GUESS_UNSIGNED_ENDS},     {"llvm.umax", GUESS_UNSIGNED_ENDS},
                  {"llvm.usub.sat", GUESS_UNSIGNED_ENDS}, {"llvm.uadd.sat", GUESS_UNSIGNED_ENDS},
                  {"llvm.abs", GUESS_SIGNED_ENDS}};
    for (size_t i = 0; LLVMIsAIntrinsicInst(inst) && i < COUNT(clamps); i++)
        if (ir_is_intrinsic(inst, clamps[i].name))
            return clamps[i].guess;
    return GUESS_NONE;
}

static enum stray stray_of(LLVMValueRef inst)
{
    LLVMOpcode opcode = shape_opcode(inst);
    if (LLVMIsACastInst(inst) || opcode == LLVMLShr || opcode == LLVMAShr)
        return ir_int_bits(LLVMTypeOf(LLVMGetOperand(inst, 0))) < 32 ? STRAY_ANYWHERE : STRAY_NEVER;
    return clamp_guess(inst) != GUESS_NONE && !ir_is_intrinsic(inst, "llvm.abs") ? STRAY_CLAMPED
                                                                                 : STRAY_ANYWHERE;
}

static struct shape guessed(const struct rule *rule, int64_t stride, enum guess guess,
                            bool is_doubtful)
{
    struct shape shape = linear(rule, stride, 0);
    if (shape.kind == SHAPE_VARYING || span_of(rule) >> (rule->bits - 1))
        return varying;
    shape.kind = SHAPE_LIKELY;
    shape.guess = guess;
    shape.operand = rule->lead;
    shape.is_doubtful |= is_doubtful;
    shape.stray = MAX(shape.stray, stray_of(rule->inst));
    return shape;
}

static struct shape derive_and(const struct rule *rule)
{
    struct shape lead = rule->in[rule->lead];
    LLVMValueRef mask = LLVMGetOperand(rule->inst, !rule->lead);
    uint64_t span = span_of(rule), bits = (uint64_t)rule->number;
    if (!rule->has_number) {
        bool is_high = (ir_opcode(mask) == LLVMSub && LLVMIsNull(LLVMGetOperand(mask, 0))) ||
                       ir_opcode(mask) == LLVMShl;
        return guessed(rule, is_high ? 0 : lead.stride, is_high ? GUESS_HIGH_MASK : GUESS_LOW_MASK,
                       true);
    }
    uint64_t moving = (UINT64_MAX >> __builtin_clzll(span)) &
                      -(UINT64_C(1) << ir_trailing_zeros((uint64_t)lead.stride));
    unsigned low = ir_trailing_zeros(bits);
    bool keeps = (bits & moving) == moving, drops = (bits & moving) == 0;
    if (is_carry_free(rule) && (keeps || drops))
        return linear(rule, keeps ? lead.stride : 0, MAX(lead.zeros, low));
    uint64_t past = bits + (bits & -bits);
    if (past & (past - 1)) /* not one run of ones */
        return varying;
    if (keeps && (!past || past > 2 * span))
        return guessed(rule, lead.stride, GUESS_ENDS, past && past < 16 * span);
    return low < 64 && UINT64_C(1) << low > 2 * span ? guessed(rule, 0, GUESS_ENDS, true) : varying;
}

static struct shape derive_shift_right(const struct rule *rule, enum guess ends)
{
    struct shape lead = rule->in[0];
    if (!rule->has_number)
        return guessed(rule, 0, ends, true);
    unsigned shift = (unsigned)rule->number & 63,
             zeros = lead.zeros > shift ? lead.zeros - shift : 0;
    bool is_divisible = ir_trailing_zeros((uint64_t)lead.stride) >= shift;
    if (is_carry_free(rule) && (is_divisible || span_of(rule) >> shift == 0))
        return linear(rule, is_divisible ? lead.stride >> shift : 0, zeros);
    if (is_divisible)
        return guessed(rule, lead.stride >> shift, ends, false);
    return 2 * span_of(rule) >> shift == 0 ? guessed(rule, 0, ends, true) : varying;
}

static struct shape derive_division(const struct rule *rule, LLVMOpcode opcode)
{
    bool is_remainder = opcode == LLVMURem || opcode == LLVMSRem,
         is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    if (rule->has_number && (uint64_t)rule->number <= 2 * span_of(rule))
        return varying;
    return guessed(rule, is_remainder ? rule->in[0].stride : 0,
                   is_signed ? GUESS_SIGNED_ENDS : GUESS_UNSIGNED_ENDS, true);
}

/* If the bound is aligned to the span of the lanes, they all lie on the same side of it, and the
 * result is uniform. */
static struct shape derive_comparison(const struct rule *rule)
{
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(rule->inst);
    bool is_below = predicate == LLVMIntULT || predicate == LLVMIntSLT || predicate == LLVMIntUGE ||
                    predicate == LLVMIntSGE;
    if (rule->in[rule->lead].kind != SHAPE_AFFINE || !is_carry_free(rule) ||
        predicate == LLVMIntEQ || predicate == LLVMIntNE)
        return varying;
    unsigned zeros = rule->in[!rule->lead].zeros;
    if (is_below == rule->lead) /* x <= bound is x < bound + 1 */
        zeros = rule->has_number ? ir_trailing_zeros((uint64_t)rule->number + 1) : 0;
    return span_of(rule) >> MIN(zeros, 63) == 0 ? uniform : varying;
}

/* One operand has a stride, and the other is uniform. */
static struct shape derive_from_lead(const struct rule *rule, LLVMOpcode opcode)
{
    struct shape lead = rule->in[rule->lead];
    unsigned shift = (unsigned)rule->number & 63;
    switch (opcode) {
    case LLVMMul:
        return rule->has_number
                   ? linear(rule, (int64_t)((uint64_t)lead.stride * (uint64_t)rule->number),
                            lead.zeros + rule->in[!rule->lead].zeros)
                   : varying;
    case LLVMShl:
        return rule->has_number && !rule->lead
                   ? linear(rule, (int64_t)((uint64_t)lead.stride << shift), lead.zeros + shift)
                   : varying;
    case LLVMXor:
        if (rule->has_number && rule->number == -1)
            return linear(rule, -lead.stride, 0);
        __attribute__((fallthrough));
    case LLVMOr: {
        unsigned zeros = MIN(lead.zeros, rule->in[!rule->lead].zeros);
        return is_carry_free(rule) && span_of(rule) >> MIN(zeros, 63) == 0
                   ? linear(rule, lead.stride, zeros)
                   : varying;
    }
    case LLVMTrunc:
    case LLVMFreeze:
        return linear(rule, lead.stride, lead.zeros);
    case LLVMSExt:
    case LLVMZExt:
        return is_carry_free(rule) || cannot_wrap(rule, opcode)
                   ? linear(rule, lead.stride, lead.zeros)
                   : guessed(rule, lead.stride, GUESS_ENDS, false);
    case LLVMAnd:
        return derive_and(rule);
    case LLVMLShr:
    case LLVMAShr:
        return rule->lead ? varying
                          : derive_shift_right(rule, opcode == LLVMAShr ? GUESS_SIGNED_ENDS
                                                                        : GUESS_UNSIGNED_ENDS);
    case LLVMICmp:
        return derive_comparison(rule);
    default:
        break;
    }
    if (ir_is_division(opcode))
        return rule->lead ? varying : derive_division(rule, opcode);
    enum guess guess = clamp_guess(rule->inst);
    bool is_subtracted = rule->lead && ir_is_intrinsic(rule->inst, "llvm.usub.sat");
    return guess == GUESS_NONE ? varying
                               : guessed(rule, is_subtracted ? -lead.stride : lead.stride, guess,
                                         ir_is_intrinsic(rule->inst, "llvm.abs"));
}

static unsigned strideless_zeros(const struct rule *rule, LLVMOpcode opcode)
{
    unsigned left = rule->in[0].zeros, right = rule->in[1].zeros;
    switch (opcode) {
    case LLVMMul:
        return left + right;
    case LLVMShl:
        return left + (rule->has_number ? (unsigned)rule->number & 63 : 0);
    case LLVMAnd:
        return MAX(left, right);
    case LLVMSExt:
    case LLVMZExt:
    case LLVMTrunc:
        return left;
    default:
        return 0;
    }
}

/* The lesser or greater of two lines that go opposite ways is a mirror at an edge. */
static struct shape derive_mirror(struct rule *rule)
{
    if (rule->in[0].stride != -rule->in[1].stride ||
        !(ir_is_intrinsic(rule->inst, "llvm.smin") || ir_is_intrinsic(rule->inst, "llvm.smax")))
        return varying;
    rule->lead = rule->in[1].stride > 0;
    struct shape shape = guessed(rule, rule->in[rule->lead].stride, GUESS_CHOICE, true);
    shape.stray = STRAY_ANYWHERE;
    return shape;
}

static bool is_small_int(LLVMValueRef value)
{
    unsigned bits = ir_int_bits(LLVMTypeOf(value));
    return bits && bits <= 64;
}

static struct shape derive_integer(const struct shapes *shapes, LLVMValueRef inst)
{
    struct rule rule = {
        shapes, inst, ir_int_bits(LLVMTypeOf(LLVMGetOperand(inst, 0))), {uniform, uniform}, 0,
        false,  0};
    unsigned count = MIN(ir_operand_count(inst), 2);
    for (unsigned i = 0; i < count; i++)
        if (!shape_is_linear(rule.in[i] = shape_of(shapes, LLVMGetOperand(inst, i))))
            return varying;
    rule.lead = rule.in[1].stride != 0;
    rule.has_number =
        count == 2 && ir_is_constant_int(LLVMGetOperand(inst, !rule.lead), &rule.number);
    LLVMOpcode opcode = shape_opcode(inst);
    if (opcode == LLVMAdd || opcode == LLVMSub)
        return linear(&rule, rule.in[0].stride + (opcode == LLVMAdd ? 1 : -1) * rule.in[1].stride,
                      MIN(rule.in[0].zeros, rule.in[1].zeros));
    if (!rule.in[rule.lead].stride)
        return linear(&rule, 0, strideless_zeros(&rule, opcode));
    return rule.in[!rule.lead].kind == SHAPE_UNIFORM ? derive_from_lead(&rule, opcode)
                                                     : derive_mirror(&rule);
}

/* A select on a comparison of indices is a clamp or a wrap-around, which most vectors do not meet.
 */
static struct shape derive_select(const struct shapes *shapes, LLVMValueRef select)
{
    LLVMValueRef condition = LLVMGetOperand(select, 0);
    struct rule rule = {.shapes = shapes, .inst = select, .bits = ir_int_bits(LLVMTypeOf(select))};
    for (unsigned i = 0; i < 2; i++)
        if (!shape_is_linear(rule.in[i] = shape_of(shapes, LLVMGetOperand(select, i + 1))))
            return varying;
    if (shape_is_uniform(shapes, condition))
        return rule.in[0].stride == rule.in[1].stride
                   ? linear(&rule, rule.in[0].stride, MIN(rule.in[0].zeros, rule.in[1].zeros))
                   : varying;
    /* Of the two sides of a mirror, the one that ascends is the usual one. */
    rule.lead = rule.in[1].stride > 0 || (rule.in[1].stride && rule.in[0].stride <= 0);
    if (!rule.in[rule.lead].stride || !LLVMIsAICmpInst(condition) ||
        !shape_is_linear(shape_of(shapes, LLVMGetOperand(condition, 0))) ||
        !shape_is_linear(shape_of(shapes, LLVMGetOperand(condition, 1))))
        return varying;
    struct shape shape =
        guessed(&rule, rule.in[rule.lead].stride, GUESS_CHOICE, rule.in[!rule.lead].stride != 0);
    shape.operand++;
    return shape;
}

static struct shape derive_query(const struct shapes *shapes, LLVMValueRef query)
{
    const struct unit *unit = shapes->unit;
    uint64_t what = op_constant(query, 0), dim = op_constant(query, 1);
    bool is_id = what == QUERY_GLOBAL_ID || what == QUERY_LOCAL_ID;
    if (what != QUERY_ITEM_INDEX && !(is_id && unit_extent(unit, (unsigned)dim) != 1))
        return uniform;
    if (shapes->lane_dim == ALL_DIMS)
        return varying;
    if (is_id && dim != shapes->lane_dim)
        return uniform;
    /* Vectors start at multiples of the width, and so do the groups that the device chooses freely.
     */
    unsigned zeros = is_id ? ir_trailing_zeros(shapes->width) : 0;
    if (what == QUERY_GLOBAL_ID && !unit_is_regrouped(unit))
        zeros = unit->variant.local_size[dim]
                    ? MIN(zeros, ir_trailing_zeros(unit->variant.local_size[dim]))
                    : 0;
    if (what == QUERY_GLOBAL_ID && !unit_has(unit, VARIANT_NO_OFFSET))
        zeros = 0;
    return (struct shape){.kind = SHAPE_AFFINE, .stride = 1, .zeros = zeros};
}

/* Whether lanes may get different results from equal operands. */
static bool is_personal(const struct shapes *shapes, LLVMValueRef inst, enum op op)
{
    const struct unit *unit = shapes->unit;
    struct access access;
    if (access_read(inst, &access)) {
        /* The lanes of a vector load at one moment, but the vectors of a group in turn. */
        bool may_change = op == OP_VOLATILE_LOAD || unit->may_wait || access.flags & ACCESS_RACY;
        return op == OP_ATOMIC || (may_change && shapes->lane_dim == ALL_DIMS) ||
               access_may_be_private(unit, &access);
    }
    if (op == OP_ADDRESS) {
        const struct object *object = unit_object(unit, LLVMGetOperand(inst, 0));
        return object ? object->home == HOME_PRIVATE : unit->has_loose_private;
    }
    return op == OP_WATCH || op == OP_NOTICE || op == OP_PRINT || op == OP_BALLOT ||
           op == OP_ALONE || op == OP_PARAMETER;
}

static bool is_integer_arithmetic(LLVMValueRef inst, enum op op)
{
    bool is_arithmetic = op == OP_DIVIDE || LLVMIsABinaryOperator(inst) || LLVMIsACastInst(inst) ||
                         LLVMIsAICmpInst(inst) || LLVMIsAFreezeInst(inst) ||
                         clamp_guess(inst) != GUESS_NONE;
    return is_arithmetic && is_small_int(inst) && is_small_int(LLVMGetOperand(inst, 0));
}

struct shape shape_derive(const struct shapes *shapes, LLVMValueRef inst)
{
    enum op op = op_of(inst);
    bool is_one_vector = shapes->lane_dim != ALL_DIMS;
    if (op == OP_QUERY)
        return derive_query(shapes, inst);
    if (is_one_vector && (op == OP_BALLOT ||
                          (op == OP_SHUFFLE && shape_is_uniform(shapes, LLVMGetOperand(inst, 1)))))
        return uniform;
    if (is_integer_arithmetic(inst, op))
        return derive_integer(shapes, inst);
    if (LLVMIsASelectInst(inst) && is_small_int(inst))
        return derive_select(shapes, inst);
    for (unsigned i = 0; i < ir_operand_count(inst); i++)
        if (!shape_is_uniform(shapes, LLVMGetOperand(inst, i)))
            return varying;
    return is_personal(shapes, inst, op) ? varying : uniform;
}
