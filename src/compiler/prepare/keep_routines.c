/* Makes an operation of each call of a routine (ir/routine.h), which flatten then leaves alone.
 * LLVM may merge and remove such calls, but not make one that the program would have skipped.
 * Needs: the library linked. */
#include "compiler/ir/ops.h"
#include "compiler/ir/routine.h"
#include "compiler/prepare/passes.h"

void pass_keep_routines(struct unit *unit)
{
    FOR_EACH_FUNCTION(fn, unit->ir.module) {
        if (!is_routine(fn))
            continue;
        routine_set_convention(fn, op_convention(OP_CALL));
        ir_add_attribute(&unit->ir, fn, "memory", 0);
        ir_add_attribute(&unit->ir, fn, "willreturn", 0);
        ir_add_attribute(&unit->ir, fn, "nounwind", 0);
        ir_remove_attribute(fn, "convergent");
        FOR_EACH_USE(use, fn)
            if (LLVMIsACallInst(LLVMGetUser(use)))
                ir_remove_attribute(LLVMGetUser(use), "convergent");
    }
}
