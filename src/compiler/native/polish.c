/* Cleans up after the vectoriser and the loops around it. instcombine is left out: it would turn
 * masks back into vectors of i1, which cost conversions at every branch on CPUs without mask
 * registers. */
#include "compiler/native/passes.h"

void pass_polish(struct unit *unit)
{
    ir_run(&unit->ir, unit->fn,
           unit->is_unoptimised
               ? "mem2reg"
               : "mem2reg,instsimplify,simplifycfg<no-speculate-blocks>,early-cse,adce,loop-mssa("
                 "licm),early-cse,sink,simplifycfg<no-speculate-blocks>");
    ir_run(&unit->ir, NULL, "globaldce");
}
