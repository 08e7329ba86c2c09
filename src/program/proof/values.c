#include "program/proof/values.h"

#include "base/macros.h"

/* Of the `and`s and `or`s in one condition, which may share their operands. */
enum { MAX_CONDITION_PARTS = 48 };
enum { MOST_RECALLED_FACTS = 16 };

static wide power(unsigned exponent)
{
    return (wide)1 << exponent;
}

struct form_span span_of_type(unsigned bits, bool is_signed)
{
    return is_signed ? (struct form_span){-power(bits - 1), power(bits - 1) - 1}
                     : (struct form_span){0, power(bits) - 1};
}

static bool is_within(struct form_span inner, struct form_span outer)
{
    return inner.low >= outer.low && inner.high <= outer.high;
}

struct outline outline_join(struct outline one, struct outline other)
{
    return (struct outline){
        {MIN(one.span.low, other.span.low), MAX(one.span.high, other.span.high)},
        MIN(one.zeros, other.zeros)};
}

static unsigned bits_of(const struct values *values, uint32_t slot)
{
    return values->slots[slot].step->bits;
}

/* Moves a form, and its span, by the whole turns that bring its least value into `type`. */
static bool turn_into(struct form *form, struct form_span span, unsigned bits,
                      struct form_span type)
{
    wide turns = (span.low - type.low) >> bits;
    if (span.high - turns * power(bits) > type.high)
        return false;
    form->constant -= turns * power(bits);
    return true;
}

bool values_fit(struct values *values, struct form *form, unsigned bits, struct form_span type)
{
    return turn_into(form, facts_rough_span(&values->facts, form), bits, type) ||
           turn_into(form, facts_span(&values->facts, form), bits, type);
}

static wide wrap(wide number, unsigned bits)
{
    return (int64_t)((uint64_t)number << (64 - bits)) >> (64 - bits);
}

void values_set(struct values *values, uint32_t slot, struct form form)
{
    unsigned bits = bits_of(values, slot);
    struct form *own = &values->slots[slot].form;
    *own = form_of_number(wrap(form.constant, bits));
    for (unsigned i = 0; i < form.count; i++)
        if (wrap(form.factors[i], bits)) {
            own->atoms[own->count] = form.atoms[i];
            own->factors[own->count++] = (int64_t)wrap(form.factors[i], bits);
        }
}

static struct form make_atom(struct values *values, uint32_t slot, enum slot_atom which,
                             struct outline outline)
{
    wide unit = power(outline.zeros);
    struct form_span span = {-wide_floor(-outline.span.low, unit),
                             wide_floor(outline.span.high, unit)};
    /* An empty span is that of code which cannot be reached. */
    if (span.low >= span.high)
        return form_of_number(span.low * unit);
    uint32_t atom = ATOMS_PER_SLOT * slot + which;
    values->facts.atoms[atom] = (struct atom){.span = span, .block = values->slots[slot].block};
    return form_of_atom(atom, (int64_t)unit);
}

void values_set_outline(struct values *values, uint32_t slot, struct outline outline)
{
    unsigned bits = bits_of(values, slot);
    if (!is_within(outline.span, span_of_type(bits, true)))
        outline.span = span_of_type(bits, true);
    outline.zeros = MIN(outline.zeros, bits - 1);
    values->slots[slot].form = make_atom(values, slot, ATOM_OWN, outline);
}

static void set_unknown(struct values *values, uint32_t slot, unsigned zeros)
{
    values_set_outline(values, slot, (struct outline){span_of_type(64, true), zeros});
}

void values_forget(struct values *values, uint32_t slot, unsigned zeros)
{
    unsigned bits = bits_of(values, slot);
    struct outline any = {span_of_type(bits, true), MIN(zeros, bits - 1)};
    values->slots[slot].form = make_atom(values, slot, ATOM_FORGOTTEN, any);
}

/* A value that may have wrapped around becomes an atom, so that a test of it still tells something.
 */
bool values_read(struct values *values, uint32_t slot, bool is_signed, struct form *form)
{
    unsigned bits = bits_of(values, slot);
    *form = values->slots[slot].form;
    if (values_fit(values, form, bits, span_of_type(bits, is_signed)))
        return true;
    if (!is_signed)
        return false;
    values_forget(values, slot, form_zeros(form));
    *form = values->slots[slot].form;
    return true;
}

bool values_read_constant(struct values *values, uint32_t slot, wide *number)
{
    struct form_span span = facts_rough_span(&values->facts, &values->slots[slot].form);
    *number = wrap(span.low, bits_of(values, slot));
    return span.low == span.high;
}

struct outline values_outline(struct values *values, uint32_t slot)
{
    unsigned bits = bits_of(values, slot);
    struct form form = values->slots[slot].form;
    struct form_span type = span_of_type(bits, true);
    if (!values_fit(values, &form, bits, type))
        return (struct outline){type, form_zeros(&form)};
    struct form_span span = facts_span(&values->facts, &form);
    return (struct outline){span, form_zeros(&form)};
}

/* Sets the result to `one` times `factor` plus `other` times `other_factor`. */
static void combine(struct values *values, uint32_t result, const struct form *one, wide factor,
                    const struct form *other, wide other_factor)
{
    struct form sum = {0};
    if (form_add(&sum, one, factor) && form_add(&sum, other, other_factor))
        values_set(values, result, sum);
    else
        set_unknown(values, result, MIN(form_zeros(one), form_zeros(other)));
}

static void multiply(struct values *values, uint32_t result, struct outline one,
                     struct outline other)
{
    wide corners[] = {one.span.low * other.span.low, one.span.low * other.span.high,
                      one.span.high * other.span.low, one.span.high * other.span.high};
    struct outline product = {{corners[0], corners[0]}, MIN(one.zeros + other.zeros, 32U)};
    for (size_t i = 1; i < COUNT(corners); i++)
        product.span = (struct form_span){MIN(product.span.low, corners[i]),
                                          MAX(product.span.high, corners[i])};
    values_set_outline(values, result, product);
}

static void compute_product(struct values *values, const struct sketch_step *step)
{
    const struct form *a = &values->slots[step->a].form, *b = &values->slots[step->b].form;
    struct form_span narrow = span_of_type(24, step->is_signed);
    wide factor;
    if (step->op == SKETCH_MUL24 && (!is_within(values_outline(values, step->a).span, narrow) ||
                                     !is_within(values_outline(values, step->b).span, narrow)))
        set_unknown(values, step->result, 0);
    else if (values_read_constant(values, step->b, &factor))
        combine(values, step->result, a, factor, a, 0);
    else if (values_read_constant(values, step->a, &factor))
        combine(values, step->result, b, factor, b, 0);
    else
        multiply(values, step->result, values_outline(values, step->a),
                 values_outline(values, step->b));
}

/* A number is `divisor` times `quotient`, plus `remainder`, which is not negative. */
struct division {
    struct form quotient, remainder;
};

static bool is_division(struct knowledge *facts, struct form dividend, wide divisor,
                        const struct division *parts)
{
    return is_within(facts_rough_span(facts, &parts->remainder),
                     (struct form_span){0, divisor - 1}) &&
           form_add(&dividend, &parts->quotient, -divisor) &&
           form_add(&dividend, &parts->remainder, -1) &&
           is_within(facts_span(facts, &dividend), (struct form_span){0, 0});
}

/* `i / width` and `i % width` must share their atoms, or they would not add up to i again. The
 * first of them has left a fact with two more terms than i. */
static bool recall_division(struct knowledge *facts, const struct form *dividend, wide divisor,
                            struct division *parts)
{
    for (size_t age = 1; age <= MIN(facts->known.count, (size_t)MOST_RECALLED_FACTS); age++) {
        const struct form *fact = &facts->known.items[facts->known.count - age].form;
        struct form rest = *dividend;
        if (fact->count != rest.count + 2 || !form_add(&rest, fact, -1) || rest.count != 2)
            continue;
        unsigned quotient = rest.atoms[1] < rest.atoms[0];
        struct division found = {form_of_atom(rest.atoms[quotient], 1),
                                 form_of_atom(rest.atoms[!quotient], rest.factors[!quotient])};
        if (is_division(facts, *dividend, divisor, &found)) {
            *parts = found;
            return true;
        }
    }
    return false;
}

/* Terms that the divisor goes into pass straight to the quotient. What is left takes two atoms,
 * unless it stays between two multiples of the divisor. */
static struct division divide(struct values *values, uint32_t result, const struct form *dividend,
                              wide divisor)
{
    struct division parts = {.remainder = form_of_number(dividend->constant)};
    for (unsigned i = 0; i < dividend->count; i++) {
        bool is_whole = dividend->factors[i] % divisor == 0;
        struct form *part = is_whole ? &parts.quotient : &parts.remainder;
        part->atoms[part->count] = dividend->atoms[i];
        part->factors[part->count++] = (int64_t)(dividend->factors[i] / (is_whole ? divisor : 1));
    }
    struct form_span span = facts_span(&values->facts, &parts.remainder);
    wide least = wide_floor(span.low, divisor);
    if (least == wide_floor(span.high, divisor)) {
        parts.quotient.constant = least;
        parts.remainder.constant -= least * divisor;
        return parts;
    }
    if (recall_division(&values->facts, dividend, divisor, &parts))
        return parts;
    span = facts_span(&values->facts, dividend);
    span = (struct form_span){wide_floor(span.low, divisor), wide_floor(span.high, divisor)};
    unsigned zeros = MIN(form_zeros(dividend), form_zeros(&(struct form){.constant = divisor}));
    parts.quotient = make_atom(values, result, ATOM_OWN, (struct outline){span, 0});
    parts.remainder =
        make_atom(values, result, ATOM_REMAINDER, (struct outline){{0, divisor - 1}, zeros});
    struct form error = *dividend;
    if (form_add(&error, &parts.quotient, -divisor) && form_add(&error, &parts.remainder, -1))
        facts_assume_span(&values->facts, &error, (struct form_span){0, 0});
    return parts;
}

/* The bounds of an operand as the step reads it. False if it has no form. */
static bool read_span(struct values *values, uint32_t slot, bool is_signed, struct form *form,
                      struct form_span *span)
{
    bool has_form = values_read(values, slot, is_signed, form);
    *span =
        has_form ? facts_span(&values->facts, form) : span_of_type(bits_of(values, slot), false);
    return has_form;
}

/* Shifts round down, and signed divisions towards zero. */
static void compute_quotient(struct values *values, const struct sketch_step *step,
                             struct form_span by)
{
    struct form dividend;
    struct form_span span;
    bool has_form = read_span(values, step->a, step->is_signed, &dividend, &span);
    bool rounds_down = step->op == SKETCH_SHIFT_RIGHT || span.low >= 0;
    if (has_form && by.low == by.high && rounds_down) {
        struct division parts = divide(values, step->result, &dividend, by.low);
        values_set(values, step->result,
                   step->op == SKETCH_REMAINDER ? parts.remainder : parts.quotient);
        return;
    }
    if (step->op == SKETCH_REMAINDER)
        span =
            (struct form_span){span.low < 0 ? 1 - by.high : 0, MIN(MAX(span.high, 0), by.high - 1)};
    else
        span = (struct form_span){span.low < 0 ? wide_floor(span.low, by.low) : span.low / by.high,
                                  span.high < 0 ? 0 : span.high / by.low};
    values_set_outline(values, step->result, (struct outline){span, 0});
}

static void compute_division(struct values *values, const struct sketch_step *step)
{
    struct form divisor;
    struct form_span span;
    read_span(values, step->b, step->is_signed, &divisor, &span);
    if (span.low > 0 && span.low <= span.high)
        compute_quotient(values, step, span);
    else
        set_unknown(values, step->result, 0);
}

static void compute_shift(struct values *values, const struct sketch_step *step)
{
    const struct form *a = &values->slots[step->a].form;
    struct form_span count = values_outline(values, step->b).span;
    if (count.low < 0 || count.high >= step->bits || count.low > count.high) {
        set_unknown(values, step->result, 0);
        return;
    }
    struct form_span by = {power((unsigned)count.low), power((unsigned)count.high)};
    if (step->op == SKETCH_SHIFT_RIGHT)
        compute_quotient(values, step, by);
    else if (by.low == by.high)
        combine(values, step->result, a, by.low, a, 0);
    else
        multiply(values, step->result, values_outline(values, step->a),
                 (struct outline){by, (unsigned)count.low});
}

/* The least number of all ones that is not below a number which is not negative. */
static wide fill_ones(wide number)
{
    return number ? power(64 - (unsigned)__builtin_clzll((uint64_t)number)) - 1 : 0;
}

/* A mask of the low bits gives a remainder, and one of all the others a multiple. */
static bool compute_mask(struct values *values, const struct sketch_step *step, wide mask)
{
    struct form form = values->slots[step->a].form;
    if (!values_fit(values, &form, step->bits, span_of_type(step->bits, true)))
        return false;
    struct form_span span = facts_span(&values->facts, &form);
    wide used = span.low >= 0 && span.high >= 0 ? fill_ones(span.high) : -1;
    mask &= used;
    wide unit = mask & -mask;
    if (!mask) {
        values_set(values, step->result, form_of_number(0));
    } else if ((mask | (unit - 1)) == used) {
        struct division parts = divide(values, step->result, &form, unit);
        combine(values, step->result, &parts.quotient, unit, &form, 0);
    } else if (mask > 0 && mask == fill_ones(mask)) {
        values_set(values, step->result, divide(values, step->result, &form, mask + 1).remainder);
    } else {
        return false;
    }
    return true;
}

static void bound_bitwise(struct values *values, const struct sketch_step *step)
{
    struct outline a = values_outline(values, step->a), b = values_outline(values, step->b);
    struct outline result = {span_of_type(64, true), MIN(a.zeros, b.zeros)};
    if (step->op == SKETCH_AND) {
        result.zeros = MAX(a.zeros, b.zeros);
        if (a.span.low >= 0)
            result.span = (struct form_span){0, a.span.high};
        if (b.span.low >= 0)
            result.span = (struct form_span){0, MIN(result.span.high, b.span.high)};
    } else if (a.span.low >= 0 && b.span.low >= 0) {
        wide ones = fill_ones(MAX(MAX(a.span.high, b.span.high), 0));
        result.span = (struct form_span){0, MIN(ones, a.span.high + b.span.high)};
    }
    values_set_outline(values, step->result, result);
    /* LLVM turns `a + b > 0` into `(a | b) != 0`. */
    struct form sum, other;
    if (step->op != SKETCH_AND && step->bits > 1 && a.span.low >= 0 && b.span.low >= 0 &&
        values_read(values, step->a, false, &sum) && values_read(values, step->b, false, &other) &&
        form_add(&sum, &other, 1))
        facts_assume_order(&values->facts, &values->slots[step->result].form, 0, &sum);
}

static void compute_bitwise(struct values *values, const struct sketch_step *step)
{
    const struct form *form = &values->slots[step->a].form;
    wide a, b;
    bool is_a_known = values_read_constant(values, step->a, &a);
    bool is_b_known = values_read_constant(values, step->b, &b);
    if (is_a_known && is_b_known) {
        wide result = step->op == SKETCH_AND ? a & b : step->op == SKETCH_OR ? a | b : a ^ b;
        values_set(values, step->result, form_of_number(result));
    } else if (is_a_known) {
        struct sketch_step swapped = *step;
        swapped.a = step->b;
        swapped.b = step->a;
        compute_bitwise(values, &swapped);
    } else if (is_b_known && step->op == SKETCH_XOR && b == -1) {
        combine(values, step->result, form, -1, &values->slots[step->b].form, 1);
    } else if (is_b_known && step->op != SKETCH_AND && b >= 0 && b < power(form_zeros(form))) {
        combine(values, step->result, form, 1, &values->slots[step->b].form, 1);
    } else if (!is_b_known || step->op != SKETCH_AND || !compute_mask(values, step, b)) {
        bound_bitwise(values, step);
    }
}

static bool is_never_above(struct values *values, const struct form *one, const struct form *other)
{
    struct form difference = *other;
    return form_add(&difference, one, -1) && facts_low(&values->facts, &difference) >= 0;
}

static void compute_extreme(struct values *values, const struct sketch_step *step)
{
    bool is_min = step->op == SKETCH_MIN;
    struct form forms[2];
    struct form_span a, b;
    bool has_forms[] = {read_span(values, step->a, step->is_signed, &forms[0], &a),
                        read_span(values, step->b, step->is_signed, &forms[1], &b)};
    for (unsigned i = 0; i < 2; i++)
        if (has_forms[0] && has_forms[1] && is_never_above(values, &forms[i], &forms[!i])) {
            values_set(values, step->result, forms[is_min ? i : !i]);
            return;
        }
    struct outline outline = {is_min ? (struct form_span){MIN(a.low, b.low), MIN(a.high, b.high)}
                                     : (struct form_span){MAX(a.low, b.low), MAX(a.high, b.high)},
                              MIN(form_zeros(&forms[0]), form_zeros(&forms[1]))};
    values_set_outline(values, step->result, outline);
    if (!is_within(outline.span, span_of_type(step->bits, true)))
        return;
    const struct form *own = &values->slots[step->result].form;
    for (unsigned i = 0; i < 2; i++)
        if (has_forms[i])
            facts_assume_order(&values->facts, is_min ? own : &forms[i], 0,
                               is_min ? &forms[i] : own);
}

static void compute_abs(struct values *values, const struct sketch_step *step)
{
    const struct form *form = &values->slots[step->a].form;
    struct outline outline = values_outline(values, step->a);
    if (outline.span.low >= 0 || outline.span.high <= 0) {
        combine(values, step->result, form, outline.span.low >= 0 ? 1 : -1, form, 0);
        return;
    }
    outline.span = (struct form_span){0, MAX(-outline.span.low, outline.span.high)};
    values_set_outline(values, step->result, outline);
}

static void compute_resize(struct values *values, const struct sketch_step *step)
{
    unsigned from = bits_of(values, step->a);
    struct form form = values->slots[step->a].form;
    if (step->bits <= from || values_read(values, step->a, step->is_signed, &form))
        values_set(values, step->result, form);
    else
        values_set_outline(values, step->result,
                           (struct outline){span_of_type(from, false), form_zeros(&form)});
}

static void compute_select(struct values *values, const struct sketch_step *step)
{
    struct outline outlines[2];
    bool is_possible[2];
    for (unsigned truth = 0; truth < 2; truth++) {
        struct facts_mark mark = facts_mark(&values->facts);
        is_possible[truth] = values_assume(values, step->c, truth);
        outlines[truth] = values_outline(values, truth ? step->a : step->b);
        facts_take_back(&values->facts, mark);
    }
    if (is_possible[false] && is_possible[true])
        values_set_outline(values, step->result, outline_join(outlines[false], outlines[true]));
    else
        values_set(values, step->result, values->slots[is_possible[true] ? step->a : step->b].form);
}

/* Only an end of its span can be ruled out. */
static bool assume_unequal(struct values *values, const struct form *a, const struct form *b)
{
    if (is_never_above(values, a, b))
        return facts_assume_order(&values->facts, a, 1, b);
    return !is_never_above(values, b, a) || facts_assume_order(&values->facts, b, 1, a);
}

static bool assume_order(struct values *values, uint32_t left, uint32_t right, unsigned orders,
                         bool is_signed)
{
    struct knowledge *facts = &values->facts;
    struct form a, b;
    if (orders == ORDER_EQUAL || orders == (ORDER_BELOW | ORDER_ABOVE)) {
        values_read(values, left, true, &a);
        values_read(values, right, true, &b);
        return orders == ORDER_EQUAL
                   ? facts_assume_order(facts, &a, 0, &b) && facts_assume_order(facts, &b, 0, &a)
                   : assume_unequal(values, &a, &b);
    }
    if (orders & ORDER_ABOVE)
        return assume_order(values, right, left, orders_mirror(orders), is_signed);
    if (!values_read(values, right, is_signed, &b))
        return true;
    /* What is below a number without the top bit lacks that bit too, as in `(uint)i < n`. */
    if (!values_read(values, left, is_signed, &a)) {
        if (facts_span(facts, &b).high >= power(bits_of(values, left) - 1))
            return true;
        values_read(values, left, true, &a);
        if (!facts_assume(facts, a))
            return false;
    }
    return facts_assume_order(facts, &a, !(orders & ORDER_EQUAL), &b);
}

static bool assume(struct values *values, uint32_t slot, bool truth, int *parts_left)
{
    const struct sketch_step *step = values->slots[slot].step;
    wide number;
    if (values_read_constant(values, slot, &number))
        return (number != 0) == truth;
    if (--*parts_left < 0)
        return true;
    if (step->op == SKETCH_COMPARE) {
        unsigned others = ORDER_ANY ^ (unsigned)step->number;
        return assume_order(values, step->a, step->b, truth ? (unsigned)step->number : others,
                            step->is_signed);
    }
    if (step->op == (truth ? SKETCH_AND : SKETCH_OR))
        return assume(values, step->a, truth, parts_left) &&
               assume(values, step->b, truth, parts_left);
    if (step->op != SKETCH_AND && step->op != SKETCH_OR && step->op != SKETCH_XOR)
        return true;
    /* With one operand known, the result is known already or follows the other. */
    for (unsigned i = 0; i < 2; i++)
        if (values_read_constant(values, i ? step->a : step->b, &number))
            return (step->op != SKETCH_XOR && (number != 0) == truth) ||
                   assume(values, i ? step->b : step->a, truth ^ (step->op == SKETCH_XOR && number),
                          parts_left);
    return true;
}

bool values_assume(struct values *values, uint32_t slot, bool truth)
{
    return assume(values, slot, truth, &(int){MAX_CONDITION_PARTS});
}

static void compute_comparison(struct values *values, const struct sketch_step *step)
{
    set_unknown(values, step->result, 0);
    for (unsigned truth = 0; truth < 2; truth++) {
        struct facts_mark mark = facts_mark(&values->facts);
        bool is_possible = values_assume(values, step->result, truth);
        facts_take_back(&values->facts, mark);
        if (!is_possible) {
            values_set(values, step->result, form_of_number(!truth));
            return;
        }
    }
}

static void compute_sum(struct values *values, const struct sketch_step *step)
{
    combine(values, step->result, &values->slots[step->a].form, 1, &values->slots[step->b].form,
            step->op == SKETCH_ADD ? 1 : -1);
}

void values_compute(struct values *values, const struct sketch_step *step)
{
    static void (*const rules[])(struct values *, const struct sketch_step *) = {
        [SKETCH_ADD] = compute_sum,
        [SKETCH_SUB] = compute_sum,
        [SKETCH_MUL] = compute_product,
        [SKETCH_MUL24] = compute_product,
        [SKETCH_DIVIDE] = compute_division,
        [SKETCH_REMAINDER] = compute_division,
        [SKETCH_SHIFT_LEFT] = compute_shift,
        [SKETCH_SHIFT_RIGHT] = compute_shift,
        [SKETCH_AND] = compute_bitwise,
        [SKETCH_OR] = compute_bitwise,
        [SKETCH_XOR] = compute_bitwise,
        [SKETCH_MIN] = compute_extreme,
        [SKETCH_MAX] = compute_extreme,
        [SKETCH_ABS] = compute_abs,
        [SKETCH_RESIZE] = compute_resize,
        [SKETCH_SELECT] = compute_select,
        [SKETCH_COMPARE] = compute_comparison,
    };
    if (step->op < COUNT(rules) && rules[step->op])
        rules[step->op](values, step);
    else
        set_unknown(values, step->result, 0);
}
