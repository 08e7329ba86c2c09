#include "program/proof/facts.h"

#include <assert.h>

#include "base/macros.h"

/* The search for a bound tries so many facts about each atom, the latest first, and adds up so
 * many. An index into three dimensions needs one for each. */
enum { MOST_TRIED_FACTS = 24, MOST_USED_FACTS = 6 };

static wide magnitude(wide number)
{
    return number < 0 ? -number : number;
}

wide wide_floor(wide dividend, wide divisor)
{
    return dividend / divisor - (dividend % divisor < 0);
}

/* Its count of terms, if it lacks the atom. */
static unsigned find_term(const struct form *form, uint32_t atom)
{
    unsigned term = 0;
    while (term < form->count && form->atoms[term] != atom)
        term++;
    return term;
}

static void remove_term(struct form *form, unsigned term)
{
    unsigned last = --form->count;
    assert(last < FORM_MAX_TERMS);
    form->atoms[term] = form->atoms[last];
    form->factors[term] = form->factors[last];
}

bool form_add(struct form *sum, const struct form *other, wide factor)
{
    const wide constant_limit = (wide)1 << 110;
    wide product;
    if (__builtin_mul_overflow(other->constant, factor, &product) || product < -constant_limit ||
        product > constant_limit || (other->count && magnitude(factor) >= FORM_FACTOR_LIMIT))
        return false;
    sum->constant += product;
    for (unsigned i = 0; i < other->count && factor; i++) {
        unsigned term = find_term(sum, other->atoms[i]);
        wide total = other->factors[i] * factor + (term < sum->count ? sum->factors[term] : 0);
        if (term >= FORM_MAX_TERMS || magnitude(total) >= FORM_FACTOR_LIMIT)
            return false;
        sum->atoms[term] = other->atoms[i];
        sum->factors[term] = (int64_t)total;
        sum->count += term == sum->count;
        if (!total)
            remove_term(sum, term);
    }
    return magnitude(sum->constant) <= constant_limit;
}

bool form_is_same(const struct form *one, const struct form *other)
{
    struct form difference = *one;
    return form_add(&difference, other, -1) && !difference.count && !difference.constant;
}

unsigned form_zeros(const struct form *form)
{
    uint64_t bits = (uint64_t)form->constant | UINT64_C(1) << 32;
    for (unsigned i = 0; i < form->count; i++)
        bits |= (uint64_t)form->factors[i];
    return (unsigned)__builtin_ctzll(bits);
}

static struct form_span term_span(const struct knowledge *facts, const struct form *form,
                                  unsigned term)
{
    struct form_span atom = facts->atoms[form->atoms[term]].span;
    int64_t factor = form->factors[term];
    return factor > 0 ? (struct form_span){atom.low * factor, atom.high * factor}
                      : (struct form_span){atom.high * factor, atom.low * factor};
}

struct form_span facts_rough_span(const struct knowledge *facts, const struct form *form)
{
    struct form_span span = {form->constant, form->constant};
    for (unsigned i = 0; i < form->count; i++) {
        struct form_span term = term_span(facts, form, i);
        span.low += term.low;
        span.high += term.high;
    }
    return span;
}

/* A form is at least what is left when a multiple of a fact is taken from it. This tries the
 * multiples that remove one of its terms, and keeps any that has a bound above `*low`. */
static void try_facts(struct knowledge *facts, const struct form *form, unsigned term,
                      struct form *best, wide *low)
{
    uint32_t atom = form->atoms[term], number = facts->atoms[atom].latest_fact;
    for (unsigned tries = 0; number && tries < MOST_TRIED_FACTS; tries++) {
        const struct fact *fact = &facts->known.items[number - 1];
        unsigned place = find_term(&fact->form, atom);
        int64_t multiple = form->factors[term] / fact->form.factors[place];
        number = fact->earlier[place];
        if (multiple <= 0)
            continue;
        struct form rest = *form;
        facts->effort++;
        if (form_add(&rest, &fact->form, -multiple) && facts_rough_span(facts, &rest).low > *low) {
            *low = facts_rough_span(facts, &rest).low;
            *best = rest;
        }
    }
}

wide facts_low(struct knowledge *facts, const struct form *form)
{
    wide low = facts_rough_span(facts, form).low;
    struct form best = *form;
    for (unsigned round = 0; round < MOST_USED_FACTS; round++) {
        struct form rest = best;
        wide before = low;
        for (unsigned i = 0; i < rest.count; i++)
            try_facts(facts, &rest, i, &best, &low);
        if (low == before)
            break;
    }
    return low;
}

struct form_span facts_span(struct knowledge *facts, const struct form *form)
{
    struct form negated = *form;
    negated.constant = -negated.constant;
    for (unsigned i = 0; i < negated.count; i++)
        negated.factors[i] = -negated.factors[i];
    return (struct form_span){facts_low(facts, form), -facts_low(facts, &negated)};
}

/* Rounding the constant down is what makes `4 * i < 10` say that i is at most 2. */
static void divide_by_common_factor(struct form *form)
{
    int64_t common = 0;
    for (unsigned i = 0; i < form->count; i++)
        for (int64_t other = llabs(form->factors[i]), rest; other; common = other, other = rest)
            rest = common % other;
    if (common <= 1)
        return;
    form->constant = wide_floor(form->constant, common);
    for (unsigned i = 0; i < form->count; i++)
        form->factors[i] /= common;
}

static void note_fact(struct knowledge *facts, const struct form *form)
{
    struct fact fact = {.form = *form};
    wide slack = facts_rough_span(facts, form).high;
    for (unsigned i = 0; i < form->count; i++) {
        struct atom *atom = &facts->atoms[form->atoms[i]];
        facts->changes.items[facts->changes.count++] = (struct atom_change){form->atoms[i], *atom};
        wide room = slack / magnitude(form->factors[i]);
        if (form->factors[i] > 0)
            atom->span.low = MAX(atom->span.low, atom->span.high - room);
        else
            atom->span.high = MIN(atom->span.high, atom->span.low + room);
        fact.earlier[i] = atom->latest_fact;
        if (form->count > 1)
            atom->latest_fact = (uint32_t)facts->known.count + 1;
    }
    if (form->count > 1)
        facts->known.items[facts->known.count++] = fact;
}

bool facts_assume(struct knowledge *facts, struct form form)
{
    facts->effort++;
    if (facts_rough_span(facts, &form).low >= 0)
        return true;
    divide_by_common_factor(&form);
    if (facts_span(facts, &form).high < 0)
        return false;
    if (ARRAY_RESERVE(&facts->known, facts->known.count + 1) &&
        ARRAY_RESERVE(&facts->changes, facts->changes.count + form.count))
        note_fact(facts, &form);
    return true;
}

bool facts_assume_order(struct knowledge *facts, const struct form *low, wide gap,
                        const struct form *high)
{
    struct form difference = *high;
    difference.constant -= gap;
    return !form_add(&difference, low, -1) || facts_assume(facts, difference);
}

bool facts_assume_span(struct knowledge *facts, const struct form *form, struct form_span span)
{
    struct form low = form_of_number(span.low), high = form_of_number(span.high);
    return facts_assume_order(facts, &low, 0, form) && facts_assume_order(facts, form, 0, &high);
}

struct facts_mark facts_mark(const struct knowledge *facts)
{
    return (struct facts_mark){facts->known.count, facts->changes.count};
}

void facts_take_back(struct knowledge *facts, struct facts_mark mark)
{
    facts->known.count = MIN(facts->known.count, mark.known);
    while (facts->changes.count > mark.changes) {
        const struct atom_change *change = &facts->changes.items[--facts->changes.count];
        facts->atoms[change->number] = change->before;
    }
}
