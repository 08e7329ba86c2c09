/* Moves the step of a sum, or of any other chain, back to the load that it takes in. LLVM leaves
 * the steps of an unrolled loop behind all of its loads. Its scheduler would undo that, but each
 * load's check ends a block, so all the loaded values would wait in registers or be spilled. Needs:
 * an optimised kernel. Keeps: the control-flow graph, and the order of all but arithmetic. */
#include "compiler/ir/ops.h"
#include "compiler/opt/passes.h"

enum { MAX_FEEDERS = 3 }; /* instructions from a load to the step, such as a cast and a product */

/* A stretch of a block runs from one operation up to the next. */
struct stretches {
    struct map numbers; /* by instruction, counting from 1; 0 outside the block */
    value_list ends;    /* the operation after each */
};

static uintptr_t stretch_of(const struct stretches *stretches, LLVMValueRef value)
{
    return (uintptr_t)map_get(&stretches->numbers, value);
}

static bool is_arithmetic(LLVMValueRef value)
{
    if (LLVMIsAIntrinsicInst(value))
        return ir_has_attribute(LLVMGetCalledValue(value), "speculatable");
    return LLVMIsACastInst(value) ||
           (LLVMIsABinaryOperator(value) && !ir_is_division(ir_opcode(value)));
}

/* What must move with a step, and how far they all can. */
struct group {
    LLVMValueRef members[MAX_FEEDERS + 1]; /* each after its operands */
    unsigned count, budget;
    uintptr_t stretch;
    unsigned freed; /* values of earlier stretches that nothing else uses */
    bool has_load;  /* among those */
};

static void gather(const struct stretches *stretches, LLVMValueRef inst, uintptr_t here,
                   struct group *group)
{
    for (unsigned i = 0; i < ir_operand_count(inst); i++) {
        LLVMValueRef operand = LLVMGetOperand(inst, i);
        uintptr_t stretch = stretch_of(stretches, operand);
        if (stretch == here && group->budget && is_arithmetic(operand) && ir_has_one_use(operand)) {
            group->budget--;
            gather(stretches, operand, here, group);
            continue;
        }
        group->stretch = MAX(group->stretch, stretch);
        group->freed += stretch && ir_has_one_use(operand);
        group->has_load |= stretch && op_of(operand) == OP_LOAD && ir_has_one_use(operand);
    }
    group->members[group->count++] = inst;
}

static void move_step(struct ir *ir, struct stretches *stretches, LLVMValueRef step)
{
    uintptr_t here = stretch_of(stretches, step);
    struct group group = {.budget = MAX_FEEDERS};
    gather(stretches, step, here, &group);
    if (group.stretch == here || group.freed < 2 || !group.has_load)
        return;
    for (unsigned i = 0; i < group.count; i++) {
        ir_before(ir, stretches->ends.items[group.stretch - 1]);
        ir_move_here(ir, group.members[i]);
        map_put(&stretches->numbers, group.members[i], (void *)group.stretch);
    }
}

void pass_consume_loads_early(struct unit *unit)
{
    FOR_EACH_BLOCK(block, unit->fn) {
        struct stretches stretches = {0};
        FOR_EACH_INST_IN(inst, block) {
            if (op_of(inst) != OP_NONE && !op_is_pure(op_of(inst)))
                ARRAY_PUSH(&stretches.ends, inst);
            map_put(&stretches.numbers, inst, (void *)(uintptr_t)(stretches.ends.count + 1));
            if (is_arithmetic(inst))
                move_step(&unit->ir, &stretches, inst);
        }
        map_free(&stretches.numbers);
        ARRAY_FREE(&stretches.ends);
    }
}
