/* Marks the memory of each source variable, so that it stays memory. A plain variable gets a copy
 * for that instead: it must itself become SSA values, or a pointer would lose its origin, and the
 * checks would find other things than without -g. Needs: Clang's IR. Keeps: the control flow.
 * Leaves: none of LLVM's own records of variables. */
#include <string.h>

#include <llvm-c/DebugInfo.h>

#include "compiler/debug/passes.h"

struct declaration {
    LLVMValueRef before;
    LLVMDbgRecordRef record;
};

static bool is_store_to(LLVMValueRef inst, LLVMValueRef memory)
{
    return LLVMIsAStoreInst(inst) && LLVMGetOperand(inst, 0) != memory;
}

static bool is_plain(LLVMValueRef memory)
{
    FOR_EACH_USE(use, memory)
        if (!LLVMIsALoadInst(LLVMGetUser(use)) && !is_store_to(LLVMGetUser(use), memory))
            return false;
    return LLVMIsAAllocaInst(memory);
}

static LLVMValueRef add_copy(struct ir *ir, LLVMValueRef memory)
{
    ir_before(ir, memory);
    LLVMValueRef copy = ir_insert(ir, LLVMInstructionClone(memory));
    FOR_EACH_USE(use, memory) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!is_store_to(user, memory))
            continue;
        ir_before(ir, ir_point_after(user));
        LLVMSetCurrentDebugLocation2(ir->builder, LLVMInstructionGetDebugLoc(user));
        ir_store(ir, LLVMGetOperand(user, 0), copy);
    }
    return copy;
}

static void build_marker(struct ir *ir, LLVMValueRef memory, LLVMMetadataRef description)
{
    LLVMValueRef marker = LLVMGetNamedFunction(ir->module, VARIABLE_MARKER);
    if (!marker)
        marker = LLVMAddFunction(
            ir->module, VARIABLE_MARKER,
            LLVMFunctionType(ir->none, (LLVMTypeRef[]){ir->ptr, ir->i64}, 2, false));
    ir_call(ir, marker, (LLVMValueRef[]){memory, ir_i64(ir, (uintptr_t)description)}, 2);
}

static void mark(struct ir *ir, LLVMValueRef before, LLVMDbgRecordRef record)
{
    LLVMValueRef memory = LLVMDbgVariableRecordGetValue(record, 0);
    if (!memory || LLVMTypeOf(memory) != ir->ptr)
        return;
    memory = is_plain(memory) ? add_copy(ir, memory) : memory;
    ir_before(ir, before);
    LLVMSetCurrentDebugLocation2(ir->builder, LLVMDbgRecordGetDebugLoc(record));
    build_marker(ir, memory, LLVMDbgVariableRecordGetVariable(record));
}

/* Once inlined, `return x;` would have no instruction to break on. It gets a store. */
static void keep_returns(struct ir *ir, LLVMValueRef fn)
{
    FOR_EACH_INST(inst, fn)
        if (LLVMIsAReturnInst(inst) && LLVMInstructionGetDebugLoc(inst)) {
            ir_before(ir, inst);
            LLVMValueRef memory = ir_variable(ir, ir->i32);
            ir_set(ir, memory, ir_i32(ir, 0));
            build_marker(ir, memory, NULL);
        }
}

/* Clang puts a kernel's body in a function of its own, under a name that no user wrote. */
static void name_as_in_source(struct ir *ir, LLVMValueRef fn)
{
    static const char prefix[] = "__clang_ocl_kern_imp_";
    enum { SUBPROGRAM_NAME = 2, SUBPROGRAM_LINKAGE_NAME };
    if (strncmp(ir_name(fn), prefix, strlen(prefix)) != 0)
        return;
    const char *name = ir_name(fn) + strlen(prefix);
    LLVMValueRef node = LLVMMetadataAsValue(ir->context, LLVMGetSubprogram(fn));
    LLVMReplaceMDNodeOperandWith(node, SUBPROGRAM_NAME,
                                 LLVMMDStringInContext2(ir->context, name, strlen(name)));
    LLVMReplaceMDNodeOperandWith(node, SUBPROGRAM_LINKAGE_NAME, NULL);
}

static void mark_function(struct ir *ir, LLVMValueRef fn)
{
    name_as_in_source(ir, fn);
    OWNED ARRAY(struct declaration) found = {0};
    FOR_EACH_INST(inst, fn)
        for (LLVMDbgRecordRef record = LLVMGetFirstDbgRecord(inst); record;
             record = LLVMGetNextDbgRecord(record))
            if (LLVMDbgRecordGetKind(record) == LLVMDbgRecordDeclare)
                ARRAY_PUSH(&found, (struct declaration){inst, record});
    ARRAY_FOR_EACH(declaration, &found)
        mark(ir, declaration->before, declaration->record);
    if (found.count)
        keep_returns(ir, fn);
}

static bool has_records(LLVMBasicBlockRef block)
{
    FOR_EACH_INST_IN(inst, block)
        if (LLVMGetFirstDbgRecord(inst))
            return true;
    return false;
}

/* Later passes would leave LLVM's records where none may be. The C API cannot erase one, but they
 * stay behind when instructions move to another block. */
static void drop_records(struct ir *ir, LLVMBasicBlockRef block)
{
    LLVMBasicBlockRef fresh = LLVMInsertBasicBlockInContext(ir->context, block, "");
    LLVMReplaceAllUsesWith(LLVMBasicBlockAsValue(block), LLVMBasicBlockAsValue(fresh));
    ir_at_end(ir, fresh);
    FOR_EACH_INST_IN(inst, block) {
        ir_move_here(ir, inst);
    }
    ir_at_end(ir, block);
    LLVMBuildUnreachable(ir->builder); /* which takes the records with it */
    LLVMDeleteBasicBlock(block);
}

void pass_mark_variables(struct unit *unit)
{
    struct ir *ir = &unit->ir;
    FOR_EACH_FUNCTION(fn, ir->module) {
        if (LLVMIsDeclaration(fn) || !LLVMGetSubprogram(fn))
            continue;
        if (unit->is_unoptimised && !unit->is_portable)
            mark_function(ir, fn);
        LLVMSetCurrentDebugLocation2(ir->builder, NULL);
        FOR_EACH_BLOCK(block, fn)
            if (has_records(block))
                drop_records(ir, block);
    }
}
