/* Notes the object of each marked variable, and removes the markers. Local and program-scope
 * variables do not live where their globals are, so they are listed too, as variables of a
 * function. Needs: bound objects. Keeps: all other code. */
#include <string.h>

#include <llvm-c/DebugInfo.h>

#include "compiler/debug/passes.h"

/* The operands of a DIGlobalVariable. */
enum { GLOBAL_SCOPE, GLOBAL_NAME, GLOBAL_FILE, GLOBAL_TYPE, MOST_OPERANDS = 16 };

static void add_variable(struct unit *unit, LLVMValueRef memory, LLVMMetadataRef description,
                         LLVMMetadataRef location)
{
    const struct object *object = unit_object(unit, memory);
    if (object && description && location)
        ARRAY_PUSH(&unit->variables,
                   (struct source_variable){description, location, unit_number(unit, object)});
}

/* A location in each copy of `scope` that inlining made; if that is NULL, in every function. */
static void find_scopes(const struct unit *unit, LLVMMetadataRef scope, struct map *by_call)
{
    FOR_EACH_INST(inst, unit->fn)
        for (LLVMMetadataRef location = LLVMInstructionGetDebugLoc(inst); location;
             location = LLVMDILocationGetInlinedAt(location)) {
            LLVMMetadataRef own = LLVMDILocationGetScope(location);
            const void *call = LLVMDILocationGetInlinedAt(location);
            if (scope ? own == scope : LLVMGetMetadataKind(own) == LLVMDISubprogramMetadataKind)
                map_put(by_call, call ? call : unit, location);
        }
}

static void add_global(struct unit *unit, LLVMDIBuilderRef builder, LLVMValueRef global,
                       LLVMMetadataRef description)
{
    LLVMValueRef node = LLVMMetadataAsValue(unit->ir.context, description), parts[MOST_OPERANDS];
    if (LLVMGetMDNodeNumOperands(node) > MOST_OPERANDS)
        return;
    LLVMGetMDNodeOperands(node, parts);
    if (!parts[GLOBAL_NAME] || !parts[GLOBAL_TYPE])
        return;
    unsigned length;
    const char *name = LLVMGetMDString(parts[GLOBAL_NAME], &length);
    LLVMMetadataRef scope = LLVMDIVariableGetScope(description);
    bool is_local = scope && LLVMGetMetadataKind(scope) == LLVMDISubprogramMetadataKind;
    OWNED struct map by_call = {0};
    find_scopes(unit, is_local ? scope : NULL, &by_call);
    MAP_FOR_EACH(entry, &by_call)
        add_variable(unit, global,
                     LLVMDIBuilderCreateAutoVariable(
                         builder, LLVMDILocationGetScope(entry->value), name, length,
                         LLVMDIVariableGetFile(description), LLVMDIVariableGetLine(description),
                         LLVMValueAsMetadata(parts[GLOBAL_TYPE]), false, LLVMDIFlagZero, 0),
                     entry->value);
    /* Or the debugger would also show the global, with no value or a stale one. */
    LLVMReplaceMDNodeOperandWith(node, GLOBAL_NAME, NULL);
}

static void add_globals(struct unit *unit)
{
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(unit->ir.module);
    FOR_EACH_GLOBAL(global, unit->ir.module) {
        const struct object *object = unit_object(unit, global);
        if (!object || object->home == HOME_CONSTANT)
            continue;
        size_t count;
        LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
        for (unsigned i = 0; i < count; i++) {
            LLVMMetadataRef node = LLVMValueMetadataEntriesGetMetadata(entries, i);
            if (LLVMGetMetadataKind(node) == LLVMDIGlobalVariableExpressionMetadataKind)
                add_global(unit, builder, global, LLVMDIGlobalVariableExpressionGetVariable(node));
        }
        LLVMDisposeValueMetadataEntries(entries);
    }
    LLVMDisposeDIBuilder(builder);
}

void pass_list_variables(struct unit *unit)
{
    add_globals(unit);
    FOR_EACH_INST(inst, unit->fn)
        if (!strcmp(ir_callee_name(inst), VARIABLE_MARKER)) {
            add_variable(unit, LLVMGetOperand(inst, 0),
                         (LLVMMetadataRef)LLVMConstIntGetZExtValue(LLVMGetOperand(inst, 1)),
                         LLVMInstructionGetDebugLoc(inst));
            LLVMInstructionEraseFromParent(inst);
        }
}
