/* Has every loop look for a cancellation, which is how --kernel-timeout stops a kernel. Without
 * that option the loops stay as they are. Needs: the normal form, in which a loop has one latch,
 * and so one line to report. Keeps: the control-flow graph. */
#include "compiler/analysis/cfg.h"
#include "compiler/checks/passes.h"
#include "compiler/ir/ops.h"

#include <llvm-c/DebugInfo.h>

/* The optimiser leaves some branches without a line. */
static LLVMValueRef nearest_with_line(LLVMValueRef branch, LLVMBasicBlockRef header)
{
    LLVMValueRef starts[] = {branch, LLVMGetBasicBlockTerminator(header)};
    for (size_t i = 0; i < COUNT(starts); i++)
        for (LLVMValueRef inst = starts[i]; inst; inst = LLVMGetPreviousInstruction(inst))
            if (LLVMGetDebugLocLine(inst))
                return inst;
    return branch;
}

unsigned polls_add_loop_site(struct unit *unit, LLVMBasicBlockRef latch, LLVMBasicBlockRef header)
{
    return unit_add_site(unit, nearest_with_line(LLVMGetBasicBlockTerminator(latch), header),
                         SITE_LOOP);
}

void pass_insert_polls(struct unit *unit)
{
    OWNED_CFG struct cfg cfg = cfg_build(unit->fn);
    for (int i = 0; i < cfg.count; i++)
        ARRAY_FOR_EACH(succ, &cfg.blocks[i].succs) {
            if (*succ > i)
                continue;
            LLVMValueRef branch = cfg_terminator(&cfg, i);
            LLVMValueRef site = ir_i32(
                &unit->ir, polls_add_loop_site(unit, cfg.blocks[i].ref, cfg.blocks[*succ].ref));
            ir_before(&unit->ir, branch);
            op_build(unit, OP_POLL, unit->ir.none, (LLVMValueRef[]){site, ir_i64(&unit->ir, 1)}, 2);
            break;
        }
}
