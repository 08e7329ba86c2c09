/* Turns the watches, suspicions and news of ordering that are still in scalar form into calls of
 * the host. Needs: a layout. */
#include "compiler/native/host.h"
#include "compiler/shadow/passes.h"

static void lower_watch(struct unit *unit, LLVMValueRef inst)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef is_excused = LLVMGetOperand(inst, WATCH_IS_EXCUSED);
    LLVMBasicBlockRef after = LLVMIsNull(is_excused) ? NULL : ir_split_before(ir, inst);
    if (after) {
        LLVMBasicBlockRef tell = ir_new_block(ir, "watched");
        ir_branch_usually(ir, is_excused, after, tell);
        ir_at_end(ir, tell);
    }
    if (op_watches_value(inst))
        ir_store(ir, LLVMGetOperand(inst, WATCH_VALUE), MEMORY_IN_FRAME(unit, data));
    host_call(unit, (struct host_request){HOST_WATCH,
                                          LLVMGetOperand(inst, WATCH_SITE),
                                          LLVMGetOperand(inst, WATCH_HANDLE),
                                          LLVMGetOperand(inst, WATCH_LANES),
                                          {LLVMGetOperand(inst, WATCH_OFFSET)}});
    if (after)
        LLVMBuildBr(ir->builder, after);
}

static void lower_suspect(struct unit *unit, LLVMValueRef inst)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef taint = LLVMGetOperand(inst, SUSPECT_TAINT);
    LLVMBasicBlockRef after = ir_split_before(ir, inst), tell = ir_new_block(ir, "tainted");
    ir_branch_usually(ir, ir_compare_int(ir, LLVMIntEQ, taint, 0), after, tell);
    ir_at_end(ir, tell);
    ir_store(ir, taint, MEMORY_IN_FRAME(unit, data));
    host_call(unit, (struct host_request){HOST_SUSPECT, .site = LLVMGetOperand(inst, SUSPECT_SITE),
                                          .lanes = LLVMGetOperand(inst, SUSPECT_LANES)});
    LLVMBuildBr(ir->builder, after);
}

static void lower(struct unit *unit, LLVMValueRef inst)
{
    enum op op = op_of(inst);
    if (op != OP_WATCH && op != OP_SUSPECT && op != OP_SYNC)
        return;
    ir_before(&unit->ir, inst);
    if (op == OP_WATCH)
        lower_watch(unit, inst);
    else if (op == OP_SUSPECT)
        lower_suspect(unit, inst);
    else
        host_call(unit, (struct host_request){HOST_SYNC, .lanes = LLVMGetOperand(inst, 0),
                                              .operands = {LLVMGetOperand(inst, 1)}});
    LLVMInstructionEraseFromParent(inst);
}

void pass_lower_shadow(struct unit *unit, struct region *region)
{
    FOR_EACH_INST(inst, region->fn)
        lower(unit, inst);
}
