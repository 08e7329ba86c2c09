/* Linear arithmetic on whole numbers, which never wrap around.
 *
 * An atom is a number of which only bounds are known, such as an id or a loaded value. A form is a
 * sum of multiples of atoms, and a fact says that a form is not negative. Facts are kept on a
 * stack, so that those of a branch can be taken back after it. */
#ifndef BELAY_PROGRAM_PROOF_FACTS_H
#define BELAY_PROGRAM_PROOF_FACTS_H

#include <stdint.h>

#include "base/array.h"

__extension__ typedef __int128 wide;

/* With atoms of 64 bits and factors below this, no sum comes near the end of a `wide`. */
#define FORM_FACTOR_LIMIT (INT64_C(1) << 40)
enum { FORM_MAX_TERMS = 10 };

struct form {
    wide constant;
    unsigned count;
    uint32_t atoms[FORM_MAX_TERMS];
    int64_t factors[FORM_MAX_TERMS];
};

struct form_span {
    wide low, high;
};

static inline struct form form_of_number(wide number)
{
    return (struct form){.constant = number};
}

static inline struct form form_of_atom(uint32_t atom, int64_t factor)
{
    return (struct form){.count = 1, .atoms = {atom}, .factors = {factor}};
}

/* Adds `factor` times `other`. False, leaving `sum` of no use, if the result is too large a form.
 */
bool form_add(struct form *sum, const struct form *other, wide factor);
bool form_is_same(const struct form *one, const struct form *other);
/* How many of its lowest bits are always zero, up to 32. */
unsigned form_zeros(const struct form *form);
wide wide_floor(wide dividend, wide divisor); /* the divisor is positive */

struct atom {
    struct form_span span;
    uint32_t latest_fact; /* that has it, counting from 1; or 0 */
    uint32_t block;       /* in which it gets its value */
};

struct fact {
    struct form form;
    uint32_t earlier[FORM_MAX_TERMS]; /* by term: the fact before this one that has the atom */
};

struct atom_change {
    uint32_t number;
    struct atom before;
};

struct knowledge {
    struct atom *atoms;
    ARRAY(struct fact) known;
    ARRAY(struct atom_change) changes;
    uint64_t effort;
};

struct facts_mark {
    size_t known, changes;
};

/* The bounds of a form, going by those of its atoms alone. */
struct form_span facts_rough_span(const struct knowledge *facts, const struct form *form);
/* The same by the facts too, which takes longer. */
struct form_span facts_span(struct knowledge *facts, const struct form *form);
wide facts_low(struct knowledge *facts, const struct form *form);

/* That `form` is not negative. False if that cannot be so. If memory runs out it is not noted. */
bool facts_assume(struct knowledge *facts, struct form form);
/* That `low` plus `gap` is at most `high`. */
bool facts_assume_order(struct knowledge *facts, const struct form *low, wide gap,
                        const struct form *high);
bool facts_assume_span(struct knowledge *facts, const struct form *form, struct form_span span);

struct facts_mark facts_mark(const struct knowledge *facts);
void facts_take_back(struct knowledge *facts, struct facts_mark mark);

#endif
