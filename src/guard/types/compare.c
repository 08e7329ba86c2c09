#include "guard/types/compare.h"

#include <math.h>

#include "guard/probe.h"

enum {
    SAMPLE_BYTES = 512,
    SAMPLE_COUNT = 3,      /* at the start, in the middle and at the end */
    COMPARED_ELEMENTS = 8, /* of the kernel's, so that each meets each part of the host's */
    COMPARED_SCALARS = 16, /* of one field */
};

/* ---- Values ---- */

/* As an integer it would be huge. As a float or a double's upper half it is above 1e-19. */
static bool has_exponent(int64_t value, unsigned bits)
{
    return value >> (bits - 3) != 0 && value >> (bits - 3) != -1;
}

static bool is_foreign_integer(uint64_t word, unsigned size_bytes)
{
    if (size_bytes == sizeof(int16_t))
        return has_exponent((int16_t)word, 16);
    return has_exponent((int32_t)word, 32) ||
           (size_bytes == sizeof(int64_t) && (int64_t)word != (int32_t)word);
}

/* A small integer is a denormal. */
static bool is_foreign_real(uint64_t word, unsigned size_bytes)
{
    return size_bytes == sizeof(float)    ? !(word & 0x7f800000) && word << 33
           : size_bytes == sizeof(double) ? !(word >> 52 & 0x7ff) && word << 1
                                          : false;
}

/* The lower half of a double is zero, or has any exponent at all. */
static bool is_everyday_float(uint32_t word)
{
    float value;
    memcpy(&value, &word, sizeof value);
    return fabsf(value) > 1e-6F && fabsf(value) < 1e7F;
}

struct value_tally {
    struct evidence evidence;
    unsigned float_pairs, other_doubles; /* of those that are not zero in their lower halves */
    uint64_t doubles;                    /* a bit for each such field */
};

static void tally_sample(const struct layout *layout, const uint8_t *bytes, size_t size_bytes,
                         struct value_tally *tally)
{
    for (size_t at = 0; at < size_bytes;) {
        const struct layout_field *field = layout_find(layout, at % layout->size_bytes);
        size_t step = field ? field->scalar_bytes : 1;
        uint64_t word = 0, bit = field ? UINT64_C(1) << (field - layout->fields) : 0;
        memcpy(&word, bytes + at, MIN(step, size_bytes - at));
        at += step;
        if (!word || !field)
            continue;
        tally->evidence.nonzero |= bit;
        if (field->sort == FIELD_REAL ? is_foreign_real(word, field->scalar_bytes)
                                      : is_foreign_integer(word, field->scalar_bytes))
            tally->evidence.foreign |= bit;
        if (field->sort == FIELD_REAL && step == sizeof(double) && (uint32_t)word) {
            tally->doubles |= bit;
            *(is_everyday_float((uint32_t)word) ? &tally->float_pairs : &tally->other_doubles) += 1;
        }
    }
}

struct evidence evidence_gather(const struct layout *layout, uintptr_t address, size_t size_bytes)
{
    struct value_tally tally = {0};
    uint8_t bytes[SAMPLE_BYTES];
    size_bytes = MAX(size_bytes, layout->fields[0].scalar_bytes);
    size_t spare_bytes = size_bytes - MIN(size_bytes, sizeof bytes);
    for (size_t i = 0; i < (spare_bytes ? SAMPLE_COUNT : 1); i++) {
        size_t start = spare_bytes / (SAMPLE_COUNT - 1) * i;
        start -= start % layout->size_bytes;
        size_t length = MIN(size_bytes - start, sizeof bytes);
        if (probe_read(address + start, bytes, length))
            tally_sample(layout, bytes, length, &tally);
    }
    if (tally.float_pairs > 1 && tally.float_pairs > 8 * tally.other_doubles)
        tally.evidence.foreign |= tally.doubles;
    return tally.evidence;
}

/* ---- Layouts ---- */

struct pairing {
    const struct host_data *host;
    const struct kernel_data *kernel;
    unsigned touched, computed; /* the enum field_use that count in this direction */
    size_t start, end;          /* of what the two have in common */
    bool are_structs;
};

static bool is_computed(const struct pairing *pairing, const struct layout_field *field)
{
    /* A kernel that is to move any bits does not take them as a real parameter. */
    bool is_real_value = pairing->kernel->is_by_value && field->sort == FIELD_REAL;
    return (is_real_value || field->uses & pairing->computed) && !(field->uses & USE_BITS);
}

/* Whether the kernel would get other numbers than the host has, or the other way round. */
static bool do_scalars_clash(const struct pairing *pairing, const struct layout_field *own,
                             const struct layout_field *other)
{
    const struct host_data *host = pairing->host;
    bool is_real = own->sort == FIELD_REAL, is_other_real = other->sort == FIELD_REAL;
    bool is_several = pairing->end - pairing->start > own->scalar_bytes;
    if (own->sort == FIELD_OPAQUE || !is_computed(pairing, other) ||
        (is_real == is_other_real && own->scalar_bytes == other->scalar_bytes))
        return false;
    uint64_t bit = UINT64_C(1) << (own - host->type.layout->fields);
    if (host->has_evidence && !(host->evidence.nonzero & ~host->evidence.foreign & bit))
        return false;
    if (is_real)
        return true;
    /* Hosts keep halves in integers, and compare results bit by bit in unsigned ones. */
    if (is_other_real)
        return other->scalar_bytes > 2 &&
               (host->has_evidence || (own->sort == FIELD_SIGNED && is_several));
    /* A lone wide integer begins with a narrow one, and a vector may hold its halves. */
    return is_several && other->lanes == 1;
}

/* For the scalar of the kernel's field that is at `position` in the buffer. */
static struct mismatch compare_scalar(const struct pairing *pairing,
                                      const struct layout_field *field, size_t position)
{
    const struct layout *layout = pairing->host->type.layout;
    size_t offset = (position - pairing->host->start) % layout->size_bytes;
    const struct layout_field *own = layout_find(layout, offset);
    bool is_in_padding = !own || !layout_find(layout, offset + field->scalar_bytes - 1);
    if (is_in_padding && offset + field->scalar_bytes <= layout->size_bytes &&
        pairing->are_structs && !(field->uses & USE_BITS))
        return (struct mismatch){MISMATCH_OFFSET, own, field};
    if (own && do_scalars_clash(pairing, own, field))
        return (struct mismatch){MISMATCH_SCALAR, own, field};
    return (struct mismatch){MISMATCH_NONE, own, field};
}

/* Two structs must agree in each member. Plain numbers may stand for a struct of several types, so
 * then one agreement excuses the rest. */
static struct mismatch compare_fields(const struct pairing *pairing)
{
    const struct layout *layout = pairing->kernel->layout;
    struct mismatch first = {0};
    size_t start = pairing->kernel->start, skipped = pairing->start - start;
    if (layout->is_indexed || !layout->is_struct)
        start += skipped - skipped % layout->size_bytes;
    size_t count = layout->is_struct && !layout->is_indexed ? 1 : COMPARED_ELEMENTS;
    for (size_t i = 0; i < count * layout->field_count; i++) {
        const struct layout_field *field = &layout->fields[i % layout->field_count];
        if (field->sort == FIELD_OPAQUE || !(field->uses & pairing->touched))
            continue;
        size_t position = start + i / layout->field_count * layout->size_bytes + field->offset;
        for (size_t k = 0; k < MIN(field->count, COMPARED_SCALARS) && position < pairing->end;
             k++, position += field->scalar_bytes) {
            if (position < pairing->start)
                continue;
            struct mismatch one = compare_scalar(pairing, field, position);
            if (!one.cause && one.host && !pairing->are_structs)
                return (struct mismatch){0};
            first = first.cause ? first : one;
        }
    }
    return first;
}

/* Elements of two sizes drift apart, unless one is just several of the other. */
static bool do_sizes_clash(const struct pairing *pairing)
{
    const struct layout *own = pairing->host->type.layout, *other = pairing->kernel->layout;
    unsigned uses = 0;
    uint64_t filled_bytes = 0;
    for (uint32_t i = 0; i < other->field_count; i++) {
        uses |= other->fields[i].uses;
        filled_bytes += field_end(&other->fields[i]) - other->fields[i].offset;
    }
    if (!own->is_struct || !(other->is_struct || layout_is_triple(other)))
        return false;
    if (pairing->kernel->is_by_value)
        return own->size_bytes != other->size_bytes;
    bool is_several =
        own->size_bytes % other->size_bytes == 0 ||
        (other->size_bytes % own->size_bytes == 0 && filled_bytes == other->size_bytes);
    return !is_several && other->is_indexed && uses & pairing->touched &&
           pairing->end - pairing->start > own->size_bytes;
}

struct mismatch mismatch_find(const struct host_data *host, const struct kernel_data *kernel,
                              enum direction direction)
{
    bool is_to = direction != FROM_KERNEL, is_from = direction != TO_KERNEL;
    struct pairing pairing = {
        .host = host,
        .kernel = kernel,
        .touched = (is_to ? USE_READ : 0U) | (is_from ? USE_WRITTEN : 0U),
        .computed = (is_to ? USE_OPERAND : 0U) | (is_from ? USE_RESULT : 0U),
        .start = MAX(host->start, kernel->start),
        .end = MIN(host->end, kernel->end),
    };
    /* Zeros are the same in every type. */
    if (!host->type.layout || !kernel->layout || pairing.start >= pairing.end ||
        (host->has_evidence && !host->evidence.nonzero))
        return (struct mismatch){0};
    pairing.are_structs = host->type.layout->is_struct && kernel->layout->is_struct;
    return do_sizes_clash(&pairing) ? (struct mismatch){.cause = MISMATCH_SIZE}
                                    : compare_fields(&pairing);
}
