/* Makes an operation of each call of a routine (ir/routine.h), which flatten then leaves alone.
 * Needs: the library linked. */
#include "compiler/ir/routine.h"
#include "compiler/prepare/passes.h"

void pass_keep_routines(struct unit *unit)
{
    FOR_EACH_FUNCTION(fn, unit->ir.module)
        if (is_routine(fn))
            routine_make_operation(&unit->ir, fn);
}
