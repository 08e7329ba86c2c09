/* Checks on an image's coordinates, by the rules of builtins/images/. The read or the write stays
 * the driver's own. A read takes the nearest layer of an array, but a write must name one. */
#include <inttypes.h>
#include <string.h>

#include "compiler/portable/vendor.h"
#include "compiler/portable/writer.h"

enum { DIMENSION_OF_LAYERS = 2 };

struct pixel {
    LLVMValueRef call, coordinates;
    unsigned object;
    unsigned count; /* of coordinates, with the layer */
    bool has_layers;
    bool is_write, is_real;
    uint64_t sampler; /* its bits; 0 if there is none */
};

static bool is_array(const struct parameter *image)
{
    return strstr(image->type, "_array");
}

static unsigned dimension_of(const struct pixel *pixel, unsigned component)
{
    return pixel->has_layers && component + 1 == pixel->count ? DIMENSION_OF_LAYERS : component;
}

static const char *spell_last(const struct pixel *pixel, unsigned component)
{
    unsigned dim = dimension_of(pixel, component);
    return text_format("(uint)(launch.word[%u] >> %u & %" PRIu64 "u)",
                       pixel->object - OBJECT_FIRST_ARG, portable_extent_shift(dim),
                       portable_extent_mask(dim));
}

static const char *spell_coordinate(const struct pixel *pixel, unsigned component)
{
    return pixel->count > 1 ? text_format("place.s%u", component) : "place";
}

/* In pixels. */
static const char *spell_position(const struct pixel *pixel, unsigned component)
{
    const char *coordinate = spell_coordinate(pixel, component);
    bool is_layer = pixel->has_layers && component + 1 == pixel->count;
    return pixel->is_real && !is_layer && (pixel->sampler & SAMPLER_NORMALIZED)
               ? text_format("%s * (%s + 1.0f)", coordinate, spell_last(pixel, component))
               : coordinate;
}

/* Between pixels a position at the far edge is no fault, though some around it are outside. */
static const char *spell_test(struct writer *writer, const struct pixel *pixel, unsigned component)
{
    const char *position = spell_position(pixel, component), *last = spell_last(pixel, component);
    if (pixel->is_real) {
        writer->has_lasting_check = true;
        return text_format("(%s >= 0 && %s %s %s + 1.0f)", position, position,
                           pixel->sampler & SAMPLER_FILTER_LINEAR ? "<=" : "<", last);
    }
    struct claim claim = {
        pixel->call,   pixel->coordinates,     CLAIM_COORDINATE,
        pixel->object, .component = component, .dimension = dimension_of(pixel, component)};
    return text_format("(%s || (uint)%s <= %s)", claim_spell(writer, claim), position, last);
}

static void note_pixel(struct writer *writer, const struct pixel *pixel)
{
    struct unit *unit = writer->unit;
    unsigned place = unit_add_site(unit, pixel->call, pixel->is_write ? SITE_STORE : SITE_LOAD);
    struct portable_site site = {.place = unit->sites.items[place],
                                 .object_name = unit->objects.items[pixel->object].name,
                                 .object = pixel->object,
                                 .space = SPACE_GLOBAL,
                                 .verdict = VERDICT_OUTSIDE,
                                 .is_fatal = pixel->is_write};
    for (unsigned i = 0; i < pixel->count; i++)
        site.dimensions |= 1U << dimension_of(pixel, i);
    unsigned bits = portable_coordinate_bits(&site);
    writer_line(writer, "ulong at = 0;");
    for (unsigned i = 0; i < pixel->count; i++)
        writer_line(writer, "at |= PACK(%s(%s), %u) << %u;",
                    pixel->is_real ? "convert_int_sat_rtn" : "", spell_position(pixel, i), bits,
                    i * bits);
    write_note(writer, &site, "!ok", "at");
}

static void write_check(struct writer *writer, const struct pixel *pixel)
{
    const char *type = pixel->is_real ? "float" : "int";
    unsigned width = leaf_count(LLVMTypeOf(pixel->coordinates));
    writer_line(writer, "%s%s place = %s;", type, width > 1 ? text_format("%u", width) : "",
                whole_of(writer, pixel->coordinates, type));
    writer_line(writer, "bool ok = true;");
    for (unsigned i = 0; i < pixel->count; i++)
        if (pixel->is_write || !pixel->has_layers || i + 1 < pixel->count)
            writer_line(writer, "ok &= %s;", spell_test(writer, pixel, i));
        else if (!pixel->sampler) /* NVIDIA's driver would read zeros */
            writer_line(writer, "if (!%s) place.s%u = clamp(place.s%u, 0, (int)%s);",
                        spell_test(writer, pixel, i), i, i, spell_last(pixel, i));
    note_pixel(writer, pixel);
}

/* False if the sampler gives a meaning to all coordinates. The repeating modes have none without
 * normalised ones, and integers are not filtered. */
static bool read_sampler(struct writer *writer, const struct signature *signature,
                         struct pixel *pixel)
{
    pixel->sampler = op_constant(pixel->call, 1);
    if (pixel->sampler >= VENDOR_TOKEN) {
        uint64_t arg = pixel->sampler - VENDOR_TOKEN;
        if (arg >= VARIANT_MAX_ARGS)
            writer->gap = "it has a sampler that is too far down its list of arguments";
        pixel->sampler = arg < VARIANT_MAX_ARGS ? writer->unit->variant.arg_facts[arg] : 0;
        if (!pixel->sampler)
            return false;
    }
    if (strstr(signature->name, "read_imagei") || strstr(signature->name, "read_imageui"))
        pixel->sampler &= ~(uint64_t)SAMPLER_FILTER_LINEAR;
    bool repeats = (pixel->sampler & SAMPLER_ADDRESS_MASK) >= SAMPLER_ADDRESS_REPEAT &&
                   (pixel->sampler & SAMPLER_NORMALIZED) && pixel->is_real;
    return !repeats && !portable_is_clamping(pixel->sampler);
}

unsigned write_image_check(struct writer *writer, LLVMValueRef call,
                           const struct signature *signature)
{
    const struct parameter *image = &signature->parameters[0];
    if (signature->count < 2 || image->sort != SORT_IMAGE)
        return 0;
    bool has_sampler = signature->parameters[1].sort == SORT_SAMPLER;
    unsigned parameter = 1 + has_sampler;
    for (unsigned i = 0; i < parameter; i++)
        if (!LLVMIsAConstantInt(LLVMGetOperand(call, i)))
            return 0; /* write_call() refuses it */
    bool is_write = text_has_prefix(signature->name, "write_image");
    if ((!is_write && !text_has_prefix(signature->name, "read_image")) ||
        signature->count != parameter + 1 + is_write || op_constant(call, 0) < VENDOR_TOKEN) {
        writer->gap =
            "it uses an image's mipmaps, samples or blocks, whose coordinates are left to "
            "the driver";
        return 0;
    }
    struct pixel pixel = {
        .call = call,
        .coordinates = LLVMGetOperand(call, parameter),
        .object = (unsigned)(op_constant(call, 0) - VENDOR_TOKEN) + OBJECT_FIRST_ARG,
        .count = (unsigned)(image->type[strlen("ocl_image")] - '0') + is_array(image),
        .has_layers = is_array(image),
        .is_write = is_write,
        .is_real = !strcmp(signature->parameters[parameter].type, "float")};
    if (has_sampler && !read_sampler(writer, signature, &pixel))
        return 0;
    write_check(writer, &pixel);
    return parameter;
}

bool image_read_extent_query(const struct signature *signature, unsigned component,
                             unsigned *dimension)
{
    static const struct {
        const char *name;
        unsigned first;
    } queries[] = {{"get_image_width", 0},
                   {"get_image_dim", 0},
                   {"get_image_height", 1},
                   {"get_image_depth", 2},
                   {"get_image_array_size", DIMENSION_OF_LAYERS}};
    for (size_t i = 0; i < COUNT(queries); i++)
        if (!strcmp(signature->name, queries[i].name)) {
            *dimension = queries[i].first + component;
            return *dimension < 3;
        }
    return false;
}
