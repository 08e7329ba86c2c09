/* What is known of each value of a sketch.
 *
 * A slot has a form that equals its value modulo 2 to the power of its bits. Sums and products keep
 * that true whether or not they wrap around. A step that compares, extends or divides needs the
 * number itself, and has it if the form's bounds lie within the type's. Any other value is an atom.
 */
#ifndef BELAY_PROGRAM_PROOF_VALUES_H
#define BELAY_PROGRAM_PROOF_VALUES_H

#include "program/proof/facts.h"
#include "program/proof/sketch.h"

struct value_slot {
    struct form form;
    const struct sketch_step *step; /* that sets it */
    uint32_t block;
};

struct values {
    struct knowledge facts;
    struct value_slot *slots;
};

/* The atoms that each slot may bring in. */
enum slot_atom { ATOM_OWN, ATOM_REMAINDER, ATOM_FORGOTTEN, ATOMS_PER_SLOT };

/* What a value may be, read as signed. */
struct outline {
    struct form_span span;
    unsigned zeros; /* see form_zeros() */
};

struct form_span span_of_type(unsigned bits, bool is_signed);
struct outline outline_join(struct outline one, struct outline other);

/* Turns a form that is right modulo 2 to the power of `bits` into the number itself, if all that it
 * may be then lies within `type`. */
bool values_fit(struct values *values, struct form *form, unsigned bits, struct form_span type);
/* The number in a slot. False only if it is read as unsigned and its top bit may or may not be set.
 */
bool values_read(struct values *values, uint32_t slot, bool is_signed, struct form *form);
bool values_read_constant(struct values *values, uint32_t slot, wide *number); /* signed */
struct outline values_outline(struct values *values, uint32_t slot);

/* For these the slot has its step and its block already. */
void values_set(struct values *values, uint32_t slot, struct form form);
void values_set_outline(struct values *values, uint32_t slot, struct outline outline);
/* Gives up the slot's form. Other forms and facts may still speak of its atoms. */
void values_forget(struct values *values, uint32_t slot, unsigned zeros);
/* Carries out a step from SKETCH_ADD to SKETCH_COMPARE; any other gives an unknown value. */
void values_compute(struct values *values, const struct sketch_step *step);

/* That a slot of one bit has this value. False if it cannot. */
bool values_assume(struct values *values, uint32_t slot, bool truth);

#endif
