/* The read_image functions. Colours travel as the bits of four floats or of four integers. */
#include "builtins/images/pixel.h"

BUILTIN float exp2(float x);
BUILTIN float log2(float x);

static uint4 load_words(pixels_t image, int3 place)
{
    pixels_t address = address_of(image, place);
    switch (pixel_bytes(image)) {
    case 1:
        return (uint4)(*address, 0, 0, 0);
    case 2:
        return (uint4)(*(global pixel16 *)address, 0, 0, 0);
    case 4:
        return (uint4)(*(global pixel32 *)address, 0, 0, 0);
    case 8:
        return (uint4)(*(global pixel64 *)address, 0, 0);
    default:
        return *(global pixel128 *)address;
    }
}

/* In the order they are stored, and extended to 32 bits. */
INLINE uint4 channels_in(uint4 words, uint type)
{
    uint bits = channel_bits(type);
    words = bits == 32 ? words : bits == 16 ? words.xxyy : words.xxxx;
    uint4 channels = words >> channel_shifts(type) & channel_masks(type);
    uint spare = is_signed(type) ? 32 - bits : 0;
    return as_uint4(as_int4(channels << spare) >> (int)spare);
}

INLINE float from_srgb(float x)
{
    float curved = exp2(2.4f * log2((x + 0.055f) / 1.055f));
    return x <= 0.04045f ? x / 12.92f : curved;
}

static float4 floats_from(uint4 channels, uint order, uint type)
{
    if (type == CLK_FLOAT)
        return as_float4(channels);
    if (type == CLK_HALF_FLOAT)
        return __builtin_convertvector(as_half4(__builtin_convertvector(channels, ushort4)),
                                       float4);

    /* As good as dividing: the inverse has twice the precision of a float. */
    float4 units = channel_units(type);
    float4 inverse = 1 / units;
    float4 inverse_low = __builtin_elementwise_fma(-inverse, units, (float4)1) * inverse;
    float4 whole = __builtin_convertvector(as_int4(channels), float4);
    if (is_signed(type))
        whole = __builtin_elementwise_maxnum(whole, -units);
    float4 value = __builtin_elementwise_fma(whole, inverse, whole * inverse_low);
    if (is_srgb(order))
        value.xyz = (float3)(from_srgb(value.x), from_srgb(value.y), from_srgb(value.z));
    return value;
}

/* `opaque` is the alpha of a format that stores none. */
INLINE uint4 as_rgba(uint4 stored, uint order, uint opaque)
{
    switch (order) {
    case CLK_R:
    case CLK_Rx:
    case CLK_DEPTH:
        return (uint4)(stored.x, 0, 0, opaque);
    case CLK_A:
        return (uint4)(0, 0, 0, stored.x);
    case CLK_RG:
    case CLK_RGx:
        return (uint4)(stored.xy, 0, opaque);
    case CLK_RA:
        return (uint4)(stored.x, 0, 0, stored.y);
    case CLK_RGB:
    case CLK_RGBx:
    case CLK_sRGBx:
        return (uint4)(stored.xyz, opaque);
    case CLK_BGRA:
    case CLK_sBGRA:
        return stored.zyxw;
    case CLK_ARGB:
        return stored.yzwx;
    case CLK_ABGR:
        return stored.wzyx;
    case CLK_INTENSITY:
        return stored.xxxx;
    case CLK_LUMINANCE:
        return (uint4)(stored.xxx, opaque);
    default:
        return stored;
    }
}

static uint4 colour_of(pixels_t image, uint4 words, bool is_present, bool is_float)
{
    uint order = order_of(image), type = type_of(image);
    uint4 channels = channels_in(words, type);
    if (is_float)
        channels = as_uint4(floats_from(channels, order, type));
    bool is_padded = order == CLK_Rx || order == CLK_RGx || order == CLK_RGBx || order == CLK_sRGBx;
    return as_rgba(channels, order, is_padded && !is_present ? 0 : is_float ? as_uint(1.0f) : 1);
}

/* Where `is_present` is false it is the border: all zeros, but for the alpha of some formats. */
INLINE uint4 colour_at(pixels_t image, int3 place, bool is_present, bool is_float)
{
    return colour_of(image, is_present ? load_words(image, place) : 0, is_present, is_float);
}

INLINE int clamped(int index, int extent)
{
    return __builtin_elementwise_min(__builtin_elementwise_max(index, 0), extent - 1);
}

INLINE int3 clamped_place(int3 place, int3 extent, int dims)
{
    return (int3)(clamped(place.x, extent.x), dims > 1 ? clamped(place.y, extent.y) : 0,
                  dims > 2 ? clamped(place.z, extent.z) : place.z);
}

/* One pixel, whose layer is in range. The repeating modes have no meaning at whole coordinates. */
static uint4 nearest(pixels_t image, uint mode, int3 place, int dims, bool is_float)
{
    if (mode == SAMPLER_ADDRESS_CLAMP_TO_EDGE)
        return colour_at(image, clamped_place(place, extent_of(image), dims), true, is_float);
    bool is_present = is_inside(image, place);
    uint4 colour = colour_at(image, place, is_present, is_float);
    if (UNLIKELY(!is_present && mode != SAMPLER_ADDRESS_CLAMP)) {
        __belay_image_fault(image, place.x, place.y, place.z, false);
        colour = 0;
    }
    return colour;
}

static BUILTIN uint4 sample(pixels_t image, uint sampler, int3 place, int dims, bool has_layers,
                            bool is_float)
{
    if (has_layers)
        place.z = clamped(place.z, extent_of(image).z);
    uint mode = sampler & SAMPLER_ADDRESS_MASK;
    if (mode != SAMPLER_ADDRESS_CLAMP_TO_EDGE)
        return nearest(image, mode, place, dims, is_float);

    /* Neighbouring work-items mostly read neighbouring pixels, which an unclamped x lets them do
     * with one load. */
    int3 edge = clamped_place(place, extent_of(image), dims);
    bool is_in_row = (uint)place.x < (uint)extent_of(image).x;
    uint4 words = 0;
    if (is_in_row)
        words = load_words(image, (int3)(place.x, edge.yz));
    if (UNLIKELY(!is_in_row))
        words = load_words(image, edge);
    return colour_of(image, words, true, is_float);
}

/* Of a whole number. NaN and the infinities come out far outside any image. */
INLINE int index_of(float whole)
{
    whole = whole > -0x1p30f ? whole : -0x1p30f;
    return (int)(whole < 0x1p30f ? whole : 0x1p30f);
}

INLINE int3 indices_of(float3 whole, int dims, int layer)
{
    return (int3)(index_of(whole.x), dims > 1 ? index_of(whole.y) : 0,
                  dims > 2 ? index_of(whole.z) : layer);
}

/* An index that is at most one step outside, taken round to the other side. */
INLINE int wrapped(int index, int extent)
{
    return index < 0 ? extent - 1 : index >= extent ? 0 : index;
}

INLINE int3 wrapped_place(int3 place, int3 extent, int dims)
{
    return (int3)(wrapped(place.x, extent.x), dims > 1 ? wrapped(place.y, extent.y) : 0,
                  dims > 2 ? wrapped(place.z, extent.z) : place.z);
}

/* The weighted sum of the 2, 4 or 8 pixels around `position`. */
static float4 linear(pixels_t image, uint mode, float3 position, int dims, int layer)
{
    int3 extent = extent_of(image);
    float3 whole = __builtin_elementwise_floor(position - 0.5f);
    float3 share = position - 0.5f - whole;
    int3 first = indices_of(whole, dims, layer);
    float4 sum = -0.0f;
#pragma unroll
    for (int corner = 0; corner < 1 << dims; corner++) {
        int3 step = (int3)corner >> (int3)(0, 1, 2) & 1;
        int3 place = first + step;
        if (mode == SAMPLER_ADDRESS_REPEAT)
            place = wrapped_place(place, extent, dims);
        else if (mode != SAMPLER_ADDRESS_CLAMP)
            place = clamped_place(place, extent, dims);
        bool is_present = mode != SAMPLER_ADDRESS_CLAMP || is_inside(image, place);
        float weight = step.x ? share.x : 1 - share.x;
        weight *= dims < 2 ? 1 : step.y ? share.y : 1 - share.y;
        weight *= dims < 3 ? 1 : step.z ? share.z : 1 - share.z;
        float4 colour = as_float4(colour_at(image, place, is_present, true));
        sum = __builtin_elementwise_fma(colour, (float4)weight, sum);
    }
    return sum;
}

/* In pixels. */
INLINE float3 position_of(float3 coordinates, float3 extent, uint sampler)
{
    uint mode = sampler & SAMPLER_ADDRESS_MASK;
    if (!(sampler & SAMPLER_NORMALIZED))
        return coordinates;
    if (mode == SAMPLER_ADDRESS_REPEAT)
        coordinates -= __builtin_elementwise_floor(coordinates);
    else if (mode == SAMPLER_ADDRESS_MIRRORED_REPEAT)
        coordinates = __builtin_elementwise_abs(
            coordinates - 2 * __builtin_elementwise_roundeven(coordinates / 2));
    return coordinates * extent;
}

INLINE bool is_within(float position, float extent)
{
    return position >= 0 & position <= extent;
}

static BUILTIN uint4 sample(pixels_t image, uint sampler, float3 coordinates, int dims,
                            bool has_layers, bool is_float)
{
    int3 extent = extent_of(image);
    float3 size = __builtin_convertvector(extent, float3);
    float3 position = position_of(coordinates, size, sampler);
    int layer = index_of(__builtin_elementwise_roundeven(coordinates.z));
    layer = has_layers ? clamped(layer, extent.z) : 0;
    int3 place = indices_of(__builtin_elementwise_floor(position), dims, layer);

    /* The repeating modes mean nothing without normalised coordinates. */
    uint mode = sampler & SAMPLER_ADDRESS_MASK;
    if (mode >= SAMPLER_ADDRESS_REPEAT && !(sampler & SAMPLER_NORMALIZED))
        mode = SAMPLER_ADDRESS_NONE;

    if (!is_float || !(sampler & SAMPLER_FILTER_LINEAR)) {
        if (mode == SAMPLER_ADDRESS_REPEAT)
            place = wrapped_place(place, extent, dims);
        mode = mode >= SAMPLER_ADDRESS_REPEAT ? SAMPLER_ADDRESS_CLAMP_TO_EDGE : mode;
        return nearest(image, mode, place, dims, is_float);
    }

    /* A position in the image is no fault, though some of the pixels around it are outside. */
    bool is_in_image = is_within(position.x, size.x) & (dims < 2 || is_within(position.y, size.y)) &
                       (dims < 3 || is_within(position.z, size.z));
    uint4 colour = as_uint4(linear(image, mode, position, dims, layer));
    if (UNLIKELY(mode == SAMPLER_ADDRESS_NONE && !is_in_image)) {
        __belay_image_fault(image, place.x, place.y, place.z, false);
        colour = 0;
    }
    return colour;
}

#define AS_HALVES(colour) __builtin_convertvector(as_float4(colour), half4)
#define AS_DEPTH(colour) as_float4(colour).x

#define SAMPLED_AT(image_t, dims, has_layers, N, result, name, is_float, AS_RESULT, coordinate)    \
    BUILTIN result name(read_only image_t image, sampler_t sampler, coordinate##N c)               \
    {                                                                                              \
        return AS_RESULT(sample(pixels_of(image), bits_of_sampler(sampler),                        \
                                PLACE(coordinate, dims, has_layers, c), dims, has_layers,          \
                                is_float));                                                        \
    }
#define DIRECT(image_t, dims, has_layers, N, result, name, is_float, AS_RESULT, access)            \
    BUILTIN result name(access image_t image, int##N c)                                            \
    {                                                                                              \
        return AS_RESULT(sample(pixels_of(image), SAMPLER_ADDRESS_NONE,                            \
                                PLACE(int, dims, has_layers, c), dims, has_layers, is_float));     \
    }
#define READS(FOR_SAMPLED, FOR_DIRECT, ...)                                                        \
    FOR_SAMPLED(SAMPLED_AT, __VA_ARGS__, int)                                                      \
    FOR_SAMPLED(SAMPLED_AT, __VA_ARGS__, float)                                                    \
    FOR_DIRECT(DIRECT, __VA_ARGS__, read_only)                                                     \
    FOR_DIRECT(DIRECT, __VA_ARGS__, read_write)

READS(FOR_SAMPLED_IMAGES, FOR_COLOUR_IMAGES, float4, read_imagef, true, as_float4)
READS(FOR_SAMPLED_IMAGES, FOR_COLOUR_IMAGES, half4, read_imageh, true, AS_HALVES)
READS(FOR_SAMPLED_IMAGES, FOR_COLOUR_IMAGES, int4, read_imagei, false, as_int4)
READS(FOR_SAMPLED_IMAGES, FOR_COLOUR_IMAGES, uint4, read_imageui, false, as_uint4)
READS(FOR_DEPTH_IMAGES, FOR_DEPTH_IMAGES, float, read_imagef, true, AS_DEPTH)
