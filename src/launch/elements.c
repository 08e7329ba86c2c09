#include "launch/elements.h"

#include <inttypes.h>
#include <math.h>

#include "program/image_format.h"

enum { WORD_BYTES = 4, CHUNK_BYTES = 256 };

/* ---- Types ---- */

static const struct scalar_type {
    const char *name;
    enum element_sort sort;
    unsigned size_bytes;
    cl_channel_type channel_types[2]; /* that are stored as it */
} scalar_types[] = {
    {"char", ELEMENT_SIGNED, 1, {CL_SIGNED_INT8, CL_SNORM_INT8}},
    {"uchar", ELEMENT_UNSIGNED, 1, {CL_UNSIGNED_INT8, CL_UNORM_INT8}},
    {"short", ELEMENT_SIGNED, 2, {CL_SIGNED_INT16, CL_SNORM_INT16}},
    {"ushort", ELEMENT_UNSIGNED, 2, {CL_UNSIGNED_INT16, CL_UNORM_INT16}},
    {"int", ELEMENT_SIGNED, 4, {CL_SIGNED_INT32}},
    {"uint", ELEMENT_UNSIGNED, 4, {CL_UNSIGNED_INT32}},
    {"long", ELEMENT_SIGNED, 8, {0}},
    {"ulong", ELEMENT_UNSIGNED, 8, {0}},
    {"half", ELEMENT_REAL, 2, {CL_HALF_FLOAT}},
    {"float", ELEMENT_REAL, 4, {CL_FLOAT}},
    {"double", ELEMENT_REAL, 8, {0}},
};

/* Clang writes a vector as "float4*", or as "float __attribute__((ext_vector_type(4)))*". */
static void read_pointer_type(const char *name, struct elements *elements)
{
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz");
    const char *attribute = strstr(name, "ext_vector_type(");
    char *end;
    unsigned long lanes = strtoul(attribute ? strchr(attribute, '(') + 1 : name + length, &end, 10);
    if (lanes > 16 || strcmp(end, attribute ? ")))*" : "*") != 0)
        return;
    for (const struct scalar_type *type = scalar_types; type < scalar_types + COUNT(scalar_types);
         type++)
        if (length == strlen(type->name) && !strncmp(name, type->name, length)) {
            elements->sort = type->sort;
            elements->element_bytes = type->size_bytes;
            elements->has_spare_lane = lanes == 3;
            elements->lanes = lanes == 3 ? 4 : MAX((unsigned)lanes, 1);
        }
}

uint64_t elements_pointee_bytes(const char *type_name)
{
    struct elements elements = {0};
    read_pointer_type(type_name, &elements);
    return (uint64_t)elements.element_bytes * elements.lanes;
}

static void read_image_format(cl_image_format format, struct elements *elements)
{
    unsigned pixel_bytes = (unsigned)image_format_pixel_bytes(format);
    elements->element_bytes = pixel_bytes; /* a packed pixel */
    for (const struct scalar_type *type = scalar_types; type < scalar_types + COUNT(scalar_types);
         type++)
        if (type->channel_types[0] == format.image_channel_data_type ||
            type->channel_types[1] == format.image_channel_data_type) {
            elements->sort = type->sort;
            elements->element_bytes = type->size_bytes;
        }
    elements->lanes = MAX(pixel_bytes / elements->element_bytes, 1);
}

static bool is_image(const struct elements *elements)
{
    const struct kernel_info *kernel = elements->value->kernel;
    return elements->index < kernel->arg_count &&
           kernel->args[elements->index].arg_class == ARG_IMAGE;
}

struct elements elements_of(const struct launch_value *value, size_t index)
{
    const struct value_arg *arg = &value->args[index];
    struct elements elements = {.value = value,
                                .index = index,
                                .sort = ELEMENT_WORD,
                                .element_bytes = arg->size_bytes % WORD_BYTES ? 1 : WORD_BYTES,
                                .lanes = 1};
    if (is_image(&elements))
        read_image_format(image_format_of_field(arg->image[IMAGE_FORMAT]), &elements);
    else if (index < value->kernel->arg_count)
        read_pointer_type(value->kernel->args[index].base_type_name, &elements);
    uint64_t skipped_bytes = arg->entry_bytes % ((uint64_t)elements.element_bytes * elements.lanes);
    elements.first_byte = arg->offset + skipped_bytes;
    elements.count = (arg->size_bytes - skipped_bytes) / elements.element_bytes;
    return elements;
}

struct elements elements_as_words(struct elements elements)
{
    elements.count = elements.count * elements.element_bytes / WORD_BYTES;
    elements.sort = ELEMENT_WORD;
    elements.element_bytes = WORD_BYTES;
    elements.lanes = 1;
    elements.has_spare_lane = false;
    return elements;
}

/* ---- Values ---- */

static uint64_t bits_of(const struct elements *elements, const char *block, uint64_t element)
{
    uint64_t bits = 0;
    memcpy(&bits, block + element_offset(elements, element), elements->element_bytes);
    return bits;
}

static int64_t signed_of(const struct elements *elements, uint64_t bits)
{
    unsigned spare_bits = 64 - 8 * elements->element_bytes;
    return (int64_t)(bits << spare_bits) >> spare_bits;
}

uint64_t elements_find_difference(const struct elements *elements, const char *one,
                                  const char *other, uint64_t start)
{
    uint64_t chunk = CHUNK_BYTES / elements->element_bytes;
    for (uint64_t i = start; i < elements->count; i++) {
        while (i % chunk == 0 && elements->count - i > chunk &&
               !memcmp(one + element_offset(elements, i), other + element_offset(elements, i),
                       CHUNK_BYTES))
            i += chunk;
        if (bits_of(elements, one, i) != bits_of(elements, other, i) &&
            !(elements->has_spare_lane && i % 4 == 3))
            return i;
    }
    return elements->count;
}

static double real_of_half(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 31);
    double fraction = (double)(bits & 1023);
    double size = exponent == 31 ? (fraction > 0 ? (double)NAN : (double)INFINITY)
                                 : ldexp(fraction + (exponent ? 1024 : 0), MAX(exponent, 1) - 25);
    return bits >> 15 ? -size : size;
}

double element_real(const struct elements *elements, const char *block, uint64_t element)
{
    union {
        uint64_t bits;
        float single;
        double whole;
    } real = {bits_of(elements, block, element)};
    if (elements->element_bytes == sizeof(cl_half))
        return real_of_half(real.bits);
    return elements->element_bytes == sizeof(float) ? (double)real.single : real.whole;
}

/* Reals in their order, from 0 for all that are not normal numbers. */
static int64_t rank_of_real(const struct elements *elements, uint64_t bits)
{
    unsigned size_bytes = elements->element_bytes;
    uint64_t sign = UINT64_C(1) << (8 * size_bytes - 1), least_normal = UINT64_C(1)
                                                                        << (size_bytes == 2   ? 10
                                                                            : size_bytes == 4 ? 23
                                                                                              : 52);
    int64_t rank = (int64_t)(MAX(bits & ~sign, least_normal - 1) - (least_normal - 1));
    return bits & sign ? -rank : rank;
}

uint64_t element_distance(const struct elements *elements, const char *one, const char *other,
                          uint64_t element)
{
    uint64_t a = bits_of(elements, one, element), b = bits_of(elements, other, element);
    if (elements->sort == ELEMENT_UNSIGNED || elements->sort == ELEMENT_WORD)
        return MAX(a, b) - MIN(a, b);
    bool is_real = elements->sort == ELEMENT_REAL;
    int nans = is_real ? !!isnan(element_real(elements, one, element)) +
                             !!isnan(element_real(elements, other, element))
                       : 0;
    if (nans)
        return nans == 2 ? 0 : UINT64_MAX;
    int64_t x = is_real ? rank_of_real(elements, a) : signed_of(elements, a),
            y = is_real ? rank_of_real(elements, b) : signed_of(elements, b);
    return (uint64_t)MAX(x, y) - (uint64_t)MIN(x, y);
}

/* ---- Words ---- */

const char *elements_name(const struct elements *elements)
{
    const struct kernel_info *kernel = elements->value->kernel;
    return elements->index < kernel->arg_count ? kernel->args[elements->index].name
                                               : "an SVM allocation";
}

static void put_pixel_name(const struct elements *elements, uint64_t offset, struct text *out)
{
    const uint64_t *image = elements->value->args[elements->index].image;
    uint64_t slice = image[IMAGE_DEPTH] > 1 ? offset / image[IMAGE_SLICE_PITCH] : 0;
    offset -= slice * image[IMAGE_SLICE_PITCH];
    uint64_t in_row = offset % image[IMAGE_ROW_PITCH] / elements->element_bytes;
    text_printf(out, "channel %" PRIu64 " of pixel (%" PRIu64 ",%" PRIu64 ",%" PRIu64 ") of '%s'",
                in_row % elements->lanes, in_row / elements->lanes, offset / image[IMAGE_ROW_PITCH],
                slice, elements_name(elements));
}

void element_put_name(const struct elements *elements, uint64_t element, struct text *out)
{
    const struct value_arg *arg = &elements->value->args[elements->index];
    uint64_t offset = element_offset(elements, element) - arg->offset;
    int64_t from_pointer = (int64_t)(offset - arg->entry_bytes);
    if (is_image(elements)) {
        put_pixel_name(elements, offset, out);
    } else if (elements->sort == ELEMENT_WORD) {
        text_printf(out, "the word at byte %" PRId64 " of '%s'", from_pointer,
                    elements_name(elements));
    } else {
        int64_t lane = (int64_t)(element % elements->lanes);
        text_printf(out, "%s[%" PRId64 "]", elements_name(elements),
                    (from_pointer / elements->element_bytes - lane) / elements->lanes);
        if (elements->lanes > 4)
            text_printf(out, ".s%" PRIx64, (uint64_t)lane);
        else if (elements->lanes > 1)
            text_printf(out, ".%c", "xyzw"[lane]);
    }
}

void element_put_value(const struct elements *elements, const char *block, uint64_t element,
                       struct text *out)
{
    uint64_t bits = bits_of(elements, block, element);
    if (elements->sort == ELEMENT_REAL)
        text_printf(out, "%.*g", elements->element_bytes == sizeof(double) ? 17 : 9,
                    element_real(elements, block, element));
    else if (elements->sort == ELEMENT_SIGNED)
        text_printf(out, "%" PRId64, signed_of(elements, bits));
    else if (elements->sort == ELEMENT_UNSIGNED)
        text_printf(out, "%" PRIu64, bits);
    else
        text_printf(out, "0x%0*" PRIx64, 2 * (int)elements->element_bytes, bits);
}
