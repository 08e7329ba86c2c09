#include "guard/types/debug_types.h"

#include <dwarf.h>
#include <stdio.h>

#include "base/alloc.h"
#include "base/map.h"

enum { DEEPEST_TYPE = 24 };

static bool follow_type(Dwarf_Die *die, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    return libdw.dwarf_formref_die(libdw.dwarf_attr_integrate(die, DW_AT_type, &attribute), type);
}

bool debug_read_number(Dwarf_Die *die, unsigned name, uint64_t *number)
{
    Dwarf_Attribute attribute;
    return !libdw.dwarf_formudata(libdw.dwarf_attr_integrate(die, name, &attribute), number);
}

bool debug_type_of(Dwarf_Die *die, Dwarf_Die *type)
{
    *type = *die;
    for (int depth = 0; depth < DEEPEST_TYPE && follow_type(type, type); depth++) {
        int tag = libdw.dwarf_tag(type);
        if (tag != DW_TAG_typedef && tag != DW_TAG_const_type && tag != DW_TAG_volatile_type &&
            tag != DW_TAG_restrict_type && tag != DW_TAG_atomic_type)
            return true;
    }
    return false;
}

uint64_t debug_type_bytes(Dwarf_Die *type)
{
    Dwarf_Word size_bytes;
    return libdw.dwarf_aggregate_size(type, &size_bytes) ? 0 : size_bytes;
}

bool debug_type_is_pointer(Dwarf_Die *type)
{
    int tag = libdw.dwarf_tag(type);
    return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
           tag == DW_TAG_rvalue_reference_type;
}

bool debug_type_is_struct(Dwarf_Die *type)
{
    return libdw.dwarf_tag(type) == DW_TAG_structure_type ||
           libdw.dwarf_tag(type) == DW_TAG_class_type;
}

static bool is_array(Dwarf_Die *type)
{
    return libdw.dwarf_tag(type) == DW_TAG_array_type;
}

bool debug_member_offset(Dwarf_Die *child, uint64_t *offset)
{
    int tag = libdw.dwarf_tag(child);
    return (tag == DW_TAG_member || tag == DW_TAG_inheritance) &&
           debug_read_number(child, DW_AT_data_member_location, offset);
}

/* ---- Layouts ---- */

static struct layout_field opaque_field(uint64_t size_bytes)
{
    return (struct layout_field){.count = (uint32_t)size_bytes, .scalar_bytes = 1, .lanes = 1};
}

static struct layout_field read_scalar(Dwarf_Die *type, uint64_t size_bytes)
{
    uint64_t encoding = libdw.dwarf_tag(type) == DW_TAG_enumeration_type ? DW_ATE_signed : 0;
    debug_read_number(type, DW_AT_encoding, &encoding);
    uint32_t count = encoding == DW_ATE_complex_float ? 2 : 1;
    uint64_t bytes = size_bytes / count;
    enum field_sort sort = encoding == DW_ATE_float || count == 2 ? FIELD_REAL
                           : encoding == DW_ATE_signed            ? FIELD_SIGNED
                           : encoding == DW_ATE_unsigned          ? FIELD_UNSIGNED
                                                                  : FIELD_OPAQUE;
    if (sort == FIELD_OPAQUE || (bytes != 2 && bytes != 4 && bytes != 8))
        return opaque_field(size_bytes);
    return (struct layout_field){
        .count = count, .scalar_bytes = (uint8_t)bytes, .lanes = 1, .sort = (uint8_t)sort};
}

/* The type as one field, which is opaque unless all of its scalars are alike. Those of a union such
 * as cl_float4 are. */
static struct layout_field read_field(Dwarf_Die *type, int depth)
{
    uint64_t size_bytes = debug_type_bytes(type);
    struct layout_field field = {0};
    Dwarf_Die part, child;
    bool is_union = libdw.dwarf_tag(type) == DW_TAG_union_type;
    if (depth > DEEPEST_TYPE || !(is_union || is_array(type) || debug_type_is_struct(type)))
        return read_scalar(type, size_bytes);
    if (is_array(type) && debug_type_of(type, &part))
        field = read_field(&part, depth + 1);
    FOR_EACH_CHILD(child, type) {
        if (libdw.dwarf_tag(&child) != DW_TAG_member || !debug_type_of(&child, &part))
            continue;
        struct layout_field member = read_field(&part, depth + 1);
        if (field.count && (member.sort != field.sort || member.scalar_bytes != field.scalar_bytes))
            return opaque_field(size_bytes);
        field = member;
    }
    if (field.sort == FIELD_OPAQUE)
        return opaque_field(size_bytes);
    field.count = (uint32_t)(size_bytes / field.scalar_bytes);
    field.lanes = is_union && field.count <= 16 ? (uint8_t)field.count : field.lanes;
    return field;
}

/* False for a type with a bit-field, or with an array of unknown length. */
static bool add_fields(Dwarf_Die *type, uint64_t offset, const char *name, int depth,
                       struct layout *layout)
{
    uint64_t size_bytes = debug_type_bytes(type), within, bits;
    Dwarf_Die part, child;
    if (!size_bytes || depth > DEEPEST_TYPE || offset + size_bytes > layout->size_bytes)
        return false;
    if (debug_type_is_struct(type)) {
        FOR_EACH_CHILD(child, type)
            if (debug_read_number(&child, DW_AT_bit_size, &bits) ||
                (debug_member_offset(&child, &within) &&
                 !(debug_type_of(&child, &part) &&
                   add_fields(&part, offset + within, module_name_of(&child), depth + 1, layout))))
                return false;
        return true;
    }
    if (is_array(type) && debug_type_of(type, &part) && debug_type_is_struct(&part)) {
        uint64_t step = MAX(debug_type_bytes(&part), 1);
        for (uint64_t i = 0; i < MIN(size_bytes / step, LAYOUT_MAX_FIELDS + 1); i++)
            if (!add_fields(&part, offset + i * step, name, depth + 1, layout))
                return false;
        return true;
    }
    struct layout_field field = read_field(type, depth);
    field.offset = (uint32_t)offset;
    snprintf(field.name, sizeof field.name, "%s", name ? name : "");
    layout_add(layout, field);
    return true;
}

/* As the source names the type of `owner`, which may be by a typedef. */
static void name_layout(Dwarf_Die *owner, struct layout *layout)
{
    Dwarf_Die type = *owner;
    const char *name = NULL;
    for (int depth = 0; !name && depth < DEEPEST_TYPE && follow_type(&type, &type); depth++)
        name = module_name_of(&type);
    snprintf(layout->name, sizeof layout->name, "%s", name ? name : "");
}

static bool holds_numbers(const struct layout *layout)
{
    for (uint32_t i = 0; i < layout->field_count; i++)
        if (layout->fields[i].sort != FIELD_OPAQUE)
            return true;
    return false;
}

/* An array of rows of three, such as `float points[N][3]`, is a struct in all but name. */
static bool has_rows_of_three(Dwarf_Die *owner)
{
    Dwarf_Die child;
    uint64_t length = 0, dimensions = 0;
    FOR_EACH_CHILD(child, owner) {
        dimensions++;
        if (!debug_read_number(&child, DW_AT_count, &length))
            length = debug_read_number(&child, DW_AT_upper_bound, &length) ? length + 1 : 0;
    }
    return is_array(owner) && dimensions > 1 && length == 3;
}

/* Of the type of `owner`. */
static const struct layout *layout_of(Dwarf_Die *owner, Dwarf_Die *type)
{
    static struct map known;
    struct layout *layout = map_get(&known, owner->addr);
    if (layout)
        return layout->size_bytes ? layout : NULL;
    if (!(layout = alloc_zeroed(sizeof *layout)) || !map_put(&known, owner->addr, layout)) {
        free(layout);
        return NULL;
    }
    uint64_t size_bytes = debug_type_bytes(type);
    layout->size_bytes = size_bytes <= LAYOUT_MAX_BYTES ? (uint32_t)size_bytes : 0;
    layout->is_struct = debug_type_is_struct(type);
    name_layout(owner, layout);
    if (!add_fields(type, 0, NULL, 0, layout) || !holds_numbers(layout))
        layout->size_bytes = 0;
    if (!layout->is_struct && has_rows_of_three(owner)) {
        layout->is_struct = true;
        layout->size_bytes *= 3;
        layout->fields[0].count *= 3;
        *layout->name = '\0';
    }
    return layout->size_bytes ? layout : NULL;
}

static bool find_member(Dwarf_Die *type, uint64_t *offset, uint64_t size_bytes, Dwarf_Die *member)
{
    Dwarf_Die child, part;
    uint64_t start;
    FOR_EACH_CHILD(child, type)
        if (debug_member_offset(&child, &start) && debug_type_of(&child, &part) &&
            start <= *offset && *offset - start + size_bytes <= debug_type_bytes(&part)) {
            *offset -= start;
            *member = child;
            return true;
        }
    return false;
}

const struct layout *debug_type_layout(Dwarf_Die *owner, uint64_t offset, uint64_t size_bytes)
{
    Dwarf_Die current = *owner, type;
    for (int depth = 0; depth < DEEPEST_TYPE && debug_type_of(&current, &type); depth++) {
        uint64_t type_bytes = debug_type_bytes(&type);
        offset %= type_bytes ? type_bytes : UINT64_MAX;
        if (is_array(&type)) {
            current = type;
        } else if (!debug_type_is_struct(&type) ||
                   !find_member(&type, &offset, size_bytes, &current)) {
            /* A struct with something else after it is a header. */
            bool is_whole = type_bytes && !offset &&
                            (size_bytes % type_bytes == 0 || !debug_type_is_struct(&type) ||
                             !debug_type_is_pointer(&current));
            return is_whole ? layout_of(&current, &type) : NULL;
        }
    }
    return NULL;
}
