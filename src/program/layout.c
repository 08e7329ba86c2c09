#include "program/layout.h"

#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_SCALAR_BYTES = 8, MOST_LANES = 16 };

void layout_add(struct layout *layout, struct layout_field field)
{
    if (layout->field_count < LAYOUT_MAX_FIELDS) {
        layout->fields[layout->field_count++] = field;
        return;
    }
    uint32_t offset = layout->fields[LAYOUT_MAX_FIELDS - 1].offset;
    layout->fields[LAYOUT_MAX_FIELDS - 1] = (struct layout_field){
        .offset = offset, .count = layout->size_bytes - offset, .scalar_bytes = 1, .lanes = 1};
}

const struct layout_field *layout_find(const struct layout *layout, uint64_t offset)
{
    for (uint32_t i = 0; i < layout->field_count; i++)
        if (layout->fields[i].offset <= offset && offset < field_end(&layout->fields[i]))
            return &layout->fields[i];
    return NULL;
}

void layout_encode(const struct layout *layout, struct text *out)
{
    text_printf(out, "%u %d %d", layout->size_bytes, layout->is_struct, layout->is_indexed);
    for (uint32_t i = 0; i < layout->field_count; i++) {
        const struct layout_field *field = &layout->fields[i];
        text_printf(out, ";%u %u %u %u %u %u", field->offset, field->count, field->scalar_bytes,
                    field->lanes, field->sort, field->uses);
    }
}

static uint32_t take_number(const char **rest, uint32_t most)
{
    char *end;
    unsigned long number = strtoul(*rest, &end, 10);
    *rest = end;
    return number <= most ? (uint32_t)number : 0;
}

bool layout_decode(const char *encoded, const char *type_name, struct layout *layout)
{
    const char *rest = encoded ? encoded : "";
    layout->size_bytes = take_number(&rest, LAYOUT_MAX_BYTES);
    layout->is_struct = take_number(&rest, 1);
    layout->is_indexed = take_number(&rest, 1);
    layout->field_count = 0;
    snprintf(layout->name, sizeof layout->name, "%.*s", (int)strcspn(type_name, "*"), type_name);
    while (*rest == ';' && layout->field_count < LAYOUT_MAX_FIELDS) {
        struct layout_field field = {0};
        rest++;
        field.offset = take_number(&rest, LAYOUT_MAX_BYTES);
        field.count = take_number(&rest, LAYOUT_MAX_BYTES);
        field.scalar_bytes = (uint8_t)take_number(&rest, LARGEST_SCALAR_BYTES);
        field.lanes = (uint8_t)take_number(&rest, MOST_LANES);
        field.sort = (uint8_t)take_number(&rest, FIELD_REAL);
        field.uses = (uint8_t)take_number(&rest, UINT8_MAX);
        if (!field.count || !field.scalar_bytes || !field.lanes ||
            field_end(&field) > layout->size_bytes)
            return false;
        layout_add(layout, field);
    }
    return layout->field_count && !*rest;
}

static const char *scalar_name(const struct layout_field *field)
{
    static const char *const names[][LARGEST_SCALAR_BYTES + 1] = {
        [FIELD_SIGNED] = {[2] = "short", [4] = "int", [8] = "long"},
        [FIELD_UNSIGNED] = {[2] = "ushort", [4] = "uint", [8] = "ulong"},
        [FIELD_REAL] = {[2] = "half", [4] = "float", [8] = "double"},
    };
    const char *name = names[field->sort][field->scalar_bytes];
    return name ? name : "byte";
}

void field_put_declaration(const struct layout_field *field, struct text *out)
{
    text_printf(out, "%s%.0u%s%s", scalar_name(field), field->lanes > 1 ? field->lanes : 0U,
                *field->name ? " " : "", field->name);
    if (field->count > field->lanes)
        text_printf(out, "[%u]", DIVIDE_UP(field->count, field->lanes == 3 ? 4U : field->lanes));
}
