/* A loop that is written twice: once without the checks that a test ahead of it makes needless, and
 * once with them, for when the test fails. Both copies use the same variables.
 *
 * Finds the accesses in a counted, innermost loop that move by equal steps, and a test before the
 * loop that they all stay in their objects.
 *
 * A value is `first + slope * u`, wrapping, where u goes from 0 to at most `span`. If the counter's
 * step is a constant then u counts iterations; otherwise it is how far the counter has come, which
 * saves a division. Where both ends, worked out without wrapping, are below a limit, so is all that
 * lies between. */
#include <inttypes.h>
#include <string.h>

#include "compiler/analysis/loop.h"
#include "compiler/portable/vendor.h"
#include "compiler/portable/writer.h"

/* Each walk holds a pointer in registers. */
enum { MOST_WALKS = 32, MOST_PARTS = 24 };

struct search {
    struct writer *writer;
    const struct cfg *cfg;
    int header;
    LLVMBasicBlockRef latch;
    struct quick_loop *loop;
    LLVMValueRef counter;
    const char *stride; /* its step, without the sign */
    bool counts_iterations;
    unsigned parts_left;
    struct text needs; /* the conditions on which the course in hand is right */
};

struct course {
    const char *first, *slope; /* a NULL slope is 0 */
};

static bool is_invariant(const struct search *search, LLVMValueRef value)
{
    return !cfg_is_in_loop(search->cfg, search->header, cfg_block_of(search->cfg, value));
}

static unsigned bits_of(LLVMValueRef value)
{
    unsigned bits = ir_int_bits(LLVMTypeOf(value));
    return bits == 32 || bits == 64 ? bits : 0;
}

/* What each iteration adds to a phi of the header, or NULL. */
static LLVMValueRef step_of(const struct search *search, LLVMValueRef phi)
{
    struct counter counter;
    return bits_of(phi) && loop_find_counter(search->cfg, phi, &counter) &&
                   counter.header == search->header && is_invariant(search, counter.step)
               ? counter.step
               : NULL;
}

struct ending {
    LLVMValueRef bound;
    unsigned orders;         /* of the counter to its bound, in which the loop goes on */
    bool is_signed, is_late; /* late: the counter is compared before its step */
};

unsigned orders_of_predicate(LLVMIntPredicate predicate)
{
    static const unsigned orders[] = {
        [LLVMIntEQ] = ORDER_EQUAL,  [LLVMIntNE] = ORDER_BELOW | ORDER_ABOVE,
        [LLVMIntUGT] = ORDER_ABOVE, [LLVMIntUGE] = ORDER_ABOVE | ORDER_EQUAL,
        [LLVMIntULT] = ORDER_BELOW, [LLVMIntULE] = ORDER_BELOW | ORDER_EQUAL,
        [LLVMIntSGT] = ORDER_ABOVE, [LLVMIntSGE] = ORDER_ABOVE | ORDER_EQUAL,
        [LLVMIntSLT] = ORDER_BELOW, [LLVMIntSLE] = ORDER_BELOW | ORDER_EQUAL};
    return orders[predicate];
}

static bool find_counter(struct search *search, struct ending *ending)
{
    struct loop_limit limit;
    if (!loop_read_limit(search->cfg, search->header, &limit))
        return false;
    *ending = (struct ending){.bound = limit.bound,
                              .orders = orders_of_predicate(limit.predicate),
                              .is_signed = limit.predicate >= LLVMIntSGT};
    FOR_EACH_PHI(phi, search->cfg->blocks[search->header].ref)
        if (step_of(search, phi) &&
            (limit.value == phi || limit.value == loop_next_value(search->cfg, phi))) {
            search->counter = phi;
            ending->is_late = limit.value == phi;
        }
    return search->counter;
}

/* The first value lets the loop go on, and no step can carry the counter round past its bound. */
static void need_steady_count(struct search *search, const struct ending *ending, const char *low,
                              const char *high, bool is_down)
{
    bool is_wide = bits_of(ending->bound) > 32, is_strict = !(ending->orders & ORDER_EQUAL);
    const char *type = !ending->is_signed ? "" : is_wide ? "(long)" : "(int)";
    uint64_t flips = (ending->is_signed ? UINT64_C(1) << 63 : 0) ^ (is_down ? 0 : UINT64_MAX);
    const char *room = text_format("(%s ^ 0x%" PRIx64 "%s)", is_down ? low : high,
                                   is_wide ? flips : flips >> 32, is_wide ? "ul" : "u");
    text_printf(&search->loop->test, " & (%s%s %s %s%s) & (%s - %d <= %s)", type, low,
                is_strict ? "<" : "<=", type, high, search->stride, is_strict, room);
}

static bool find_span(struct search *search)
{
    struct ending ending;
    if (!find_counter(search, &ending))
        return false;
    struct writer *writer = search->writer;
    LLVMValueRef step = step_of(search, search->counter);
    int64_t number = 0;
    bool is_fixed = ir_is_constant_int(step, &number), is_down = number < 0;
    unsigned bits = bits_of(step), orders = is_down ? orders_mirror(ending.orders) : ending.orders;
    bool is_exact = orders == (ORDER_BELOW | ORDER_ABOVE) && (number == 1 || number == -1);
    if ((is_fixed ? !number : ending.is_late) ||
        (!is_exact && (orders | ORDER_EQUAL) != (ORDER_BELOW | ORDER_EQUAL)))
        return false;
    const char *start = phi_inbox(writer, search->counter, 0);
    const char *bound = leaf_of(writer, ending.bound, 0);
    const char *low = is_down ? bound : start, *high = is_down ? start : bound;
    search->stride = text_format("(%s%s)", is_down ? "-" : "", leaf_of(writer, step, 0));
    search->counts_iterations = is_fixed;
    struct text *test = &search->loop->test;
    text_puts(test, "true");
    if (!is_exact)
        need_steady_count(search, &ending, low, high, is_down);
    const char *span = text_format("(%s - %s - %d) / %s + %d", high, low, !(orders & ORDER_EQUAL),
                                   is_fixed ? search->stride : "1", ending.is_late);
    if (bits > 32)
        text_printf(test, " & (%s <= UINT_MAX)", span);
    search->loop->span = span;
    return true;
}

static const char *join(const char *left, const char *sign, const char *right)
{
    return text_format("(%s %s %s)", left, sign, right);
}

static const char *cast(const char *types, const char *value)
{
    return value ? text_format("(%s%s)", types, value) : NULL;
}

/* Adds the conditions that both ends of a course are below `limit`. The distance between them is
 * held under 2^31, and so is a 32-bit limit, so a course that wraps around cannot meet them. */
static void need_below(struct search *search, struct course course, unsigned bits,
                       const char *limit)
{
    if (bits == 32)
        limit = text_format("LESSER(%s, 0x80000000u)", limit);
    text_printf(&search->needs, " & (%s < %s)", course.first, limit);
    if (!course.slope)
        return;
    if (bits > 32)
        text_printf(&search->needs, " & (%s == (ulong)(int)%s)", course.slope, course.slope);
    text_printf(&search->needs, " & IS_SHORT((int)%s, span) & (%s + %s * span < %s)", course.slope,
                course.first, course.slope, limit);
}

static bool follow(struct search *search, LLVMValueRef value, struct course *course);

static bool follow_cast(struct search *search, LLVMValueRef value, struct course *course)
{
    struct course from;
    if (!follow(search, LLVMGetOperand(value, 0), &from))
        return false;
    if (ir_opcode(value) == LLVMTrunc) {
        *course = (struct course){cast("(uint)", from.first), cast("(uint)", from.slope)};
        return true;
    }
    bool is_signed = ir_opcode(value) == LLVMSExt;
    const char *raised = is_signed ? join(from.first, "+", "0x40000000u") : from.first;
    need_below(search, (struct course){raised, from.slope}, 32, "UINT_MAX");
    *course = (struct course){cast(is_signed ? "(ulong)(int)" : "(ulong)", from.first),
                              cast("(ulong)(int)", from.slope)};
    return true;
}

static bool follow_binary(struct search *search, LLVMValueRef value, const char *sign,
                          struct course *course)
{
    struct course left, right;
    if (!follow(search, LLVMGetOperand(value, 0), &left) ||
        !follow(search, LLVMGetOperand(value, 1), &right))
        return false;
    *course = (struct course){join(left.first, sign, right.first), left.slope};
    if (strchr("+-", *sign)) {
        if (right.slope)
            course->slope = left.slope || *sign == '-'
                                ? join(left.slope ? left.slope : "0", sign, right.slope)
                                : right.slope;
        return true;
    }
    if (left.slope)
        course->slope = join(left.slope, sign, right.first);
    else if (right.slope)
        course->slope = join(left.first, sign, right.slope);
    return !right.slope || (!left.slope && *sign == '*');
}

static bool follow(struct search *search, LLVMValueRef value, struct course *course)
{
    struct writer *writer = search->writer;
    if (!bits_of(value) || !search->parts_left)
        return false;
    search->parts_left--;
    if (is_invariant(search, value)) {
        *course = (struct course){leaf_of(writer, value, 0), NULL};
        return true;
    }
    LLVMValueRef step = step_of(search, value);
    if (step) {
        const char *one = bits_of(value) > 32 ? "1ul" : "1u";
        *course = (struct course){phi_inbox(writer, value, 0),
                                  search->counts_iterations ? leaf_of(writer, step, 0) : one};
        return search->counts_iterations || value == search->counter;
    }
    LLVMOpcode opcode = ir_opcode(value);
    if (opcode == LLVMTrunc || opcode == LLVMSExt || opcode == LLVMZExt)
        return follow_cast(search, value, course);
    const char *sign = ir_is_sum(value)    ? "+"
                       : opcode == LLVMSub ? "-"
                       : opcode == LLVMMul ? "*"
                       : opcode == LLVMShl ? "<<"
                                           : NULL;
    return sign && follow_binary(search, value, sign, course);
}

static void add_walk(struct search *search, LLVMValueRef access, const struct reach *reach,
                     struct course course)
{
    struct writer *writer = search->writer;
    struct quick_loop *loop = search->loop;
    unsigned number = (unsigned)reach->limit.object;
    uint64_t scale = MAX(reach->limit.index_scale, 1);
    need_below(search, (struct course){object_offset(writer, number, course.first), course.slope},
               bits_of(reach->position), reach_limit(writer, reach));
    const char *proof = claim_inside(writer, access, number);
    text_printf(&loop->test, "\n        & (%s || (true%s))", proof, search->needs.bytes);
    text_printf(&loop->proofs, "%s%s", loop->walks.count ? " && " : "", proof);
    const char *pointer = text_format("walk%u", writer->variable_count++);
    text_printf(&writer->variables, "    %s uchar *%s;\n", object_space_name(writer, number),
                pointer);
    text_printf(&loop->start, "%s = o%u + (long)%s * %" PRIu64 "; ", pointer, number, course.first,
                scale);
    if (course.slope)
        text_printf(&loop->advance, "%s += (long)((int)%s * %" PRIu64 "ul * %s); ", pointer,
                    course.slope, scale, search->counts_iterations ? "1" : search->stride);
    ARRAY_PUSH(&loop->walks, (struct walk){access, pointer});
}

/* Work-items that took different copies of a barrier or a sub-group function would not meet, and
 * those that talk through volatile memory may count on keeping in step. */
static bool may_be_written_twice(LLVMValueRef inst)
{
    struct access access;
    struct signature signature;
    if (access_read(inst, &access))
        return !(access.flags & (ACCESS_VOLATILE | ACCESS_ATOMIC)) && access.op != OP_ATOMIC;
    if (vendor_read_call(inst, &signature))
        return !strstr(signature.name, "group_") && !strstr(signature.name, "barrier") &&
               !strstr(signature.name, "fence") && !vendor_is_atomic(&signature);
    return !LLVMIsACallInst(inst) || LLVMIsAIntrinsicInst(inst) ||
           (op_of(inst) != OP_NONE && op_of(inst) != OP_BARRIER);
}

static bool can_be_copied(struct search *search)
{
    const struct cfg_block *blocks = search->cfg->blocks;
    ARRAY_FOR_EACH(pred, &blocks[search->header].preds)
        if (cfg_is_in_loop(search->cfg, search->header, *pred)) {
            if (search->latch)
                return false;
            search->latch = blocks[*pred].ref;
            search->loop->latch = *pred;
        }
    for (int i = search->header; i <= blocks[search->header].loop_end; i++)
        FOR_EACH_INST_IN(inst, blocks[i].ref) {
            if (blocks[i].loop != search->header || !may_be_written_twice(inst))
                return false;
            search->loop->length++;
        }
    return search->latch;
}

void quick_loop_find(struct writer *writer, const struct cfg *cfg, int header,
                     struct quick_loop *loop)
{
    struct search search = {.writer = writer, .cfg = cfg, .header = header, .loop = loop};
    *loop = (struct quick_loop){0};
    if (!can_be_copied(&search) || !find_span(&search))
        return;
    FOR_EACH_INST_IN_LOOP(inst, cfg, header) {
        struct reach reach;
        struct course course;
        search.parts_left = MOST_PARTS;
        if (loop->walks.count < MOST_WALKS && reach_read(writer, inst, &reach) &&
            follow(&search, reach.position, &course))
            add_walk(&search, inst, &reach, course);
        text_free(&search.needs);
    }
}

void quick_loop_free(struct quick_loop *loop)
{
    text_free(&loop->test);
    text_free(&loop->proofs);
    text_free(&loop->start);
    text_free(&loop->advance);
    ARRAY_FREE(&loop->walks);
}
