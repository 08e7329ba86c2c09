/* Drops the check of each access that is provably within an object of known size. LLVM does the
 * proving, on a copy of the code in which each such access has become a question.
 *
 * It runs on regions, where nothing is known of a value that crossed a barrier. A race or a
 * divergent barrier could make a fact from before the barrier false. Needs: regions. Keeps: the
 * control-flow graph. */
#include "compiler/checks/passes.h"
#include "compiler/edit/clone.h"
#include "compiler/edit/instcombine.h"
#include "compiler/edit/isolate_loops.h"
#include "compiler/ir/memory.h"

/* The access's last valid offset; false if there is nothing to prove, or no hope of it. */
static bool find_last_offset(const struct unit *unit, const struct access *access, uint64_t *last)
{
    const struct object *object = access_object(unit, access);
    uint64_t bytes = ir_store_bytes(&unit->ir, access->type);
    if (!object_is_static(object) || (access->flags & ACCESS_UNCHECKED) ||
        bytes > object->size_bytes || (access->value && !object_is_writable(object)))
        return false;
    *last = object->size_bytes - bytes;
    return true;
}

static void ask(struct unit *unit, LLVMValueRef copy, size_t number)
{
    struct ir *ir = &unit->ir;
    struct access access;
    uint64_t last = 0;
    access_read(copy, &access);
    find_last_offset(unit, &access, &last);
    ir_before(ir, copy);
    /* LLVM adds a member's offset with an `or`, and then loses track of the range. An `or` is never
     * more than the sum, so the question can be about the struct's offset. */
    LLVMValueRef start = access.offset;
    int64_t member;
    if (ir_opcode(start) == LLVMOr && ir_is_sum(start) &&
        ir_is_constant_int(LLVMGetOperand(start, 1), &member) && (uint64_t)member <= last) {
        start = LLVMGetOperand(start, 0);
        last -= (uint64_t)member;
    }
    LLVMValueRef holds = ir_compare_int(ir, LLVMIntULE, start, (int64_t)last);
    holds = ir_both(ir, holds, memory_is_aligned(unit, &access, access.offset));
    op_build(unit, OP_FACT, ir->none, (LLVMValueRef[]){ir_i64(ir, number), holds}, 2);
}

static void ask_llvm(struct unit *unit, LLVMValueRef fn, const value_list *open)
{
    OWNED struct map copies = {0};
    LLVMValueRef scratch = clone_new_function(&unit->ir, "");
    clone_function(&unit->ir, scratch, fn, &copies);
    for (size_t i = 0; i < open->count; i++)
        ask(unit, map_get(&copies, open->items[i]), i);
    instcombine_run(unit, scratch, "correlated-propagation");
    isolate_loops_run(&unit->ir, scratch, "loop(indvars)");
    ir_run(&unit->ir, scratch, "constraint-elimination,instsimplify");
    FOR_EACH_INST(inst, scratch)
        if (op_of(inst) == OP_FACT && LLVMGetOperand(inst, 1) == ir_int(unit->ir.i1, 1))
            memory_mark_valid(unit, open->items[op_constant(inst, 0)]);
    LLVMDeleteFunction(scratch);
}

void pass_prove_bounds(struct unit *unit, struct region *region)
{
    LLVMValueRef fn = region->fn;
    OWNED value_list open = {0};
    FOR_EACH_INST(inst, fn) {
        struct access access;
        uint64_t last;
        if (!access_read(inst, &access) || !find_last_offset(unit, &access, &last))
            continue;
        if (access_is_constant_within(unit, &access, access_object(unit, &access)))
            access_add_flags(unit, inst, ACCESS_UNCHECKED | ACCESS_ALIGNED);
        else
            ARRAY_PUSH(&open, inst);
    }
    if (open.count)
        ask_llvm(unit, fn, &open);
}
