/* Turns private structs and arrays into SSA values where LLVM's SROA can, so that a pointer kept in
 * a struct keeps its origin. SROA deletes an access that it sees is out of bounds, so those are
 * hidden from it first. Private copies of constant data that are never changed give way to the
 * original. Needs: a flattened kernel. Keeps: every faulty access. */
#include "compiler/ir/address.h"
#include "compiler/ir/ops.h"
#include "compiler/prepare/passes.h"

static bool is_derived_pointer(LLVMValueRef user)
{
    return LLVMIsAGetElementPtrInst(user) || LLVMIsAAddrSpaceCastInst(user) ||
           LLVMIsABitCastInst(user);
}

/* How many bytes `user` accesses through `pointer`; 0 if none, or if that is not constant. */
static uint64_t accessed_bytes(struct ir *ir, LLVMValueRef user, LLVMValueRef pointer)
{
    int64_t length;
    if (LLVMIsALoadInst(user))
        return ir_store_bytes(ir, LLVMTypeOf(user));
    if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 1) == pointer)
        return ir_store_bytes(ir, LLVMTypeOf(LLVMGetOperand(user, 0)));
    return LLVMIsAMemIntrinsic(user) && ir_is_constant_int(LLVMGetOperand(user, 2), &length)
               ? (uint64_t)length
               : 0;
}

enum hazard {
    HAZARD_OVERRUN = 1,
    HAZARD_STORED = 2, /* a pointer to it is in memory */
    /* An offset depends on the path. SROA takes a choice between constants apart, and may then find
     * an overrun. */
    HAZARD_CHOSEN = 4,
};

struct walk {
    struct ir *ir;
    uint64_t size_bytes;
    struct map merges; /* the selects and phis that have been followed */
};

/* What SROA may find behind a pointer at a constant offset. It sees through selects and phis. */
static unsigned find_hazards(struct walk *walk, LLVMValueRef pointer, uint64_t offset)
{
    unsigned hazards = 0;
    FOR_EACH_USE(use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        uint64_t step = 0, bytes = accessed_bytes(walk->ir, user, pointer);
        if (bytes && (bytes > walk->size_bytes || offset > walk->size_bytes - bytes))
            hazards |= HAZARD_OVERRUN;
        if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) == pointer)
            hazards |= HAZARD_STORED;
        bool is_merge = ir_is_choice(user);
        if (is_merge ? map_get(&walk->merges, use) != NULL
                     : LLVMIsAGetElementPtrInst(user) && !gep_is_constant(walk->ir, user, &step)) {
            hazards |= HAZARD_CHOSEN;
        } else if (is_merge || is_derived_pointer(user)) {
            if (is_merge)
                map_put(&walk->merges, use, user);
            hazards |= find_hazards(walk, user, offset + step);
        }
    }
    return hazards;
}

static unsigned hazards_of(struct ir *ir, LLVMValueRef alloca)
{
    struct walk walk = {ir, variable_bytes(ir, alloca), {0}};
    unsigned hazards = find_hazards(&walk, alloca, 0);
    map_free(&walk.merges);
    return hazards;
}

/* Hides a variable from SROA, by adding an opaque zero to its address. The zero is an i32 if
 * split_once() is to remove it again, and otherwise an i64. */
static void hide(struct unit *unit, LLVMValueRef alloca, bool is_for_now)
{
    struct ir *ir = &unit->ir;
    ir_before(ir, ir_point_after(alloca));
    LLVMValueRef zero = LLVMConstNull(is_for_now ? ir->i32 : ir->i64);
    LLVMValueRef hidden =
        ir_offset(ir, alloca, op_build(unit, OP_OPAQUE, LLVMTypeOf(zero), &zero, 1));
    LLVMReplaceAllUsesWith(alloca, hidden);
    LLVMSetOperand(hidden, 0, alloca);
}

/* Whether nothing is written through `pointer` but by one copy, which is left in `copy`. */
static bool is_only_copied_to(LLVMValueRef pointer, LLVMValueRef *copy)
{
    FOR_EACH_USE(use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAMemCpyInst(user) && LLVMGetOperand(user, 0) == pointer) {
            if (*copy)
                return false;
            *copy = user;
        } else if (is_derived_pointer(user) ? !is_only_copied_to(user, copy)
                                            : !LLVMIsALoadInst(user) && !LLVMIsAMemCpyInst(user)) {
            return false;
        }
    }
    return true;
}

static bool forward_constant_copy(struct ir *ir, LLVMValueRef alloca)
{
    LLVMValueRef copy = NULL;
    if (!is_only_copied_to(alloca, &copy) || !copy || LLVMGetOperand(copy, 0) != alloca)
        return false;
    LLVMValueRef source = LLVMGetOperand(copy, 1);
    bool is_constant = LLVMIsAGlobalVariable(source) ? LLVMIsGlobalConstant(source)
                                                     : param_by_value_type(source) != NULL;
    uint64_t size_bytes = variable_bytes(ir, alloca);
    if (!is_constant || variable_bytes(ir, source) != size_bytes ||
        accessed_bytes(ir, copy, alloca) != size_bytes)
        return false;
    LLVMInstructionEraseFromParent(copy);
    ir_before(ir, alloca);
    ir_replace(alloca, LLVMBuildPointerCast(ir->builder, source, LLVMTypeOf(alloca), ""));
    return true;
}

/* All work-items share the bytes of a struct argument, so each gets a copy to write to. */
static void copy_struct_arguments(struct ir *ir, LLVMValueRef fn)
{
    FOR_EACH_PARAM(param, fn) {
        if (!param_by_value_type(param))
            continue;
        ir_before(ir, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(fn)));
        LLVMValueRef copy =
            LLVMBuildAlloca(ir->builder, param_by_value_type(param), ir_name(param));
        LLVMReplaceAllUsesWith(param, copy);
        unsigned alignment = LLVMGetAlignment(copy);
        LLVMSetAlignment(copy, MAX(alignment, param_target_alignment(param)));
        LLVMBuildMemCpy(ir->builder, copy, alignment, param, alignment,
                        ir_i64(ir, variable_bytes(ir, copy)));
    }
}

static value_list list_allocas(LLVMValueRef fn)
{
    value_list allocas = {0};
    FOR_EACH_INST(inst, fn)
        if (LLVMIsAAllocaInst(inst))
            ARRAY_PUSH(&allocas, inst);
    return allocas;
}

static bool forward_constant_copies(struct unit *unit)
{
    bool is_changed = false;
    OWNED value_list allocas = list_allocas(unit->fn);
    ARRAY_FOR_EACH(alloca, &allocas)
        if (!(hazards_of(&unit->ir, *alloca) & HAZARD_OVERRUN))
            is_changed |= forward_constant_copy(&unit->ir, *alloca);
    return is_changed;
}

/* Splitting a struct uncovers the accesses through the pointers in it, which may be faulty. So a
 * variable that such a pointer leads to waits for the next call. Returns how many variables wait.
 */
static size_t split_once(struct unit *unit)
{
    OWNED value_list allocas = list_allocas(unit->fn);
    size_t count = 0;
    ARRAY_FOR_EACH(alloca, &allocas) {
        unsigned hazards = hazards_of(&unit->ir, *alloca);
        if (hazards)
            hide(unit, *alloca, !(hazards & HAZARD_OVERRUN));
        count += hazards == HAZARD_STORED;
    }
    ir_run(&unit->ir, unit->fn, "sroa<preserve-cfg>");
    op_remove_opaque(unit->fn, unit->ir.i32);
    return count;
}

void pass_split_private(struct unit *unit)
{
    copy_struct_arguments(&unit->ir, unit->fn);
    while (forward_constant_copies(unit))
        continue;
    for (size_t before = SIZE_MAX, now; (now = split_once(unit)) && now < before;)
        before = now;
}
