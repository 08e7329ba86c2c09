#include "program/image_format.h"

#include <CL/cl_half.h>
#include <math.h>
#include <string.h>

#include "base/macros.h"
#include "report/refusal.h"

enum encoding { UNORM, SNORM, UNSIGNED, SIGNED, HALF, FLOAT, PACKED };

#define TYPE(name, bytes, encoding) {name, bytes, encoding, #name}

static const struct channel_type {
    cl_channel_type name;
    unsigned bytes;
    enum encoding encoding;
    const char *spelling;
} types[] = {
    TYPE(CL_UNORM_INT8, 1, UNORM),        TYPE(CL_SNORM_INT8, 1, SNORM),
    TYPE(CL_UNSIGNED_INT8, 1, UNSIGNED),  TYPE(CL_SIGNED_INT8, 1, SIGNED),
    TYPE(CL_UNORM_INT16, 2, UNORM),       TYPE(CL_SNORM_INT16, 2, SNORM),
    TYPE(CL_HALF_FLOAT, 2, HALF),         TYPE(CL_FLOAT, 4, FLOAT),
    TYPE(CL_UNSIGNED_INT16, 2, UNSIGNED), TYPE(CL_SIGNED_INT16, 2, SIGNED),
    TYPE(CL_UNSIGNED_INT32, 4, UNSIGNED), TYPE(CL_SIGNED_INT32, 4, SIGNED),
    TYPE(CL_UNORM_SHORT_565, 2, PACKED),  TYPE(CL_UNORM_SHORT_555, 2, PACKED),
    TYPE(CL_UNORM_INT_101010, 4, PACKED), TYPE(CL_UNORM_INT_101010_2, 4, PACKED),
};

/* Sets of channel types, with a bit for each row above. */
enum {
    UNORM_8 = 0x1,
    ANY_8_BIT = 0xF,
    ANY_REAL = 0xF3,
    ANY_PLAIN = 0xFFF,
    DEPTH_TYPES = 0x90,
    PACKED_RGB = 0x7000,
    PACKED_RGBA = 0x8000,
};

static const struct channel_order {
    cl_channel_order name;
    unsigned valid_types, supported_types;
    const char *channels; /* as they lie in memory, without padding */
    bool is_srgb;
} orders[] = {
    {CL_R, ANY_PLAIN, ANY_PLAIN, "r", false},
    {CL_RG, ANY_PLAIN, ANY_PLAIN, "rg", false},
    {CL_RGBA, ANY_PLAIN | PACKED_RGBA, ANY_PLAIN, "rgba", false},
    {CL_BGRA, ANY_8_BIT, ANY_8_BIT, "bgra", false},
    {CL_ARGB, ANY_8_BIT, ANY_8_BIT, "argb", false},
    {CL_ABGR, ANY_8_BIT, ANY_8_BIT, "abgr", false},
    {CL_A, ANY_PLAIN, ANY_PLAIN, "a", false},
    {CL_RA, ANY_PLAIN, ANY_PLAIN, "ra", false},
    {CL_INTENSITY, ANY_REAL, ANY_REAL, "r", false},
    {CL_LUMINANCE, ANY_REAL, ANY_REAL, "r", false},
    {CL_DEPTH, DEPTH_TYPES, DEPTH_TYPES, "r", false},
    {CL_sRGBA, UNORM_8, UNORM_8, "rgba", true},
    {CL_sBGRA, UNORM_8, UNORM_8, "bgra", true},
    {CL_sRGB, UNORM_8, 0, "rgb", true},
    {CL_sRGBx, UNORM_8, 0, "rgb", true},
    {CL_Rx, ANY_PLAIN, 0, "r", false},
    {CL_RGx, ANY_PLAIN, 0, "rg", false},
    {CL_RGB, PACKED_RGB, 0, "rgb", false},
    {CL_RGBx, PACKED_RGB, 0, "rgb", false},
};

static const struct channel_type *find_type(cl_channel_type name)
{
    for (size_t i = 0; i < COUNT(types); i++)
        if (types[i].name == name)
            return &types[i];
    return NULL;
}

static const struct channel_order *find_order(cl_channel_order name)
{
    for (size_t i = 0; i < COUNT(orders); i++)
        if (orders[i].name == name)
            return &orders[i];
    return NULL;
}

static bool is_in(unsigned set, const struct channel_type *type)
{
    return set >> (type - types) & 1;
}

static bool is_supported(const struct channel_order *order, const struct channel_type *type,
                         cl_mem_object_type image_type)
{
    bool is_2d = image_type == CL_MEM_OBJECT_IMAGE2D || image_type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    return is_in(order->supported_types, type) && (order->name != CL_DEPTH || is_2d);
}

size_t image_format_pixel_bytes(cl_image_format format)
{
    const struct channel_order *order = find_order(format.image_channel_order);
    const struct channel_type *type = find_type(format.image_channel_data_type);
    if (type && type->encoding == PACKED)
        return type->bytes;
    return order && type ? strlen(order->channels) * type->bytes : 0;
}

const char *image_format_type_name(cl_image_format format)
{
    const struct channel_type *type = find_type(format.image_channel_data_type);
    return type ? type->spelling : "of a vendor's own type";
}

cl_int image_format_check(const cl_image_format *format, cl_mem_object_type type,
                          size_t *pixel_bytes_out)
{
    if (!format)
        return refuse(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "image_format is NULL");
    const struct channel_order *order = find_order(format->image_channel_order);
    const struct channel_type *channel = find_type(format->image_channel_data_type);
    if (!order || !channel || !is_in(order->valid_types, channel))
        return refuse(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                      "channel order 0x%X with data type 0x%X is not an image format",
                      format->image_channel_order, format->image_channel_data_type);
    if (!is_supported(order, channel, type))
        return refuse(CL_IMAGE_FORMAT_NOT_SUPPORTED,
                      "channel order 0x%X with data type 0x%X is not among the formats that "
                      "clGetSupportedImageFormats lists",
                      order->name, channel->name);
    *pixel_bytes_out = image_format_pixel_bytes(*format);
    return CL_SUCCESS;
}

cl_uint image_format_list(cl_mem_object_type type, cl_mem_flags flags, cl_image_format *out,
                          cl_uint capacity)
{
    bool is_written = !(flags & CL_MEM_READ_ONLY);
    cl_uint count = 0;
    for (const struct channel_order *order = orders; order < orders + COUNT(orders); order++)
        for (const struct channel_type *channel = types; channel < types + COUNT(types);
             channel++) {
            /* Writing sRGB from a kernel is an extension. */
            if (!is_supported(order, channel, type) || (order->is_srgb && is_written))
                continue;
            if (count < capacity)
                out[count] = (cl_image_format){order->name, channel->name};
            count++;
        }
    return count;
}

bool image_format_can_view(cl_image_format view, cl_image_format original)
{
    static const cl_channel_order pairs[][2] = {
        {CL_sRGBA, CL_RGBA}, {CL_sBGRA, CL_BGRA}, {CL_DEPTH, CL_R}};
    cl_channel_order a = view.image_channel_order, b = original.image_channel_order;
    bool is_alike = a == b;
    for (size_t i = 0; i < COUNT(pairs); i++)
        is_alike |=
            (a == pairs[i][0] && b == pairs[i][1]) || (a == pairs[i][1] && b == pairs[i][0]);
    return is_alike && view.image_channel_data_type == original.image_channel_data_type;
}

/* ---- Colours ---- */

union component {
    float real;
    int32_t signed_integer;
    uint32_t bits;
};

/* Rounds to nearest even whatever the application's rounding mode, and takes NaN to 0. */
static uint32_t normalise(float value, float lowest, uint32_t scale)
{
    float clamped = isnan(value) ? 0 : fminf(fmaxf(value, lowest), 1);
    return (uint32_t)(int32_t)roundevenf(clamped * (float)scale);
}

static uint32_t encode(const struct channel_type *type, union component component)
{
    uint32_t highest = UINT32_MAX >> (32 - 8 * type->bytes);
    int32_t highest_signed = (int32_t)(highest / 2);
    switch (type->encoding) {
    case UNORM:
        return normalise(component.real, 0, highest);
    case SNORM:
        return normalise(component.real, -1, highest / 2);
    case UNSIGNED:
        return MIN(component.bits, highest);
    case SIGNED:
        return (uint32_t)MAX(MIN(component.signed_integer, highest_signed), -highest_signed - 1);
    case HALF:
        return cl_half_from_float(component.real, CL_HALF_RTE);
    default:
        return component.bits;
    }
}

static float to_srgb(float linear)
{
    return (float)(linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055);
}

void image_format_pack(cl_image_format format, const void *colour, char pixel[MAX_PIXEL_BYTES])
{
    static const char names[] = "rgba";
    const struct channel_order *order = find_order(format.image_channel_order);
    const struct channel_type *type = find_type(format.image_channel_data_type);
    for (size_t i = 0; order->channels[i]; i++) {
        union component component;
        size_t index = (size_t)(strchr(names, order->channels[i]) - names);
        memcpy(&component, (const char *)colour + index * sizeof component, sizeof component);
        if (order->is_srgb && order->channels[i] != 'a')
            component.real = to_srgb(component.real);
        uint32_t bits = encode(type, component);
        memcpy(&pixel[i * type->bytes], &bits, type->bytes);
    }
}
