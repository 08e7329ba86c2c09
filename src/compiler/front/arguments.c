#include "compiler/front/arguments.h"

#include <string.h>

#include <llvm-c/Target.h>

#include "base/alloc.h"
#include "compiler/analysis/points_to.h"
#include "compiler/front/bitcode.h"

static char *metadata_string(LLVMValueRef kernel, const char *kind, unsigned index)
{
    OWNED LLVMValueRef *operands = NULL;
    unsigned length = 0;
    const char *string = NULL;
    if (index < bitcode_get_metadata(kernel, kind, &operands))
        string = LLVMGetMDString(operands[index], &length);
    return alloc_copy(string, length);
}

static LLVMAttributeRef attribute_of(LLVMValueRef kernel, unsigned index, const char *name)
{
    return LLVMGetEnumAttributeAtIndex(kernel, index + 1, ir_attribute_kind(name));
}

/* Clang spells float4* as "float __attribute__((ext_vector_type(4)))*". */
static char *with_vector_names(char *type_name)
{
    static const char opening[] = " __attribute__((ext_vector_type(";
    char *start = strstr(type_name, opening);
    if (!start)
        return type_name;
    char *end;
    unsigned long width = strtoul(start + strlen(opening), &end, 10);
    return text_format("%.*s%lu%s", (int)(start - type_name), type_name, width,
                       end + strspn(end, ")"));
}

static enum arg_access access_of(const char *qualifier)
{
    static const char *const names[] = {[ARG_READ_ONLY] = "read_only",
                                        [ARG_WRITE_ONLY] = "write_only",
                                        [ARG_READ_WRITE] = "read_write"};
    for (enum arg_access access = ARG_READ_ONLY; access <= ARG_READ_WRITE; access++)
        if (strcmp(qualifier, names[access]) == 0)
            return access;
    return ARG_ACCESS_NONE;
}

static void describe_pointer(LLVMValueRef kernel, unsigned index, struct arg_info *arg)
{
    static const enum arg_class classes[] = {
        [SPACE_GLOBAL] = ARG_GLOBAL, [SPACE_CONSTANT] = ARG_CONSTANT, [SPACE_LOCAL] = ARG_LOCAL};
    if (strcmp(arg->base_type_name, "sampler_t") == 0) {
        arg->arg_class = ARG_SAMPLER;
    } else if (arg->access != ARG_ACCESS_NONE) {
        arg->arg_class = ARG_IMAGE;
        arg->may_be_read = arg->access != ARG_WRITE_ONLY;
        arg->may_be_written = arg->access != ARG_READ_ONLY;
    } else {
        arg->arg_class = classes[ir_space(LLVMGetParam(kernel, index))];
        bool is_touched = !attribute_of(kernel, index, "readnone");
        arg->may_be_read = is_touched && !attribute_of(kernel, index, "writeonly");
        arg->may_be_written = is_touched && !attribute_of(kernel, index, "readonly");
    }
}

static bool describe_argument(LLVMValueRef kernel, unsigned index, struct arg_info *arg)
{
    const char *qualifiers = metadata_string(kernel, "kernel_arg_type_qual", index);
    *arg = (struct arg_info){
        .name = metadata_string(kernel, "kernel_arg_name", index),
        .type_name = with_vector_names(metadata_string(kernel, "kernel_arg_type", index)),
        .base_type_name = with_vector_names(metadata_string(kernel, "kernel_arg_base_type", index)),
        .access = access_of(metadata_string(kernel, "kernel_arg_access_qual", index)),
        .is_const = strstr(qualifiers, "const"),
        .is_restrict = strstr(qualifiers, "restrict"),
        .is_volatile = strstr(qualifiers, "volatile"),
    };
    LLVMValueRef param = LLVMGetParam(kernel, index);
    LLVMAttributeRef by_value = attribute_of(kernel, index, "byval");
    LLVMTypeRef type = by_value ? LLVMGetTypeAttributeValue(by_value) : LLVMTypeOf(param);
    if (by_value || LLVMGetTypeKind(type) != LLVMPointerTypeKind) {
        arg->size_bytes =
            LLVMABISizeOfType(LLVMGetModuleDataLayout(LLVMGetGlobalParent(kernel)), type);
        return true;
    }
    unsigned space = ir_space(param);
    if (space == SPACE_PRIVATE || space > SPACE_LOCAL || strstr(qualifiers, "pipe"))
        return false;
    describe_pointer(kernel, index, arg);
    return true;
}

static bool is_never_captured(LLVMValueRef kernel, unsigned index)
{
    LLVMAttributeRef captures = attribute_of(kernel, index, "captures");
    return captures && !LLVMGetEnumAttributeValue(captures);
}

static bool is_in_doubt(LLVMValueRef kernel, unsigned index, const struct arg_info *arg)
{
    return arg->arg_class != ARG_IMAGE && arg->may_be_read && arg->may_be_written &&
           !is_never_captured(kernel, index);
}

/* LLVM takes a pointer that is stored anywhere, such as in a struct, to be read and written. */
void arguments_follow_through_memory(LLVMValueRef kernel, struct kernel_info *info)
{
    bool has_doubt = false;
    for (unsigned i = 0; i < info->arg_count; i++)
        has_doubt |= is_in_doubt(kernel, i, &info->args[i]);
    if (!has_doubt)
        return;
    OWNED_BY(ir_close) struct ir ir = ir_open(LLVMGetGlobalParent(kernel));
    OWNED_BY(points_to_free) struct points_to analysis;
    bool is_known = points_to_find(&analysis, &ir, kernel);
    for (unsigned i = 0; i < info->arg_count; i++) {
        struct arg_info *arg = &info->args[i];
        const struct referent *referent =
            &analysis.contents.referents.items[REFERENT_FIRST_OBJECT + i];
        if (!is_in_doubt(kernel, i, arg))
            continue;
        arg->may_be_read = !is_known || referent->is_read || arg->is_volatile;
        arg->may_be_written = !is_known || referent->is_written;
        arg->is_write_unsure = !is_known || !referent->is_surely_written;
    }
}

bool arguments_describe(LLVMValueRef kernel, struct kernel_info *info, struct text *log)
{
    info->arg_count = LLVMCountParams(kernel);
    info->args = alloc_array(info->arg_count, sizeof *info->args);
    for (unsigned i = 0; i < info->arg_count; i++)
        if (!describe_argument(kernel, i, &info->args[i])) {
            text_printf(log,
                        "error: parameter '%s' of kernel '%s' is a pipe, a queue or a private "
                        "pointer, which this device cannot pass\n",
                        info->args[i].name, info->name);
            return false;
        }
    return true;
}

bool arguments_have_names(LLVMValueRef kernel)
{
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++)
        if (!*metadata_string(kernel, "kernel_arg_name", i))
            return false;
    return true;
}
