#include "compiler/portable/mangled.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

struct reader {
    const char *rest;
    struct parameter seen[4 * MANGLED_MAX_PARAMETERS]; /* what S_, S0_ and so on stand for */
    unsigned seen_count;
};

static const struct {
    const char *code, *type;
    unsigned bytes;
} numbers[] = {
    {"b", "bool", 1},   {"c", "char", 1},   {"a", "char", 1},  {"h", "uchar", 1}, {"s", "short", 2},
    {"t", "ushort", 2}, {"i", "int", 4},    {"j", "uint", 4},  {"l", "long", 8},  {"m", "ulong", 8},
    {"f", "float", 4},  {"d", "double", 8}, {"Dh", "half", 2},
};

static bool take(struct reader *reader, const char *code)
{
    if (strncmp(reader->rest, code, strlen(code)) != 0)
        return false;
    reader->rest += strlen(code);
    return true;
}

static unsigned take_number(struct reader *reader, int base)
{
    char *end;
    unsigned long number = strtoul(reader->rest, &end, base);
    reader->rest = end;
    return (unsigned)number;
}

static bool take_name(struct reader *reader, char name[MANGLED_MAX_NAME])
{
    unsigned length = isdigit((unsigned char)*reader->rest) ? take_number(reader, 10) : 0;
    if (!length || length >= MANGLED_MAX_NAME || length > strlen(reader->rest))
        return false;
    (void)snprintf(name, MANGLED_MAX_NAME, "%.*s", (int)length, reader->rest);
    reader->rest += length;
    return true;
}

static bool remember(struct reader *reader, const struct parameter *parameter)
{
    if (reader->seen_count == COUNT(reader->seen))
        return false;
    reader->seen[reader->seen_count++] = *parameter;
    return true;
}

static bool take_named_type(struct reader *reader, struct parameter *parameter)
{
    if (!take_name(reader, parameter->type))
        return false;
    if (!strncmp(parameter->type, "ocl_image", strlen("ocl_image")))
        parameter->sort = SORT_IMAGE;
    else if (!strcmp(parameter->type, "ocl_sampler"))
        parameter->sort = SORT_SAMPLER;
    else if (!strcmp(parameter->type, "ocl_event"))
        parameter->sort = SORT_EVENT;
    else if (!strncmp(parameter->type, "memory_", strlen("memory_")))
        parameter->sort = SORT_ENUM;
    else
        return false;
    return remember(reader, parameter);
}

static bool take_qualifiers(struct reader *reader)
{
    const char *start = reader->rest;
    char space[MANGLED_MAX_NAME];
    if (take(reader, "U"))
        take_name(reader, space);
    reader->rest += strspn(reader->rest, "rVK");
    return reader->rest != start;
}

static bool take_type(struct reader *reader, struct parameter *parameter)
{
    *parameter = (struct parameter){.width = 1};
    for (size_t i = 0; i < COUNT(numbers); i++)
        if (take(reader, numbers[i].code)) {
            (void)snprintf(parameter->type, sizeof parameter->type, "%s", numbers[i].type);
            parameter->component_bytes = numbers[i].bytes;
            return true;
        }
    if (take(reader, "S")) {
        unsigned index = *reader->rest == '_' ? 0 : take_number(reader, 36) + 1;
        if (index >= reader->seen_count)
            return false;
        *parameter = reader->seen[index];
        return take(reader, "_");
    }
    unsigned width = take(reader, "Dv") ? take_number(reader, 10) : 0;
    bool is_pointer = !width && take(reader, "P");
    bool is_atomic = !width && !is_pointer && take(reader, "U7_Atomic");
    if (width ? !take(reader, "_") : !is_pointer && !is_atomic && !take_qualifiers(reader))
        return take_named_type(reader, parameter);
    if (!take_type(reader, parameter))
        return false;
    parameter->width = MAX(parameter->width, width);
    parameter->is_pointer |= is_pointer;
    parameter->is_atomic |= is_atomic;
    return remember(reader, parameter);
}

bool mangled_read(const char *symbol, struct signature *signature)
{
    struct reader reader = {.rest = symbol};
    *signature = (struct signature){0};
    if (!take(&reader, "_Z") || !take_name(&reader, signature->name))
        return false;
    if (!strcmp(reader.rest, "v"))
        return true;
    for (; *reader.rest; signature->count++)
        if (signature->count == MANGLED_MAX_PARAMETERS ||
            !take_type(&reader, &signature->parameters[signature->count]))
            return false;
    return true;
}
