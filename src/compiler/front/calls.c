#include "compiler/front/calls.h"

#include <string.h>

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>

#include "base/alloc.h"
#include "compiler/ir/ir.h"
#include "program/limits.h"
#include "program/query.h"

enum trait {
    SEES_GROUPS = 1,
    SHARES = 2,
    USES_SUB_GROUPS = 4,
    LOOPS = 8,
    WIDE_INTEGERS = 16,
    SUB_GROUPS = SHARES | USES_SUB_GROUPS
};

/* Of a function together with all that it calls. */
struct summary {
    bool is_done;
    unsigned traits;
    uint64_t instructions;
    uint64_t own_private_bytes, callee_private_bytes;
    struct map local_variables, constant_variables; /* sets */
};

static const struct summary *summarise(struct call_graph *graph, LLVMValueRef fn);

static uint64_t add_saturating(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

/* Logs an error at the line of `inst`, and returns false. */
PRINTF_LIKE(3, 4)
static bool refuse(struct call_graph *graph, LLVMValueRef inst, const char *format, ...)
{
    unsigned length = 0;
    const char *file = LLVMGetDebugLocFilename(inst, &length);
    if (length)
        text_printf(graph->log, "%.*s:%u:%u: ", (int)length, file, LLVMGetDebugLocLine(inst),
                    LLVMGetDebugLocColumn(inst));
    text_puts(graph->log, "error: ");
    va_list args;
    va_start(args, format);
    text_vprintf(graph->log, format, args);
    va_end(args);
    return false;
}

static unsigned traits_of_query(LLVMValueRef what)
{
    static const unsigned traits[] = {
        [QUERY_LOCAL_ID] = SEES_GROUPS,    [QUERY_GROUP_ID] = SEES_GROUPS,
        [QUERY_LOCAL_SIZE] = SEES_GROUPS,  [QUERY_ENQUEUED_LOCAL_SIZE] = SEES_GROUPS,
        [QUERY_GROUP_COUNT] = SEES_GROUPS, [QUERY_SUB_GROUP_WIDTH] = SUB_GROUPS,
        [QUERY_LANE] = SUB_GROUPS,         [QUERY_SUB_GROUP_ID] = SUB_GROUPS,
    };
    if (!LLVMIsAConstantInt(what) || LLVMConstIntGetZExtValue(what) >= COUNT(traits))
        return SUB_GROUPS;
    return traits[LLVMConstIntGetZExtValue(what)];
}

static unsigned traits_of_primitive(LLVMValueRef call, const char *name)
{
    static const struct {
        const char *name;
        unsigned traits;
    } rows[] = {
        {"__belay_barrier", SHARES},
        {"__belay_group_scratch", SHARES},
        {"__belay_sub_group_barrier", SUB_GROUPS},
        {"__belay_ballot", SUB_GROUPS},
        {"__belay_shuffle32", SUB_GROUPS},
        {"__belay_shuffle64", SUB_GROUPS},
    };
    if (strcmp(name, "__belay_query") == 0 && LLVMGetNumArgOperands(call))
        return traits_of_query(LLVMGetOperand(call, 0));
    for (size_t i = 0; i < COUNT(rows); i++)
        if (strcmp(name, rows[i].name) == 0)
            return rows[i].traits;
    return 0;
}

static bool add_call(struct call_graph *graph, struct summary *caller, LLVMValueRef call)
{
    LLVMValueRef fn = LLVMGetCalledValue(call);
    if (!LLVMIsAFunction(fn))
        return refuse(graph, call,
                      LLVMIsAInlineAsm(fn) ? "inline assembly is not supported\n"
                                           : "calls through pointers are not supported\n");
    if (LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(fn))
        return refuse(graph, call, "this call of '%s' does not match its definition\n",
                      ir_name(fn));
    if (LLVMIsDeclaration(fn)) {
        caller->traits |= traits_of_primitive(call, ir_name(fn));
        return true;
    }
    const struct summary *callee = summarise(graph, fn);
    if (!callee)
        return false;
    if (!callee->is_done)
        return refuse(graph, call,
                      "this call of '%s' is recursive, which OpenCL C does not allow\n",
                      ir_name(fn));
    caller->traits |= callee->traits;
    caller->instructions = add_saturating(caller->instructions, callee->instructions);
    caller->callee_private_bytes =
        MAX(caller->callee_private_bytes,
            add_saturating(callee->own_private_bytes, callee->callee_private_bytes));
    MAP_FOR_EACH(entry, &callee->local_variables)
        map_put(&caller->local_variables, entry->key, entry->value);
    MAP_FOR_EACH(entry, &callee->constant_variables)
        map_put(&caller->constant_variables, entry->key, entry->value);
    return true;
}

static bool is_within_limit(struct call_graph *graph, LLVMValueRef inst, LLVMValueRef variable)
{
    unsigned long long size_bytes = LLVMABISizeOfType(
        LLVMGetModuleDataLayout(LLVMGetGlobalParent(variable)), LLVMGlobalGetValueType(variable));
    if (size_bytes <= LIMIT_VARIABLE_BYTES)
        return true;
    return refuse(graph, inst,
                  "the variable '%s' has %llu bytes, which is past the limit of %d MiB\n",
                  ir_name(variable), size_bytes, LIMIT_VARIABLE_BYTES >> 20);
}

/* Built-ins are internal and have no source. */
static bool is_built_in(LLVMValueRef fn)
{
    return !LLVMGetSubprogram(fn) && LLVMGetLinkage(fn) == LLVMInternalLinkage;
}

/* Not a built-in's table, nor what Clang makes of a string or of a private array's initialiser. */
static bool is_programs_constant(LLVMValueRef inst, LLVMValueRef variable)
{
    return ir_space(variable) == SPACE_CONSTANT && LLVMGetLinkage(variable) != LLVMPrivateLinkage &&
           !is_built_in(LLVMGetBasicBlockParent(LLVMGetInstructionParent(inst)));
}

static bool add_variables(struct call_graph *graph, struct summary *summary, LLVMValueRef inst,
                          LLVMValueRef value)
{
    if (LLVMIsAGlobalVariable(value)) {
        if (LLVMIsDeclaration(value))
            return refuse(graph, inst, "the variable '%s' is defined nowhere\n", ir_name(value));
        if (is_programs_constant(inst, value))
            map_add(&summary->constant_variables, value);
        if (ir_space(value) == SPACE_LOCAL)
            map_add(&summary->local_variables, value);
        else if (!is_within_limit(graph, inst, value))
            return false;
    } else if (value == inst || (LLVMIsAConstant(value) && !LLVMIsAGlobalValue(value))) {
        for (int i = 0; i < LLVMGetNumOperands(value); i++)
            if (LLVMGetOperand(value, (unsigned)i) != inst &&
                !add_variables(graph, summary, inst, LLVMGetOperand(value, (unsigned)i)))
                return false;
    }
    return true;
}

static bool is_wide_integer(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) > 128;
}

static bool add_instruction(struct call_graph *graph, struct summary *summary, LLVMValueRef inst,
                            LLVMTargetDataRef layout)
{
    summary->instructions = add_saturating(summary->instructions, 1);
    if (is_wide_integer(LLVMTypeOf(inst)))
        summary->traits |= WIDE_INTEGERS;
    if (LLVMIsAAllocaInst(inst)) {
        LLVMValueRef count = LLVMGetOperand(inst, 0);
        if (!LLVMIsAConstantInt(count))
            return refuse(graph, inst, "private memory must have a constant size\n");
        summary->own_private_bytes = add_saturating(
            summary->own_private_bytes, LLVMConstIntGetZExtValue(count) *
                                            LLVMABISizeOfType(layout, LLVMGetAllocatedType(inst)));
    }
    return add_variables(graph, summary, inst, inst) &&
           (!LLVMIsACallInst(inst) || add_call(graph, summary, inst));
}

/* Clang and the SPIR-V translator lay a loop out so that it ends in a branch to an earlier block.
 */
static bool has_loop(LLVMValueRef fn)
{
    OWNED struct map passed = {0};
    bool goes_back = false;
    FOR_EACH_BLOCK(block, fn) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
        map_add(&passed, block);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
            goes_back |= map_get(&passed, LLVMGetSuccessor(terminator, i)) != NULL;
    }
    return goes_back;
}

/* NULL after an error. The summary of a function that is still being read is not done. */
static const struct summary *summarise(struct call_graph *graph, LLVMValueRef fn)
{
    struct summary *summary = map_get(&graph->summaries, fn);
    if (summary)
        return summary;
    summary = alloc_zeroed(sizeof *summary);
    map_put(&graph->summaries, fn, summary);
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(fn));
    FOR_EACH_BLOCK(block, fn)
        FOR_EACH_INST_IN(inst, block)
            if (!add_instruction(graph, summary, inst, layout))
                return NULL;
    /* The loops of built-ins are short. */
    if (!is_built_in(fn) && has_loop(fn))
        summary->traits |= LOOPS;
    summary->is_done = true;
    return summary;
}

static uint64_t total_bytes(LLVMTargetDataRef layout, const struct map *variables)
{
    uint64_t total = 0;
    MAP_FOR_EACH(entry, variables)
        total =
            add_saturating(total, LLVMABISizeOfType(layout, LLVMGlobalGetValueType(entry->value)));
    return total;
}

bool calls_describe(struct call_graph *graph, LLVMValueRef kernel, struct kernel_info *info)
{
    const struct summary *summary = summarise(graph, kernel);
    if (!summary)
        return false;
    if (summary->instructions > LIMIT_INLINED_INSTRUCTIONS) {
        text_printf(graph->log,
                    "error: with its calls inlined, kernel '%s' is past the limit of %d "
                    "instructions\n",
                    info->name, LIMIT_INLINED_INSTRUCTIONS);
        return false;
    }
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(kernel));
    info->local_bytes = total_bytes(layout, &summary->local_variables);
    info->constant_bytes = total_bytes(layout, &summary->constant_variables);
    info->private_bytes = add_saturating(summary->own_private_bytes, summary->callee_private_bytes);
    info->may_loop = summary->traits & LOOPS;
    info->uses_sub_groups = summary->traits & USES_SUB_GROUPS;
    info->has_wide_integers = summary->traits & WIDE_INTEGERS;
    bool shares = summary->traits & SHARES;
    for (unsigned i = 0; i < info->arg_count; i++)
        shares |= info->args[i].arg_class == ARG_LOCAL;
    info->only_shares_variables = !shares && summary->local_variables.count;
    shares |= info->only_shares_variables;
    info->sees_groups = shares || (summary->traits & SEES_GROUPS);
    info->only_asks_about_groups = info->sees_groups && !shares;
    return true;
}
