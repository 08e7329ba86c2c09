/* Cleans up after the vectoriser and the loops around it. instcombine is left out: it would turn
 * masks back into vectors of i1, which cost conversions at every branch on CPUs without mask
 * registers. */
#include "compiler/edit/loops.h"
#include "compiler/native/passes.h"
#include "compiler/target/llvm_faults.h"
#include "compiler/target/machine.h"

#define SIMPLIFY "simplifycfg<no-speculate-blocks>"

static LLVMValueRef lower_division(struct ir *ir, LLVMOpcode opcode, LLVMValueRef dividend,
                                   LLVMValueRef divisor)
{
    LLVMValueRef would_trap = ir_compare_int(ir, LLVMIntEQ, divisor, 0);
    if (opcode == LLVMSDiv || opcode == LLVMSRem) {
        LLVMValueRef is_negation = ir_compare_int(ir, LLVMIntEQ, divisor, -1);
        dividend = ir_select(ir, is_negation, LLVMBuildNeg(ir->builder, dividend, ""), dividend);
        would_trap = ir_binary(ir, LLVMOr, would_trap, is_negation);
    }
    return ir_binary(ir, opcode, dividend,
                     ir_select(ir, would_trap, ir_int(LLVMTypeOf(divisor), 1), divisor));
}

/* LLVM may vectorise only the loops whose offsets were built, and checked, as straight lines. */
static void vectorise_walks(struct unit *unit, LLVMValueRef fn)
{
    OWNED_CFG struct cfg cfg = cfg_build(fn);
    for (int i = 0; i < cfg.count; i++) {
        LLVMValueRef branch = cfg_terminator(&cfg, i);
        ARRAY_FOR_EACH(succ, &cfg.blocks[i].succs)
            if (*succ <= i && !ir_has_loop_hint(&unit->ir, branch, HINT_ONLY_WALKS))
                llvm_forbid_vectorising(&unit->ir, branch);
    }
    machine_adopt(unit);
    ir_run(&unit->ir, fn, "loop-vectorize,instsimplify,early-cse," SIMPLIFY);
}

/* Many built-ins work on a vector's components one by one, which suits the vector path. On the
 * scalar path LLVM puts them together again. */
static void rejoin_built_ins(struct unit *unit, LLVMValueRef fn)
{
    FOR_EACH_INST(inst, fn)
        if (LLVMIsAInsertElementInst(inst)) {
            machine_adopt(unit);
            ir_run(&unit->ir, fn, "slp-vectorizer,vector-combine,instsimplify,dce");
            return;
        }
}

static void clean_up(struct unit *unit, LLVMValueRef fn)
{
    struct ir *ir = &unit->ir;
    ir_run(ir, fn,
           unit->is_unoptimised ? "mem2reg"
                                : "mem2reg,instsimplify," SIMPLIFY
                                  ",early-cse,adce,loop-mssa(licm)");
    /* Only as operations, which cannot trap, do divisions move out of loops. */
    FOR_EACH_INST(inst, fn)
        if (op_of(inst) == OP_DIVIDE) {
            ir_before(ir, inst);
            ir_replace(inst, lower_division(ir, (LLVMOpcode)op_constant(inst, 2),
                                            LLVMGetOperand(inst, 0), LLVMGetOperand(inst, 1)));
        }
    if (!unit->is_unoptimised)
        ir_run(ir, fn, "early-cse," SIMPLIFY);
    if (unit->width == 1 && !unit->is_unoptimised)
        rejoin_built_ins(unit, fn);
    if (unit->has_walking_loops)
        vectorise_walks(unit, fn);
    FOR_EACH_BLOCK(block, fn)
        llvm_hide_narrowed_products(ir, block);
}

void pass_clean_up(struct unit *unit)
{
    ir_run(&unit->ir, NULL, "globaldce");
    FOR_EACH_FUNCTION(fn, unit->ir.module)
        if (!LLVMIsDeclaration(fn) && fn != unit->register_keeper)
            clean_up(unit, fn);
    ir_run(&unit->ir, NULL, "globaldce");
}
