/* Has each variable start without a value: when its function is entered, and again whenever a loop
 * comes to its declaration. Needs: Clang's IR, with the library linked and LLVM's records of
 * variables. Keeps: the control-flow graph. */
#include <string.h>

#include <llvm-c/DebugInfo.h>

#include "base/alloc.h"
#include "compiler/analysis/cfg.h"
#include "compiler/ir/address.h"
#include "compiler/ir/ops.h"
#include "compiler/shadow/passes.h"
#include "compiler/shadow/tags.h"

struct variable {
    LLVMValueRef memory;
    LLVMValueRef number; /* for OP_UNSET */
    LLVMValueRef drift;  /* see add_drift() */
};

/* Such a variable is left alone, so that it can still give way to the constant that it copies. */
static bool has_initialiser(struct ir *ir, LLVMValueRef alloca)
{
    FOR_EACH_USE(use, alloca) {
        LLVMValueRef user = LLVMGetUser(use);
        int64_t length;
        if (LLVMIsAMemIntrinsic(user) && LLVMIsAConstant(LLVMGetOperand(user, 1)) &&
            ir_is_constant_int(LLVMGetOperand(user, 2), &length) &&
            (uint64_t)length == variable_bytes(ir, alloca))
            return true;
    }
    return false;
}

/* ---- Pointers ---- */

static bool is_store_to(LLVMValueRef inst, LLVMValueRef memory)
{
    return LLVMIsAStoreInst(inst) && LLVMGetOperand(inst, 0) != memory;
}

static bool is_only_loaded_and_stored(LLVMValueRef memory)
{
    FOR_EACH_USE(use, memory) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsALoadInst(user) ? !ir_is_pointer(user) : !is_store_to(user, memory))
            return false;
    }
    return true;
}

static bool comes_before(const struct cfg *cfg, LLVMValueRef one, LLVMValueRef other)
{
    int above = cfg_block_of(cfg, one), below = cfg_block_of(cfg, other);
    if (above == NO_BLOCK || below == NO_BLOCK)
        return below == NO_BLOCK;
    while (above == below && one && one != other)
        one = LLVMGetNextInstruction(one);
    return one && cfg_dominates(cfg, above, below);
}

/* Whether its first use is a store that comes before all others, as an initialiser does. LLVM lists
 * the uses of what it has read from the last to the first. */
static bool is_surely_set(const struct cfg *cfg, LLVMValueRef memory)
{
    LLVMValueRef first = NULL;
    FOR_EACH_USE(use, memory)
        first = LLVMGetUser(use);
    FOR_EACH_USE(use, memory)
        if (!is_store_to(first, memory) || !comes_before(cfg, first, LLVMGetUser(use)))
            return false;
    return true;
}

/* If an unset pointer were null, one that might be unset would no longer be known to point into one
 * object. So a second variable is unset in its place, and is added to it. That is always zero. */
static LLVMValueRef add_drift(struct ir *ir, LLVMValueRef memory)
{
    ir_before(ir, memory);
    LLVMValueRef drift = LLVMBuildAlloca(ir->builder, ir->i64, "");
    FOR_EACH_USE(use, memory) {
        LLVMValueRef user = LLVMGetUser(use);
        ir_before(ir, LLVMGetNextInstruction(user));
        if (LLVMIsAStoreInst(user)) {
            ir_set(ir, drift, ir_i64(ir, 0));
            continue;
        }
        LLVMSetCurrentDebugLocation2(ir->builder, NULL); /* copying a pointer is no use of it */
        LLVMValueRef moved = ir_offset(ir, user, ir_get(ir, drift));
        LLVMReplaceAllUsesWith(user, moved);
        LLVMSetOperand(moved, 0, user);
    }
    return drift;
}

/* ---- Variables ---- */

static void build_unset(struct unit *unit, const struct variable *variable, LLVMValueRef before)
{
    struct ir *ir = &unit->ir;
    LLVMValueRef memory = variable->drift ? variable->drift : variable->memory,
                 number = variable->number;
    LLVMTypeRef type = LLVMGetAllocatedType(memory);
    bool is_pointer = LLVMGetTypeKind(type) == LLVMPointerTypeKind;
    ir_before(ir, before);
    LLVMSetCurrentDebugLocation2(ir->builder, NULL);
    if (!is_pointer && !tags_fit(ir, type)) {
        LLVMBuildMemSet(ir->builder, memory, op_build(unit, OP_UNSET, ir->i8, &number, 1),
                        ir_i64(ir, variable_bytes(ir, memory)), LLVMGetAlignment(memory));
        return;
    }
    LLVMValueRef value = op_build(unit, OP_UNSET, is_pointer ? ir->i64 : type, &number, 1);
    if (is_pointer)
        value = ir_offset(ir, LLVMConstNull(type), value);
    LLVMSetAlignment(LLVMBuildStore(ir->builder, value, memory), LLVMGetAlignment(memory));
}

/* NULL if it is left alone. The caller frees it. */
static struct variable *mark_variable(struct unit *unit, const struct cfg *cfg, LLVMValueRef alloca)
{
    struct ir *ir = &unit->ir;
    bool is_pointer = LLVMGetTypeKind(LLVMGetAllocatedType(alloca)) == LLVMPointerTypeKind;
    if (variable_bytes(ir, alloca) > MAX_SHADOW_PRIVATE_BYTES || has_initialiser(ir, alloca) ||
        (is_pointer && is_surely_set(cfg, alloca)))
        return NULL;
    struct variable variable = {alloca, ir_i32(ir, unit->variable_names.count), NULL};
    ARRAY_PUSH(&unit->variable_names, alloc_copy(ir_name(alloca), strcspn(ir_name(alloca), ".")));
    if (is_pointer && is_only_loaded_and_stored(alloca))
        variable.drift = add_drift(ir, alloca);
    LLVMValueRef after = alloca;
    while (LLVMIsAAllocaInst(after))
        after = LLVMGetNextInstruction(after);
    build_unset(unit, &variable, after);
    return alloc_copy(&variable, sizeof variable);
}

static void mark_again(struct unit *unit, const struct map *variables, LLVMValueRef inst)
{
    OWNED ARRAY(const struct variable *) declared = { 0 };
    for (LLVMDbgRecordRef record = LLVMGetFirstDbgRecord(inst); record;
         record = LLVMGetNextDbgRecord(record)) {
        LLVMValueRef memory = LLVMDbgRecordGetKind(record) == LLVMDbgRecordDeclare
                                  ? LLVMDbgVariableRecordGetValue(record, 0)
                                  : NULL;
        if (memory && map_get(variables, memory))
            ARRAY_PUSH(&declared, map_get(variables, memory));
    }
    ARRAY_FOR_EACH(variable, &declared)
        build_unset(unit, *variable, inst);
}

static void mark_function(struct unit *unit, LLVMValueRef fn)
{
    OWNED_CFG struct cfg cfg = cfg_build(fn);
    struct map variables = {0};
    FOR_EACH_INST(inst, fn) {
        struct variable *variable =
            LLVMIsAAllocaInst(inst) ? mark_variable(unit, &cfg, inst) : NULL;
        if (variable)
            map_put(&variables, inst, variable);
    }
    for (int i = 0; i < cfg.count; i++)
        FOR_EACH_INST_IN(inst, cfg.blocks[i].ref)
            if (cfg.blocks[i].depth)
                mark_again(unit, &variables, inst);
    map_free_with_values(&variables);
}

void pass_mark_declarations(struct unit *unit)
{
    FOR_EACH_FUNCTION(fn, unit->ir.module)
        if (!LLVMIsDeclaration(fn) && !unit_is_library(unit, fn))
            mark_function(unit, fn);
}
