/* The write_image functions. */
#include "builtins/images/pixel.h"

BUILTIN float exp2(float x);
BUILTIN float log2(float x);

INLINE float to_srgb(float x)
{
    float curved = 1.055f * exp2(log2(x) / 2.4f) - 0.055f;
    return x < 0.0031308f ? 12.92f * x : curved;
}

/* A NaN becomes zero. */
INLINE int quantised(float value, float unit, bool is_signed)
{
    float lowest = is_signed ? -unit - 1 : 0;
    value = is_signed && value != value ? 0 : value * unit;
    value = value > lowest ? value : lowest;
    return (int)__builtin_elementwise_roundeven(value < unit ? value : unit);
}

#define QUANTISED(i, units) quantised(colour[i], units[i], is_signed(type))

/* Each of these gives red, green, blue and alpha as they are to be stored. */
static BUILTIN uint4 encoded(float4 colour, uint order, uint type)
{
    if (type == CLK_FLOAT)
        return as_uint4(colour);
    if (type == CLK_HALF_FLOAT)
        return __builtin_convertvector(as_ushort4(__builtin_convertvector(colour, half4)), uint4);
    if (is_srgb(order))
        colour.xyz = (float3)(to_srgb(colour.x), to_srgb(colour.y), to_srgb(colour.z));
    float4 units = channel_units(type);
    return as_uint4(BY_COMPONENT(int, 4, QUANTISED, units));
}

INLINE BUILTIN uint4 encoded(half4 colour, uint order, uint type)
{
    return encoded(__builtin_convertvector(colour, float4), order, type);
}

INLINE BUILTIN uint4 encoded(float depth, uint order, uint type)
{
    return encoded((float4)depth, order, type);
}

static BUILTIN uint4 encoded(int4 colour, uint order, uint type)
{
    int4 highest = as_int4(channel_masks(type) >> 1);
    return as_uint4(
        __builtin_elementwise_min(__builtin_elementwise_max(colour, ~highest), highest));
}

static BUILTIN uint4 encoded(uint4 colour, uint order, uint type)
{
    return __builtin_elementwise_min(colour, channel_masks(type));
}

INLINE uint4 in_stored_order(uint4 rgba, uint order)
{
    switch (order) {
    case CLK_A:
        return rgba.wwww;
    case CLK_RA:
        return rgba.xwww;
    case CLK_RGB:
    case CLK_RGBx:
        return (uint4)(rgba.xyz, 0);
    case CLK_BGRA:
    case CLK_sBGRA:
        return rgba.zyxw;
    case CLK_ARGB:
        return rgba.wxyz;
    case CLK_ABGR:
        return rgba.wzyx;
    default:
        return rgba;
    }
}

INLINE uint4 words_of(uint4 channels, uint type)
{
    uint bits = channel_bits(type);
    uint4 fields = (channels & channel_masks(type)) << channel_shifts(type);
    uint2 pairs = fields.even | fields.odd;
    return bits == 32 ? fields : (uint4)(bits == 16 ? pairs.x : pairs.x | pairs.y, pairs.y, 0, 0);
}

static void store_pixel(pixels_t image, int3 place, uint4 rgba)
{
    if (UNLIKELY(!is_inside(image, place))) {
        __belay_image_fault(image, place.x, place.y, place.z, true);
        return;
    }
    uint4 words = words_of(in_stored_order(rgba, order_of(image)), type_of(image));
    pixels_t address = address_of(image, place);
    switch (pixel_bytes(image)) {
    case 1:
        *address = (uchar)words.x;
        break;
    case 2:
        *(global pixel16 *)address = (ushort)words.x;
        break;
    case 4:
        *(global pixel32 *)address = words.x;
        break;
    case 8:
        *(global pixel64 *)address = words.xy;
        break;
    default:
        *(global pixel128 *)address = words;
    }
}

#define WRITE(image_t, dims, has_layers, N, name, colour_t, access)                                \
    BUILTIN void name(access image_t image, int##N c, colour_t colour)                             \
    {                                                                                              \
        pixels_t pixels = pixels_of(image);                                                        \
        store_pixel(pixels, PLACE(int, dims, has_layers, c),                                       \
                    encoded(colour, order_of(pixels), type_of(pixels)));                           \
    }
#define WRITES(FOR_IMAGES, name, colour_t)                                                         \
    FOR_IMAGES(WRITE, name, colour_t, write_only)                                                  \
    FOR_IMAGES(WRITE, name, colour_t, read_write)

WRITES(FOR_COLOUR_IMAGES, write_imagef, float4)
WRITES(FOR_COLOUR_IMAGES, write_imageh, half4)
WRITES(FOR_COLOUR_IMAGES, write_imagei, int4)
WRITES(FOR_COLOUR_IMAGES, write_imageui, uint4)
WRITES(FOR_DEPTH_IMAGES, write_imagef, float)
