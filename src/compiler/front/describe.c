#include "compiler/front/describe.h"

#include <inttypes.h>

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>

#include "base/alloc.h"
#include "compiler/edit/ssa.h"
#include "compiler/front/arguments.h"
#include "compiler/front/bitcode.h"
#include "compiler/front/calls.h"
#include "compiler/front/layouts.h"
#include "compiler/front/library.h"
#include "program/container.h"
#include "program/descriptors.h"

static bool read_size(LLVMValueRef kernel, const char *kind, uint64_t size[3])
{
    LLVMValueRef *operands;
    unsigned count = bitcode_get_metadata(kernel, kind, &operands);
    for (unsigned i = 0; i < 3 && count; i++)
        size[i] = i < count ? LLVMConstIntGetZExtValue(operands[i]) : 1;
    return count;
}

static void add_size_attribute(LLVMValueRef kernel, const char *name, struct text *out)
{
    uint64_t size[3];
    if (read_size(kernel, name, size))
        text_printf(out, "%s%s(%" PRIu64 ",%" PRIu64 ",%" PRIu64 ")", out->length ? " " : "", name,
                    size[0], size[1], size[2]);
}

static const char *scalar_name(LLVMTypeRef type)
{
    static const char *const integers[] = {[1] = "char", [2] = "short", [4] = "int", [8] = "long"};
    switch (LLVMGetTypeKind(type)) {
    case LLVMHalfTypeKind:
        return "half";
    case LLVMFloatTypeKind:
        return "float";
    case LLVMDoubleTypeKind:
        return "double";
    case LLVMIntegerTypeKind:
        return LLVMGetIntTypeWidth(type) <= 64 ? integers[LLVMGetIntTypeWidth(type) / 8] : NULL;
    default:
        return NULL;
    }
}

static void add_type_hint(LLVMValueRef kernel, struct text *out)
{
    LLVMValueRef *operands;
    if (bitcode_get_metadata(kernel, "vec_type_hint", &operands) != 2)
        return;
    LLVMTypeRef type = LLVMTypeOf(operands[0]);
    bool is_vector = LLVMGetTypeKind(type) == LLVMVectorTypeKind;
    LLVMTypeRef scalar = is_vector ? LLVMGetElementType(type) : type;
    bool is_unsigned = LLVMGetTypeKind(scalar) == LLVMIntegerTypeKind && LLVMIsNull(operands[1]);
    const char *name = scalar_name(scalar);
    if (name)
        text_printf(out, "%svec_type_hint(%s%s%.0u)", out->length ? " " : "",
                    is_unsigned ? "u" : "", name, is_vector ? LLVMGetVectorSize(type) : 0);
}

static char *attributes_of(LLVMValueRef kernel)
{
    struct text attributes = {0};
    add_type_hint(kernel, &attributes);
    add_size_attribute(kernel, "work_group_size_hint", &attributes);
    add_size_attribute(kernel, "reqd_work_group_size", &attributes);
    return text_take(&attributes);
}

static bool needs_uniform_groups(LLVMValueRef kernel)
{
    static const char key[] = "uniform-work-group-size";
    LLVMAttributeRef attribute = LLVMGetStringAttributeAtIndex(
        kernel, (LLVMAttributeIndex)LLVMAttributeFunctionIndex, key, sizeof key - 1);
    unsigned length = 0;
    return attribute && strcmp(LLVMGetStringAttributeValue(attribute, &length), "false") != 0;
}

static bool describe_kernel(struct call_graph *graph, LLVMValueRef kernel, struct text *body)
{
    LLVMMetadataRef subprogram = LLVMGetSubprogram(kernel);
    struct kernel_info info = {
        .name = alloc_string(ir_name(kernel)),
        .attributes = attributes_of(kernel),
        .line = subprogram ? LLVMDISubprogramGetLine(subprogram) : 0,
        .allows_non_uniform_groups = !needs_uniform_groups(kernel),
    };
    read_size(kernel, "reqd_work_group_size", info.required_local_size);
    if (!arguments_describe(kernel, &info, graph->log) || !calls_describe(graph, kernel, &info))
        return false;
    arguments_follow_through_memory(kernel, &info);
    layouts_describe(kernel, &info);
    struct text record = {0};
    descriptor_write(&info, &record);
    record_put_record(body, CONTAINER_KERNEL, &record);
    return true;
}

static uint64_t global_variable_bytes(LLVMModuleRef module)
{
    uint64_t total_bytes = 0;
    FOR_EACH_GLOBAL(global, module)
        if (ir_space(global) == SPACE_GLOBAL && !LLVMIsDeclaration(global))
            total_bytes +=
                LLVMABISizeOfType(LLVMGetModuleDataLayout(module), LLVMGlobalGetValueType(global));
    return total_bytes;
}

/* Leaves only arrays and structs in private memory, and marks the pointer parameters that are never
 * read or never written. LLVM infers that only where no other definition could take over. */
static void analyse(LLVMModuleRef module)
{
    OWNED_BY(ir_close) struct ir ir = ir_open(module);
    FOR_EACH_FUNCTION(fn, module)
        if (!LLVMIsDeclaration(fn)) {
            LLVMSetLinkage(fn, LLVMExternalLinkage);
            ssa_promote_if_large(&ir, fn);
        }
    ir_run(&ir, NULL, "function(mem2reg),cgscc(function-attrs)");
}

bool describe_program(LLVMModuleRef module, struct text *body, struct text *log)
{
    record_put_number(body, CONTAINER_GLOBAL_BYTES, global_variable_bytes(module));
    if (!library_link(module, log))
        return false;
    analyse(module);
    struct call_graph graph = {.log = log};
    bool has_arg_info = true;
    FOR_EACH_FUNCTION(fn, module) {
        if (!bitcode_is_kernel(fn))
            continue;
        if (!describe_kernel(&graph, fn, body))
            return false;
        has_arg_info &= arguments_have_names(fn);
    }
    record_put_number(body, CONTAINER_HAS_ARG_INFO, has_arg_info);
    return true;
}
