/* Images and samplers as the pointers that they have become. See pixel.h. */
#include "builtins/overloads.h"

global uchar *belay_image_pixels(global uchar *image)
{
    return image;
}

uint belay_sampler_bits(constant void *sampler)
{
    return (uint)(size_t)sampler;
}

/* Clang calls this for each sampler that a program declares. */
constant void *__translate_sampler_initializer(int bits)
{
    return (constant void *)(size_t)(uint)bits;
}
