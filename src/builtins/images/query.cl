/* The get_image_ functions. */
#include "builtins/images/pixel.h"

#define QUERY(result, name, image_t, ...)                                                          \
    BUILTIN result get_image_##name(image_t image)                                                 \
    {                                                                                              \
        pixels_t pixels = pixels_of(image);                                                        \
        return __VA_ARGS__;                                                                        \
    }

#define OF_DIMS_1(image_t)
#define OF_DIMS_2(image_t)                                                                         \
    QUERY(int, height, image_t, extent_of(pixels).y)                                               \
    QUERY(int2, dim, image_t, extent_of(pixels).xy)
#define OF_DIMS_3(image_t)                                                                         \
    QUERY(int, height, image_t, extent_of(pixels).y)                                               \
    QUERY(int, depth, image_t, extent_of(pixels).z)                                                \
    QUERY(int4, dim, image_t, (int4)(extent_of(pixels), 0))
#define OF_LAYERS_0(image_t)
#define OF_LAYERS_1(image_t) QUERY(size_t, array_size, image_t, extent_of(pixels).z)

#define QUERIES(image_t, dims, has_layers, N, access)                                              \
    QUERY(int, width, access image_t, extent_of(pixels).x)                                         \
    QUERY(int, channel_data_type, access image_t, type_of(pixels))                                 \
    QUERY(int, channel_order, access image_t, order_of(pixels))                                    \
    OF_DIMS_##dims(access image_t) OF_LAYERS_##has_layers(access image_t)
#define QUERIES_FOR(access) FOR_COLOUR_IMAGES(QUERIES, access) FOR_DEPTH_IMAGES(QUERIES, access)

QUERIES_FOR(read_only)
QUERIES_FOR(write_only)
QUERIES_FOR(read_write)
