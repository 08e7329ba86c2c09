#include "compiler/ir/unit.h"

#include <string.h>

#include <llvm-c/DebugInfo.h>

#include "base/alloc.h"
#include "program/limits.h"

void unit_open(struct unit *unit, LLVMModuleRef module, const struct kernel_info *info,
               const struct variant *variant)
{
    *unit = (struct unit){.info = info,
                          .variant = *variant,
                          .fn = LLVMGetNamedFunction(module, info->name),
                          .width = 1};
    unit->source_type = LLVMGlobalGetValueType(unit->fn);
    unit->ir = ir_open(module);
    ARRAY_PUSH(&unit->sites,
               (struct abi_site){.file = "", .line = info->line, .kind = SITE_BARRIER});
}

void unit_close(struct unit *unit)
{
    ARRAY_FOR_EACH(object, &unit->objects)
        free(object->name);
    ARRAY_FOR_EACH(region, &unit->regions)
        ARRAY_FREE(&region->successors);
    ARRAY_FOR_EACH(name, &unit->variable_names)
        free(*name);
    ARRAY_FREE(&unit->variable_names);
    ARRAY_FREE(&unit->objects);
    ARRAY_FREE(&unit->sites);
    ARRAY_FREE(&unit->variables);
    ARRAY_FREE(&unit->regions);
    map_free(&unit->object_numbers);
    ARRAY_FREE(&unit->printed_strings);
    text_free(&unit->remarks);
    text_free(&unit->notes);
    ir_close(&unit->ir);
}

void unit_fail(struct unit *unit, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    text_vprintf(unit->log, format, args);
    va_end(args);
    unit->has_failed = true;
}

/* The library has no line tables. Nor may SPIR-V, whose own functions have plain names. */
bool unit_is_library(const struct unit *unit, LLVMValueRef fn)
{
    return !LLVMGetSubprogram(fn) &&
           (LLVMGetSubprogram(unit->fn) || !strncmp(ir_name(fn), "_Z", 2));
}

/* A handle is the address of an empty global, so that LLVM's alias analysis and use lists work on
 * objects. Those that may overlap are offsets from the global of object 0. */
unsigned unit_add_object(struct unit *unit, struct object object, bool may_alias)
{
    struct ir *ir = &unit->ir;
    unsigned number = (unsigned)unit->objects.count;
    if (may_alias && number != OBJECT_NONE) {
        LLVMValueRef offset = ir_i64(ir, number);
        object.handle = LLVMConstGEP2(ir->i8, unit->objects.items[OBJECT_NONE].handle, &offset, 1);
    } else {
        OWNED char *name = text_format("object.%s", number == OBJECT_NONE ? "any" : object.name);
        object.handle = LLVMAddGlobalInAddressSpace(ir->module, LLVMArrayType2(ir->i8, 0), name, 0);
    }
    object.name = alloc_string(object.name);
    ARRAY_PUSH(&unit->objects, object);
    if (LLVMIsAGlobalVariable(object.handle))
        unit_bind_object(unit, object.handle, number);
    return number;
}

void unit_bind_object(struct unit *unit, LLVMValueRef pointer, unsigned number)
{
    map_put(&unit->object_numbers, pointer, (void *)((uintptr_t)number + 1));
}

struct object *unit_object(const struct unit *unit, LLVMValueRef value)
{
    int64_t offset;
    if (LLVMIsAConstantExpr(value) && ir_opcode(value) == LLVMGetElementPtr &&
        LLVMGetOperand(value, 0) == unit->objects.items[OBJECT_NONE].handle &&
        ir_is_constant_int(LLVMGetOperand(value, 1), &offset))
        return &unit->objects.items[offset];
    uintptr_t entry = (uintptr_t)map_get(&unit->object_numbers, value);
    return entry ? &unit->objects.items[entry - 1] : NULL;
}

const struct arg_info *unit_argument(const struct unit *unit, const struct object *object)
{
    unsigned number = object ? unit_number(unit, object) : OBJECT_NONE;
    return number && number <= unit->info->arg_count ? &unit->info->args[number - OBJECT_FIRST_ARG]
                                                     : NULL;
}

bool object_is_static(const struct object *object)
{
    return object && object->home != HOME_CALLER;
}

bool object_is_writable(const struct object *object)
{
    return object->home != HOME_VALUES &&
           !(object->variable && LLVMIsGlobalConstant(object->variable));
}

bool object_is_in_arena(const struct object *object)
{
    return object && (object->home == HOME_ARENA || object->home == HOME_PRIVATE);
}

void unit_replace_kernel(struct unit *unit, LLVMTypeRef type)
{
    LLVMValueRef old = unit->fn;
    ir_rename(old, "region");
    unit->fn = LLVMAddFunction(unit->ir.module, unit->info->name, type);
    LLVMSetSubprogram(unit->fn, LLVMGetSubprogram(old));
    LLVMSetSubprogram(old, NULL);
}

unsigned unit_add_site(struct unit *unit, LLVMValueRef inst, enum site_kind kind)
{
    struct abi_site site = {.file = "", .kind = kind};
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(inst);
    if (location) {
        site.line = LLVMDILocationGetLine(location);
        site.column = LLVMDILocationGetColumn(location);
        LLVMMetadataRef file = LLVMDIScopeGetFile(LLVMDILocationGetScope(location));
        unsigned length = 0;
        const char *name = file ? LLVMDIFileGetFilename(file, &length) : NULL;
        site.file = length ? name : ""; /* a string of the context's, which ends in a NUL */
    }
    ARRAY_PUSH(&unit->sites, site);
    return (unsigned)unit->sites.count - 1;
}

uint64_t unit_local_size(const struct unit *unit, unsigned dim)
{
    uint64_t size = unit->variant.local_size[dim];
    return size == 1 || unit_has(unit, VARIANT_EVEN_GROUPS) ? size : 0;
}

bool unit_has_flat_groups(const struct unit *unit)
{
    const uint32_t *size = unit->variant.local_size;
    uint64_t row = unit_local_size(unit, 0);
    return unit_has_fixed_lanes(unit) && variant_sub_group_width(&unit->variant) > 1 &&
           (size[1] != 1 || size[2] != 1) &&
           (!row || row % variant_sub_group_width(&unit->variant));
}

uint64_t unit_max_extent(const struct unit *unit, unsigned dim)
{
    const uint32_t *size = unit->variant.local_size;
    uint64_t extent = size[dim];
    if (unit_has_flat_groups(unit))
        extent = dim ? 1 : extent * size[1] * size[2];
    if (extent)
        return extent;
    return unit_is_regrouped(unit) ? INT32_MAX : LIMIT_WORK_GROUP_ITEMS;
}

uint64_t unit_max_items(const struct unit *unit)
{
    uint64_t items = 1;
    for (unsigned dim = 0; dim < 3; dim++)
        items = MIN(items * unit_max_extent(unit, dim), LIMIT_WORK_GROUP_ITEMS);
    return items;
}

uint64_t unit_extent(const struct unit *unit, unsigned dim)
{
    if (!unit_has_flat_groups(unit))
        return unit_local_size(unit, dim);
    return dim ? 1 : unit_local_size(unit, 0) * unit_local_size(unit, 1) * unit_local_size(unit, 2);
}
