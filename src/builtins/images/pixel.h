/* Where a pixel is, and how its channels are stored. An image's format is nearly always a constant
 * by the time a kernel is optimised, and then every decision about it here folds away. */
#ifndef BELAY_BUILTINS_IMAGES_PIXEL_H
#define BELAY_BUILTINS_IMAGES_PIXEL_H

#include "builtins/overloads.h"
#include "builtins/primitives.h"

typedef global uchar *pixels_t;

/* M(type, dimensions that are filtered, has layers, width of its coordinates, ...) */
/* clang-format off */
#define FOR_SAMPLED_IMAGES(M, ...) \
    M(image1d_t, 1, 0, , ##__VA_ARGS__) M(image1d_array_t, 1, 1, 2, ##__VA_ARGS__) \
    M(image2d_t, 2, 0, 2, ##__VA_ARGS__) M(image2d_array_t, 2, 1, 4, ##__VA_ARGS__) \
    M(image3d_t, 3, 0, 4, ##__VA_ARGS__)
#define FOR_COLOUR_IMAGES(M, ...) \
    FOR_SAMPLED_IMAGES(M, ##__VA_ARGS__) M(image1d_buffer_t, 1, 0, , ##__VA_ARGS__)
#define FOR_DEPTH_IMAGES(M, ...) \
    M(image2d_depth_t, 2, 0, 2, ##__VA_ARGS__) M(image2d_array_depth_t, 2, 1, 4, ##__VA_ARGS__)
/* clang-format on */

/* Coordinates as x, y and z, with the layer of either kind of array in z. */
#define PLACE(type, dims, has_layers, c) PLACE_##dims##_##has_layers(type, c)
#define PLACE_1_0(type, c) (type##3)(c, 0, 0)
#define PLACE_1_1(type, c) (type##3)(c.x, 0, c.y)
#define PLACE_2_0(type, c) (type##3)(c, 0)
#define PLACE_2_1(type, c) c.xyz
#define PLACE_3_0(type, c) c.xyz

/* The language has no cast from an image or a sampler. Both are pointers by the time these calls
 * are linked, so each can name a function in handles.cl that takes a pointer. */
#define DECLARE_PIXELS_OF(image_t, dims, has_layers, N)                                            \
    BUILTIN pixels_t pixels_of(read_only image_t) __asm__("belay_image_pixels");                   \
    BUILTIN pixels_t pixels_of(write_only image_t) __asm__("belay_image_pixels");                  \
    BUILTIN pixels_t pixels_of(read_write image_t) __asm__("belay_image_pixels");
FOR_COLOUR_IMAGES(DECLARE_PIXELS_OF)
FOR_DEPTH_IMAGES(DECLARE_PIXELS_OF)
uint bits_of_sampler(sampler_t sampler) __asm__("belay_sampler_bits");

INLINE uint order_of(pixels_t image)
{
    return (uint)__belay_image_info(image, IMAGE_FORMAT) >> 16;
}

INLINE uint type_of(pixels_t image)
{
    return (uint)__belay_image_info(image, IMAGE_FORMAT) & 0xffff;
}

INLINE int3 extent_of(pixels_t image)
{
    return (int3)((int)__belay_image_info(image, IMAGE_WIDTH),
                  (int)__belay_image_info(image, IMAGE_HEIGHT),
                  (int)__belay_image_info(image, IMAGE_DEPTH));
}

INLINE bool is_inside(pixels_t image, int3 place)
{
    uint3 at = as_uint3(place), extent = as_uint3(extent_of(image));
    return (at.x < extent.x) & (at.y == 0 | at.y < extent.y) & (at.z == 0 | at.z < extent.z);
}

/* All three channels in one word, with red highest. */
INLINE bool is_packed(uint type)
{
    return type == CLK_UNORM_SHORT_565 || type == CLK_UNORM_SHORT_555 ||
           type == CLK_UNORM_INT_101010;
}

INLINE bool is_srgb(uint order)
{
    return order == CLK_sRGBA || order == CLK_sBGRA || order == CLK_sRGBx;
}

INLINE bool is_signed(uint type)
{
    return type == CLK_SNORM_INT8 || type == CLK_SNORM_INT16 || type == CLK_SIGNED_INT8 ||
           type == CLK_SIGNED_INT16 || type == CLK_SIGNED_INT32;
}

/* Of each channel, but for the wider green of CLK_UNORM_SHORT_565. */
INLINE uint channel_bits(uint type)
{
    switch (type) {
    case CLK_UNORM_SHORT_565:
    case CLK_UNORM_SHORT_555:
        return 5;
    case CLK_SNORM_INT8:
    case CLK_UNORM_INT8:
    case CLK_SIGNED_INT8:
    case CLK_UNSIGNED_INT8:
        return 8;
    case CLK_UNORM_INT_101010:
        return 10;
    case CLK_SIGNED_INT32:
    case CLK_UNSIGNED_INT32:
    case CLK_FLOAT:
        return 32;
    default:
        return 16;
    }
}

/* All ones, in each stored channel. */
INLINE uint4 channel_masks(uint type)
{
    uint mask = UINT_MAX >> (32 - channel_bits(type));
    return (uint4)(mask, type == CLK_UNORM_SHORT_565 ? 63 : mask, mask, mask);
}

/* The stored value that stands for 1 in a normalised channel. */
INLINE float4 channel_units(uint type)
{
    return __builtin_convertvector(channel_masks(type) >> (uint)is_signed(type), float4);
}

/* Where each stored channel starts within its 32-bit word. */
INLINE uint4 channel_shifts(uint type)
{
    uint bits = channel_bits(type);
    if (is_packed(type))
        return (uint4)(2 * bits + (type == CLK_UNORM_SHORT_565), bits, 0, 0);
    return (uint4)(0, 1, 2, 3) * bits % 32;
}

INLINE uint channel_count(uint order)
{
    switch (order) {
    case CLK_R:
    case CLK_Rx:
    case CLK_A:
    case CLK_INTENSITY:
    case CLK_LUMINANCE:
    case CLK_DEPTH:
        return 1;
    case CLK_RG:
    case CLK_RGx:
    case CLK_RA:
        return 2;
    default:
        return 4;
    }
}

/* 1, 2, 4, 8 or 16. */
INLINE uint pixel_bytes(pixels_t image)
{
    uint bits = channel_bits(type_of(image));
    return bits == 5 ? 2 : bits == 10 ? 4 : bits / 8 * channel_count(order_of(image));
}

INLINE pixels_t address_of(pixels_t image, int3 place)
{
    return image + ((uint)place.z * __belay_image_info(image, IMAGE_SLICE_PITCH) +
                    (uint)place.y * __belay_image_info(image, IMAGE_ROW_PITCH) +
                    (uint)place.x * (ulong)pixel_bytes(image));
}

/* An image over the application's memory may start anywhere. */
typedef ushort __attribute__((aligned(1))) pixel16;
typedef uint __attribute__((aligned(1))) pixel32;
typedef uint2 __attribute__((aligned(1))) pixel64;
typedef uint4 __attribute__((aligned(1))) pixel128;

#endif
