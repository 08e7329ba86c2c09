/* Turns a switch that only picks between a few cheap values into selects, in a kernel with many.
 * Each would otherwise become a dozen blocks with masks of their own, and LLVM does this only for
 * an `if`. Needs: checks. */
#include "compiler/opt/passes.h"
#include "compiler/target/cost.h"

enum {
    FEW_SWITCHES = 32, /* up to here, their blocks cost little compile time */
    MAX_WAYS = 8,      /* of one switch */
    MAX_CYCLES = 16,   /* of all its ways together, which then always run */
};

static bool can_run_anyway(LLVMValueRef inst)
{
    return (LLVMIsABinaryOperator(inst) && !ir_is_division(LLVMGetInstructionOpcode(inst))) ||
           LLVMIsACastInst(inst) || LLVMIsACmpInst(inst) || LLVMIsASelectInst(inst) ||
           ir_is_intrinsic(inst, "llvm.fshl") || ir_is_intrinsic(inst, "llvm.fshr");
}

/* Where a way of a switch leads. If `block` belongs to that way alone, that is the block after it,
 * and the cost of running it for every way is added to `cycles`. */
static LLVMBasicBlockRef end_of_way(const struct unit *unit, LLVMBasicBlockRef block,
                                    unsigned *cycles)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
    if (!ir_has_one_use(LLVMBasicBlockAsValue(block)) || LLVMGetNumSuccessors(branch) != 1)
        return block;
    FOR_EACH_INST_IN(inst, block)
        if (inst != branch)
            *cycles += can_run_anyway(inst) ? MAX(cost_latency(unit, inst), 1) : MAX_CYCLES + 1;
    return LLVMGetSuccessor(branch, 0);
}

/* The default is way 0. LLVM makes it unreachable where the cases cover every value. */
static unsigned first_way(LLVMValueRef choice)
{
    return LLVMGetNumSuccessors(choice) > 1 &&
           LLVMIsAUnreachableInst(LLVMGetFirstInstruction(LLVMGetSwitchDefaultDest(choice)));
}

static LLVMBasicBlockRef last_block_of(LLVMValueRef choice, unsigned way, LLVMBasicBlockRef merge)
{
    LLVMBasicBlockRef block = LLVMGetSuccessor(choice, way);
    return block == merge ? LLVMGetInstructionParent(choice) : block;
}

/* The merge may be that of an outer switch too, with phis that this one does not decide. */
static bool is_decided_by(LLVMValueRef phi, LLVMValueRef choice)
{
    LLVMBasicBlockRef merge = LLVMGetInstructionParent(phi);
    LLVMValueRef value = ir_incoming(phi, last_block_of(choice, first_way(choice), merge));
    for (unsigned way = first_way(choice) + 1; way < LLVMGetNumSuccessors(choice); way++)
        if (ir_incoming(phi, last_block_of(choice, way, merge)) != value)
            return true;
    return false;
}

/* NULL unless all ways meet again at once. */
static LLVMBasicBlockRef find_merge(const struct unit *unit, LLVMValueRef choice)
{
    unsigned cycles = 0, first = first_way(choice), ways = LLVMGetNumSuccessors(choice);
    LLVMBasicBlockRef merge = end_of_way(unit, LLVMGetSuccessor(choice, first), &cycles);
    for (unsigned i = first + 1; i < ways; i++)
        if (ways > MAX_WAYS || end_of_way(unit, LLVMGetSuccessor(choice, i), &cycles) != merge)
            return NULL;
    FOR_EACH_PHI(phi, merge)
        cycles += is_decided_by(phi, choice) ? ways - first - 1 : 0;
    return cycles <= MAX_CYCLES ? merge : NULL;
}

static void give_every_way(LLVMValueRef phi, LLVMValueRef choice, LLVMValueRef value)
{
    for (unsigned way = first_way(choice); way < LLVMGetNumSuccessors(choice); way++) {
        LLVMBasicBlockRef from = last_block_of(choice, way, LLVMGetInstructionParent(phi));
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
            if (LLVMGetIncomingBlock(phi, i) == from)
                LLVMSetOperand(phi, i, value);
    }
}

/* The ways are left empty and alike, for LLVM to remove. */
static void select_values(struct ir *ir, LLVMValueRef choice, LLVMBasicBlockRef merge)
{
    unsigned first = first_way(choice), ways = LLVMGetNumSuccessors(choice);
    LLVMValueRef tested = LLVMGetOperand(choice, 0);
    ir_before(ir, choice);
    for (unsigned way = first; way < ways; way++)
        if (LLVMGetSuccessor(choice, way) != merge)
            FOR_EACH_INST_IN(inst, LLVMGetSuccessor(choice, way))
                if (!LLVMIsATerminatorInst(inst))
                    ir_move_here(ir, inst);
    FOR_EACH_PHI(phi, merge) {
        if (!is_decided_by(phi, choice))
            continue;
        LLVMValueRef value = ir_incoming(phi, last_block_of(choice, first, merge));
        for (unsigned way = first + 1; way < ways; way++)
            value = ir_select(
                ir, ir_compare(ir, LLVMIntEQ, tested, LLVMGetSwitchCaseValue(choice, way)),
                ir_incoming(phi, last_block_of(choice, way, merge)), value);
        give_every_way(phi, choice, value);
    }
    LLVMSetOperand(choice, 0,
                   first ? LLVMGetSwitchCaseValue(choice, first)
                         : LLVMConstNull(LLVMTypeOf(tested)));
}

void convert_switches_in(struct unit *unit, LLVMValueRef fn)
{
    OWNED value_list choices = {0};
    FOR_EACH_BLOCK(block, fn)
        if (LLVMIsASwitchInst(LLVMGetBasicBlockTerminator(block)))
            ARRAY_PUSH(&choices, LLVMGetBasicBlockTerminator(block));
    if (choices.count > FEW_SWITCHES) {
        ARRAY_FOR_EACH(choice, &choices) {
            LLVMBasicBlockRef merge = find_merge(unit, *choice);
            if (merge)
                select_values(&unit->ir, *choice, merge);
        }
        ir_run(&unit->ir, fn, "simplifycfg");
    }
}

void pass_convert_switches(struct unit *unit)
{
    convert_switches_in(unit, unit->fn);
}
