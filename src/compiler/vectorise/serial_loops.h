/* Chooses the loops that run for one work-item after another.
 *
 * On the scalar path that is every loop. Inside vector code it wins where lanes mostly touch
 * scattered memory, and once few lanes are left in a loop that costs the same for few as for all. A
 * work-item that walks along memory may then be vectorised along the loop, by LLVM. */
#ifndef BELAY_COMPILER_VECTORISE_SERIAL_LOOPS_H
#define BELAY_COMPILER_VECTORISE_SERIAL_LOOPS_H

#include "compiler/analysis/shape.h"

struct serial_plan {
    int header;
    int64_t min_iterations; /* for a copy with hoisted checks; 0 if there is none */
    bool stays_in_lanes;    /* that copy is not serial, and only lacks the checks of shared walks */
    unsigned stragglers;    /* so many lanes or fewer go on in a serial copy; may be all */
    unsigned patience;      /* iterations for which the vector goes on with so few */
    bool is_mostly_hoisted; /* or gains much when it is */
};

typedef ARRAY(struct serial_plan) serial_plans;

serial_plans serial_plan_loops(const struct shapes *shapes); /* for the caller to free */

/* Whether it is a checked access that all lanes make at one offset, which walks along. */
bool serial_is_shared_walk(const struct shapes *shapes, int header, LLVMValueRef inst);

/* Has the copy of a loop that leaves by `exit` run lane by lane, by putting an OP_ALONE there. */
void serial_mark(struct unit *unit, LLVMBasicBlockRef exit);
/* Adds a serial copy that takes over at the head of the loop, from wherever each work-item has got
 * to, once only the plan's stragglers are left. */
void serial_hand_over(struct unit *unit, const struct cfg *cfg, struct serial_plan plan);

#endif
