/* Draws the sketch that program/proof/sketch.h describes. */
#ifndef BELAY_COMPILER_PORTABLE_SKETCHER_H
#define BELAY_COMPILER_PORTABLE_SKETCHER_H

#include "compiler/portable/writer.h"

typedef ARRAY(struct sketch_step) step_list;

/* One scalar of a value. */
struct scalar {
    LLVMValueRef value;
    unsigned component;
};

struct sketcher {
    const struct unit *unit;
    struct cfg cfg;
    struct sketch *sketch;
    struct map slots;          /* by value: an array, by component */
    struct map steps;          /* by instruction: the step_list that stands for it */
    step_list givens;          /* the steps of block 0 */
    ARRAY(struct scalar) open; /* have a slot, but no steps yet */
};

/* sketch_values.c */

uint32_t sketcher_add_slot(struct sketcher *sketcher);
/* The slot for a scalar, which thereby becomes part of the sketch. */
uint32_t sketcher_slot(struct sketcher *sketcher, LLVMValueRef value, unsigned component);
uint32_t sketcher_constant(struct sketcher *sketcher, unsigned bits, int64_t number);
uint32_t sketcher_input(struct sketcher *sketcher, unsigned bits, struct sketch_input input);
/* Appends to the steps of `inst`. Returns the step's result. */
uint32_t sketcher_add_step(struct sketcher *sketcher, LLVMValueRef inst, struct sketch_step step);
/* The same for `a op b`, in a new slot. */
uint32_t sketcher_combine(struct sketcher *sketcher, LLVMValueRef inst, enum sketch_op op,
                          unsigned bits, uint32_t a, uint32_t b);
/* Gives steps to a scalar that is no phi. */
void sketcher_describe(struct sketcher *sketcher, struct scalar scalar);

#endif
