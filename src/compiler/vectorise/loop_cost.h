/* What a loop costs across lanes, and for one work-item after another. */
#ifndef BELAY_COMPILER_VECTORISE_LOOP_COST_H
#define BELAY_COMPILER_VECTORISE_LOOP_COST_H

#include "compiler/analysis/shape.h"
#include "compiler/target/cost.h"

/* In cycles, for one work-item and one iteration. */
struct loop_cost {
    double vector;           /* with every lane active */
    double checked, hoisted; /* alone, with its checks in the loop or before it */
    /* The checked loop takes the longer of these: for its instructions, and for its longest chain
     * of them from one iteration to the next. */
    double issue, chain;
    bool is_long;       /* too long to be worth a second version */
    bool is_lengthwise; /* LLVM can vectorise the hoisted loop */
};

/* False if the instruction needs its neighbours, or is much cheaper for all lanes at once. */
bool loop_can_run_alone(LLVMValueRef inst);
/* False if the loop cannot run lane by lane, or is too long to be weighed. */
bool loop_cost_find(const struct shapes *shapes, int header, struct loop_cost *costs);

#endif
