#include "compiler/front/layouts.h"

#include <string.h>

#include <llvm-c/Target.h>

#include "base/alloc.h"
#include "compiler/ir/address.h"

static uint64_t room_of(const struct ir *ir, LLVMTypeRef type)
{
    return LLVMABISizeOfType(LLVMGetModuleDataLayout(ir->module), type);
}

static bool is_struct(LLVMTypeRef type)
{
    return type && LLVMGetTypeKind(type) == LLVMStructTypeKind && LLVMTypeIsSized(type);
}

/* Clang gives a union the type of its largest member. */
static bool has_members(LLVMTypeRef type)
{
    const char *name = is_struct(type) ? LLVMGetStructName(type) : NULL;
    return is_struct(type) && !(name && text_has_prefix(name, "union."));
}

/* False for an array of no element or of one at the end, which stands for a longer one. */
static bool add_fields(const struct ir *ir, LLVMTypeRef type, uint64_t offset,
                       struct layout *layout)
{
    bool is_fixed = true;
    if (has_members(type)) {
        LLVMTargetDataRef data = LLVMGetModuleDataLayout(ir->module);
        for (unsigned i = 0; is_fixed && i < LLVMCountStructElementTypes(type); i++)
            is_fixed = add_fields(ir, LLVMStructGetTypeAtIndex(type, i),
                                  offset + LLVMOffsetOfElement(data, type, i), layout);
        return is_fixed;
    }
    uint64_t count = 1;
    bool is_array = LLVMGetTypeKind(type) == LLVMArrayTypeKind;
    for (; LLVMGetTypeKind(type) == LLVMArrayTypeKind; type = LLVMGetElementType(type))
        count *= LLVMGetArrayLength2(type);
    uint64_t step = room_of(ir, type);
    if (!count || !step || (is_array && count == 1 && offset + step == layout->size_bytes))
        return false;
    if (has_members(type)) {
        for (uint64_t i = 0; is_fixed && i < MIN(count, LAYOUT_MAX_FIELDS + 1); i++)
            is_fixed = add_fields(ir, type, offset + i * step, layout);
        return is_fixed;
    }
    struct layout_field field = field_of_type(ir, type);
    field.offset = (uint32_t)offset;
    field.count += (uint32_t)((count - 1) * step / field.scalar_bytes);
    layout_add(layout, field);
    return true;
}

/* Of a name such as "uint4*". NULL if it is no pointer to a scalar or a vector. */
static LLVMTypeRef read_built_in_type(const struct ir *ir, const char *name)
{
    const struct {
        const char *name;
        LLVMTypeRef type;
    } scalars[] = {{"char", ir->i8},
                   {"short", LLVMInt16TypeInContext(ir->context)},
                   {"int", ir->i32},
                   {"long", ir->i64},
                   {"half", LLVMHalfTypeInContext(ir->context)},
                   {"float", LLVMFloatTypeInContext(ir->context)},
                   {"double", LLVMDoubleTypeInContext(ir->context)}};
    name += *name == 'u';
    for (size_t i = 0; i < COUNT(scalars); i++) {
        if (!text_has_prefix(name, scalars[i].name))
            continue;
        char *end;
        unsigned long lanes = strtoul(name + strlen(scalars[i].name), &end, 10);
        if (!strcmp(end, "*") && lanes <= MAX_COMPONENTS)
            return lanes ? LLVMVectorType(scalars[i].type, (unsigned)lanes) : scalars[i].type;
    }
    return NULL;
}

/* A pointer has no type in the IR. Linking may have renamed its struct, so the name comes last. */
static LLVMTypeRef find_struct(const struct ir *ir, LLVMValueRef param, const char *name)
{
    name += text_has_prefix(name, "struct ") ? strlen("struct ") : 0;
    if (strcmp(name + strcspn(name, " *"), "*") != 0 || !strcmp(name, "void*"))
        return NULL;
    OWNED char *full_name = text_format("struct.%.*s", (int)strcspn(name, "*"), name);
    LLVMTypeRef named = LLVMGetTypeByName2(ir->context, full_name), used = NULL;
    FOR_EACH_USE(use, param) {
        LLVMValueRef user = LLVMGetUser(use);
        LLVMTypeRef type =
            LLVMIsAGetElementPtrInst(user) ? LLVMGetGEPSourceElementType(user) : NULL;
        if (has_members(type) && (!used || type == named))
            used = type;
    }
    return used ? used : has_members(named) ? named : NULL;
}

static LLVMTypeRef find_type(const struct ir *ir, LLVMValueRef param, const struct arg_info *arg)
{
    if (arg->arg_class == ARG_VALUE)
        return ir_is_pointer(param) ? param_by_value_type(param) : LLVMTypeOf(param);
    if (arg->arg_class == ARG_IMAGE || arg->arg_class == ARG_SAMPLER)
        return NULL;
    LLVMTypeRef type = read_built_in_type(ir, arg->base_type_name);
    return type ? type : find_struct(ir, param, arg->base_type_name);
}

static char *describe_layout(const struct ir *ir, LLVMValueRef param, const struct arg_info *arg)
{
    LLVMTypeRef type = find_type(ir, param, arg);
    struct text encoded = {0};
    uint64_t size_bytes = type ? room_of(ir, type) : 0;
    struct layout layout = {.size_bytes = (uint32_t)size_bytes, .is_struct = has_members(type)};
    if (size_bytes && size_bytes <= LAYOUT_MAX_BYTES && add_fields(ir, type, 0, &layout)) {
        field_uses_find(ir, param, arg->arg_class == ARG_VALUE, &layout);
        if (!layout.is_struct && layout.fields[0].sort == FIELD_SIGNED &&
            *arg->base_type_name == 'u')
            layout.fields[0].sort = FIELD_UNSIGNED;
        layout_encode(&layout, &encoded);
    }
    return encoded.bytes ? encoded.bytes : alloc_string("");
}

void layouts_describe(LLVMValueRef kernel, struct kernel_info *info)
{
    OWNED_BY(ir_close) struct ir ir = ir_open(LLVMGetGlobalParent(kernel));
    for (unsigned i = 0; i < info->arg_count; i++)
        info->args[i].layout = describe_layout(&ir, LLVMGetParam(kernel, i), &info->args[i]);
}
