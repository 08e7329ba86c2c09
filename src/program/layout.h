/* Where the numbers lie in one element of a type, as a kernel or the host declares it. */
#ifndef BELAY_PROGRAM_LAYOUT_H
#define BELAY_PROGRAM_LAYOUT_H

#include "base/text.h"

/* Stored binaries hold the values of these two enums: never renumber one. */
enum field_sort {
    FIELD_OPAQUE, /* characters, a pointer or a union: it may hold anything */
    FIELD_SIGNED,
    FIELD_UNSIGNED,
    FIELD_REAL,
};

/* What a kernel is seen to do with a field. */
enum field_use {
    USE_READ = 1 << 0,
    USE_WRITTEN = 1 << 1,
    USE_OPERAND = 1 << 2, /* it computes with what it reads, as a number of that type */
    USE_RESULT = 1 << 3,  /* it writes what it has so computed */
    USE_BITS = 1 << 4,    /* it takes the value apart, or for another type */
    USE_BOUND = 1 << 5,   /* it tests whether another integer is below this one */
};

enum { LAYOUT_MAX_FIELDS = 64, LAYOUT_MAX_BYTES = 1 << 24 };

/* A scalar, a vector, or an array of either. */
struct layout_field {
    uint32_t offset;
    uint32_t count; /* of scalars */
    uint8_t scalar_bytes, lanes;
    uint8_t sort, uses;
    char name[36]; /* empty if it is not known */
};

struct layout {
    uint32_t size_bytes; /* 0 if nothing is known */
    uint32_t field_count;
    bool is_struct;
    bool is_indexed; /* a kernel steps from one element to another by this size */
    char name[54];   /* as the source has it */
    struct layout_field fields[LAYOUT_MAX_FIELDS]; /* by offset */
};

static inline uint64_t field_end(const struct layout_field *field)
{
    return field->offset + (uint64_t)field->count * field->scalar_bytes;
}

static inline bool layout_is_triple(const struct layout *layout)
{
    return !layout->is_struct && layout->field_count && layout->fields[0].lanes == 3;
}

/* Fields come in order. Once there is no room, the last becomes opaque and takes in the others. */
void layout_add(struct layout *layout, struct layout_field field);
/* The field that has the byte at `offset`, or NULL for padding. */
const struct layout_field *layout_find(const struct layout *layout, uint64_t offset);

/* As struct arg_info holds it, without names. Decoding is safe on any string, and false for one
 * that is empty or damaged. */
void layout_encode(const struct layout *layout, struct text *out);
bool layout_decode(const char *encoded, const char *type_name, struct layout *layout);

/* "float4", or "float pos[3]". */
void field_put_declaration(const struct layout_field *field, struct text *out);

#endif
