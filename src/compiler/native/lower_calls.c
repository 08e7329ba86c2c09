/* Turns the operations that call routines into plain calls. Needs: widened regions. */
#include "compiler/ir/routine.h"
#include "compiler/native/passes.h"

void pass_lower_calls(struct unit *unit)
{
    FOR_EACH_FUNCTION(fn, unit->ir.module)
        if (is_routine(fn))
            routine_set_convention(fn, LLVMCCallConv);
}
