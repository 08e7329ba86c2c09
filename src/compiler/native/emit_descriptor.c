/* Adds the struct abi_kernel through which the host finds everything else in the shared object. All
 * the members of its tables are pointers or 64-bit numbers. Needs: a layout. */
#include <assert.h>
#include <string.h>

#include "compiler/native/passes.h"
#include "program/limits.h"

_Static_assert(sizeof(struct abi_object) == 16 * sizeof(uint64_t),
               "describe_object() lists each member");
_Static_assert(sizeof(struct abi_kernel) == 19 * sizeof(uint64_t),
               "pass_emit_descriptor() lists each member");

static LLVMValueRef add_constant(struct ir *ir, const char *name, LLVMValueRef value)
{
    LLVMValueRef global = LLVMAddGlobalInAddressSpace(ir->module, LLVMTypeOf(value), name, 0);
    LLVMSetInitializer(global, value);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, *name ? LLVMExternalLinkage : LLVMPrivateLinkage);
    return global;
}

static LLVMValueRef add_string(struct ir *ir, const char *string)
{
    return add_constant(ir, "",
                        LLVMConstStringInContext2(ir->context, string, strlen(string), false));
}

static LLVMValueRef record(struct ir *ir, const LLVMValueRef *pointers, size_t pointer_count,
                           const uint64_t *numbers, size_t number_count)
{
    OWNED value_list members = {0};
    for (size_t i = 0; i < pointer_count + number_count; i++)
        ARRAY_PUSH(&members,
                   i < pointer_count ? pointers[i] : ir_i64(ir, numbers[i - pointer_count]));
    return LLVMConstStructInContext(ir->context, members.items, (unsigned)members.count, false);
}

static LLVMValueRef add_table(struct ir *ir, value_list *rows)
{
    assert(rows->count);
    LLVMValueRef table =
        add_constant(ir, "", LLVMConstArray2(LLVMTypeOf(rows->items[0]), rows->items, rows->count));
    ARRAY_FREE(rows);
    return table;
}

static LLVMValueRef describe_site(struct ir *ir, const struct abi_site *site, struct map *files)
{
    if (!map_get(files, site->file))
        map_put(files, site->file, add_string(ir, site->file));
    LLVMValueRef file = map_get(files, site->file);
    uint64_t numbers[(sizeof *site - sizeof site->file) / sizeof(uint64_t)];
    memcpy(numbers, (const char *)site + sizeof site->file, sizeof numbers);
    return record(ir, &file, 1, numbers, COUNT(numbers));
}

/* The host copies a variable, and moves the pointers in its initial value by their addresses. A
 * spare byte keeps a pointer to the end of one from being taken for the next. */
static void add_spare_byte(struct ir *ir, struct object *object)
{
    LLVMValueRef old = object->variable;
    LLVMValueRef members[] = {LLVMGetInitializer(old), LLVMConstNull(ir->i8)};
    LLVMValueRef value = LLVMConstStructInContext(ir->context, members, COUNT(members), true);
    object->variable =
        LLVMAddGlobalInAddressSpace(ir->module, LLVMTypeOf(value), "", ir_space(old));
    LLVMSetInitializer(object->variable, value);
    LLVMSetGlobalConstant(object->variable, LLVMIsGlobalConstant(old));
    LLVMSetAlignment(object->variable, LLVMGetAlignment(old));
    LLVMReplaceAllUsesWith(old, object->variable);
    LLVMDeleteGlobal(old);
}

static LLVMValueRef describe_object(struct ir *ir, const struct object *object)
{
    bool has_address = object->home == HOME_CONSTANT || object->home == HOME_PROGRAM;
    if (has_address) {
        LLVMSetLinkage(object->variable, LLVMInternalLinkage);
        LLVMSetAlignment(object->variable, MAX(LLVMGetAlignment(object->variable), 16));
    }
    LLVMValueRef pointers[] = {add_string(ir, object->name),
                               has_address ? LLVMConstPointerCast(object->variable, ir->ptr)
                                           : LLVMConstNull(ir->ptr)};
    uint64_t numbers[] = {object->home,
                          object->space,
                          object->size_bytes,
                          object->home != HOME_NONE && object_is_writable(object),
                          object->offset,
                          object->lane_bytes,
                          object->is_interleaved,
                          object->shadow,
                          object->granule_bytes,
                          object->is_unfollowed,
                          MAX(object->alignment, (uint64_t)ABI_OBJECT_ALIGNMENT),
                          object->is_exposed,
                          object->element_bytes,
                          object->filling};
    return record(ir, pointers, COUNT(pointers), numbers, COUNT(numbers));
}

static LLVMValueRef add_notes(struct unit *unit)
{
    struct ir *ir = &unit->ir;
    if (!unit->noted_bytes)
        return LLVMConstNull(ir->ptr);
    LLVMValueRef notes = add_constant(
        ir, "",
        LLVMConstStringInContext2(ir->context, unit->notes.bytes, unit->notes.length, true));
    LLVMSetAlignment(notes, sizeof(uint32_t));
    return notes;
}

void pass_emit_descriptor(struct unit *unit)
{
    struct ir *ir = &unit->ir;
    value_list sites = {0}, objects = {0};
    OWNED struct map files = {0};
    ARRAY_FOR_EACH(site, &unit->sites)
        ARRAY_PUSH(&sites, describe_site(ir, site, &files));
    ARRAY_FOR_EACH(object, &unit->objects)
        if (object->home == HOME_PROGRAM && object->is_exposed)
            add_spare_byte(ir, object);
    ARRAY_FOR_EACH(object, &unit->objects)
        ARRAY_PUSH(&objects, describe_object(ir, object));
    LLVMSetLinkage(unit->fn, LLVMInternalLinkage);
    LLVMValueRef run =
        unit->private_item_bytes > LIMIT_PRIVATE_BYTES ? LLVMConstNull(ir->ptr) : unit->fn;
    LLVMValueRef pointers[] = {run, add_table(ir, &sites), add_table(ir, &objects),
                               add_notes(unit)};
    uint64_t numbers[] = {
        unit->sites.count,        unit->objects.count,       unit->width,
        unit->lane_dim,           unit->values_bytes,        unit->arena_bytes,
        unit->private_item_bytes, unit->private_block_bytes, unit->has_barriers,
        unit->has_loops,          unit_is_regrouped(unit),   unit_has_flat_groups(unit),
        unit->has_columns,        unit->atomic_use,          unit->noted_bytes};
    add_constant(ir, ABI_KERNEL_SYMBOL,
                 record(ir, pointers, COUNT(pointers), numbers, COUNT(numbers)));
}
