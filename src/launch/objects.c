#include "launch/objects.h"

/* In the order of their bits, which go up by 2. */
static const cl_addressing_mode addressing_modes[] = {CL_ADDRESS_NONE, CL_ADDRESS_CLAMP_TO_EDGE,
                                                      CL_ADDRESS_CLAMP, CL_ADDRESS_REPEAT,
                                                      CL_ADDRESS_MIRRORED_REPEAT};

cl_mem_object_type value_image_type(const struct arg_info *declared)
{
    /* The first row that matches counts. */
    static const struct {
        const char *name;
        cl_mem_object_type type;
    } types[] = {
        {"image1d_array", CL_MEM_OBJECT_IMAGE1D_ARRAY},
        {"image1d_buffer", CL_MEM_OBJECT_IMAGE1D_BUFFER},
        {"image1d", CL_MEM_OBJECT_IMAGE1D},
        {"image2d_array", CL_MEM_OBJECT_IMAGE2D_ARRAY},
        {"image3d", CL_MEM_OBJECT_IMAGE3D},
    };
    for (size_t i = 0; i < COUNT(types); i++)
        if (strstr(declared->base_type_name, types[i].name))
            return types[i].type;
    return CL_MEM_OBJECT_IMAGE2D;
}

static size_t row_bytes_of(const struct value_arg *arg)
{
    return arg->image[IMAGE_WIDTH] *
           image_format_pixel_bytes(image_format_of_field(arg->image[IMAGE_FORMAT]));
}

static uint64_t row_count_of(const struct value_arg *arg)
{
    return arg->image[IMAGE_HEIGHT] * arg->image[IMAGE_DEPTH];
}

struct value_image value_image_of(const struct launch_value *value, size_t index)
{
    const struct value_arg *arg = &value->args[index];
    size_t width = arg->image[IMAGE_WIDTH], height = arg->image[IMAGE_HEIGHT],
           depth = arg->image[IMAGE_DEPTH];
    cl_mem_object_type type = value_image_type(&value->kernel->args[index]);
    bool is_row_of_layers = type == CL_MEM_OBJECT_IMAGE1D_ARRAY,
         is_array = is_row_of_layers || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    cl_image_format format = image_format_of_field(arg->image[IMAGE_FORMAT]);
    return (struct value_image){
        .format = format,
        .description = {.image_type = type,
                        .image_width = width,
                        .image_height = height,
                        .image_depth = is_array ? 1 : depth,
                        .image_array_size = is_array ? depth : 0},
        .region = {width, is_row_of_layers ? depth : height, is_row_of_layers ? 1 : depth},
        .pixel_bytes = image_format_pixel_bytes(format),
        .packed_bytes = row_bytes_of(arg) * row_count_of(arg),
    };
}

uint64_t value_row_offset(const struct value_arg *arg, uint64_t row)
{
    return arg->offset + row / arg->image[IMAGE_HEIGHT] * arg->image[IMAGE_SLICE_PITCH] +
           row % arg->image[IMAGE_HEIGHT] * arg->image[IMAGE_ROW_PITCH];
}

void value_pack_image(const struct value_arg *arg, const char *block, char *packed)
{
    size_t row_bytes = row_bytes_of(arg);
    for (uint64_t row = 0; row < row_count_of(arg); row++)
        memcpy(packed + row * row_bytes, block + value_row_offset(arg, row), row_bytes);
}

void value_unpack_image(const struct value_arg *arg, const char *packed, char *block)
{
    size_t row_bytes = row_bytes_of(arg);
    for (uint64_t row = 0; row < row_count_of(arg); row++)
        memcpy(block + value_row_offset(arg, row), packed + row * row_bytes, row_bytes);
}

struct value_sampler value_sampler_of(uint32_t bits)
{
    size_t index = (bits & SAMPLER_ADDRESS_MASK) / 2;
    return (struct value_sampler){
        bits & SAMPLER_NORMALIZED, addressing_modes[index < COUNT(addressing_modes) ? index : 0],
        bits & SAMPLER_FILTER_LINEAR ? CL_FILTER_LINEAR : CL_FILTER_NEAREST};
}

uint32_t value_sampler_bits(struct value_sampler sampler)
{
    uint32_t bits =
        (sampler.is_normalized ? SAMPLER_NORMALIZED : 0) |
        (sampler.filter == CL_FILTER_LINEAR ? SAMPLER_FILTER_LINEAR : SAMPLER_FILTER_NEAREST);
    for (uint32_t i = 0; i < COUNT(addressing_modes); i++)
        bits |= addressing_modes[i] == sampler.addressing ? 2 * i : 0;
    return bits;
}

cl_mem_flags value_access_of(const struct value_arg *arg)
{
    return arg->is_read_only    ? CL_MEM_READ_ONLY
           : arg->is_write_only ? CL_MEM_WRITE_ONLY
                                : CL_MEM_READ_WRITE;
}

static bool is_image(const struct launch_value *value, size_t index)
{
    return index < value->kernel->arg_count && value->kernel->args[index].arg_class == ARG_IMAGE;
}

size_t value_first_alias(const struct launch_value *value, size_t index)
{
    const struct value_arg *arg = &value->args[index];
    for (size_t i = 0; arg->block && i < index; i++) {
        const struct value_arg *other = &value->args[i];
        if (other->block == arg->block && other->offset == arg->offset &&
            other->size_bytes == arg->size_bytes && other->is_svm == arg->is_svm &&
            value_access_of(other) == value_access_of(arg) &&
            is_image(value, i) == is_image(value, index) &&
            !memcmp(other->image, arg->image, sizeof arg->image))
            return i;
    }
    return index;
}
