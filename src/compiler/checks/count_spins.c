/* Has each idle loop count its iterations, and tell the host when they have become many. That is
 * how a launch is found in which every thread waits and none works (cpu/stall.c). A kernel that has
 * no means of waiting is not even searched. Needs: the normal form. Keeps: the control-flow graph.
 */
#include "compiler/analysis/idle.h"
#include "compiler/checks/passes.h"
#include "compiler/ir/ops.h"

static bool has_means_of_waiting(LLVMValueRef fn)
{
    FOR_EACH_INST(inst, fn) {
        enum op op = op_of(inst);
        if (op == OP_ATOMIC || op == OP_VOLATILE_LOAD || LLVMIsAFenceInst(inst))
            return true;
    }
    return false;
}

static void add_spin(struct unit *unit, LLVMBasicBlockRef block, unsigned site)
{
    struct ir *ir = &unit->ir;
    ir_before(ir, LLVMGetBasicBlockTerminator(block));
    op_build(unit, OP_SPIN, ir->none, (LLVMValueRef[]){ir_i32(ir, site), ir_i64(ir, 1)}, 2);
}

void pass_count_spins(struct unit *unit)
{
    if (!has_means_of_waiting(unit->fn))
        return;
    OWNED_CFG struct cfg cfg = cfg_build(unit->fn);
    for (int i = 0; i < cfg.count; i++) {
        enum wait_cause cause = cfg_is_header(&cfg, i) ? idle_find_cause(unit, &cfg, i) : WAIT_NONE;
        if (cause == WAIT_NONE)
            continue;
        unsigned site = polls_add_loop_site(unit, cfg_latch(&cfg, i), cfg.blocks[i].ref);
        unit->sites.items[site].detail = cause;
        add_spin(unit, cfg_preheader(&cfg, i), 0);
        add_spin(unit, cfg_latch(&cfg, i), site);
    }
}
