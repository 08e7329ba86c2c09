/* Making and describing images. */
#include "runtime/memory/image.h"

#include <inttypes.h>
#include <string.h>

#include "program/image_format.h"
#include "runtime/core/api.h"
#include "runtime/device/imitated.h"

enum { MOST_FORMATS = 256 }; /* more than OpenCL has orders times types that go together */

static const struct image_shape shapes[] = {
    {CL_MEM_OBJECT_IMAGE1D, {"image1d_t"}, 1, false, IMAGE_2D_MAX_SIDE},
    {CL_MEM_OBJECT_IMAGE1D_BUFFER, {"image1d_buffer_t"}, 1, false, IMAGE_BUFFER_MAX_PIXELS},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, {"image1d_array_t"}, 1, true, IMAGE_2D_MAX_SIDE},
    {CL_MEM_OBJECT_IMAGE2D, {"image2d_t", "image2d_depth_t"}, 2, false, IMAGE_2D_MAX_SIDE},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY,
     {"image2d_array_t", "image2d_array_depth_t"},
     2,
     true,
     IMAGE_2D_MAX_SIDE},
    {CL_MEM_OBJECT_IMAGE3D, {"image3d_t"}, 3, false, IMAGE_3D_MAX_SIDE},
};

const struct image_shape *image_shape_of(cl_mem_object_type type)
{
    for (size_t i = 0; i < COUNT(shapes); i++)
        if (shapes[i].type == type)
            return &shapes[i];
    return NULL;
}

const struct image_shape *image_shape_named(const char *kernel_type)
{
    for (size_t i = 0; i < COUNT(shapes); i++)
        for (size_t j = 0; j < COUNT(shapes[i].kernel_types); j++)
            if (shapes[i].kernel_types[j] && !strcmp(shapes[i].kernel_types[j], kernel_type))
                return &shapes[i];
    return NULL;
}

cl_int image_locate(struct mem *image, const size_t *origin, const size_t *region,
                    struct transfer_box *box, struct place *place)
{
    if (!origin || !region)
        return refuse(CL_INVALID_VALUE, "origin or region is NULL");
    const struct image_layout *layout = &image->image;
    /* The API counts the layers of a 1D array along the second axis. */
    size_t y = image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 2 : 1, z = 3 - y;
    const size_t extent[] = {layout->extent[0], layout->extent[y], layout->extent[z]};
    for (size_t i = 0; i < 3; i++)
        if (!region[i] || region[i] > extent[i] || origin[i] > extent[i] - region[i])
            return refuse(CL_INVALID_VALUE,
                          "region (%zu,%zu,%zu) at origin (%zu,%zu,%zu) is empty or leaves the "
                          "image, which measures (%zu,%zu,%zu)",
                          region[0], region[1], region[2], origin[0], origin[1], origin[2],
                          extent[0], extent[1], extent[2]);
    *box = (struct transfer_box){region[0] * layout->pixel_bytes, region[y], region[z]};
    size_t offset = origin[0] * layout->pixel_bytes + origin[y] * layout->row_pitch +
                    origin[z] * layout->slice_pitch;
    *place = (struct place){image->data + offset, layout->row_pitch, layout->slice_pitch, image};
    return CL_SUCCESS;
}

/* ---- Creation ---- */

static struct transfer_box whole_box(const struct image_layout *layout)
{
    return (struct transfer_box){layout->extent[0] * layout->pixel_bytes, layout->extent[1],
                                 layout->extent[2]};
}

static cl_int check_description(const cl_image_desc *desc, const void *host_ptr)
{
    const cl_int invalid = CL_INVALID_IMAGE_DESCRIPTOR;
    if (!desc)
        return refuse(invalid, "image_desc is NULL");
    if (!image_shape_of(desc->image_type))
        return refuse(invalid, "0x%X is not a type of image", desc->image_type);
    if (desc->num_mip_levels || desc->num_samples)
        return refuse(invalid, "num_mip_levels and num_samples must be 0");
    bool needs_parent = desc->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
    if (needs_parent && !desc->mem_object)
        return refuse(invalid, "a 1D image buffer needs a buffer");
    if (desc->mem_object && !needs_parent && desc->image_type != CL_MEM_OBJECT_IMAGE2D)
        return refuse(invalid, "only 1D image buffers and 2D images are made from another object");
    bool has_slices = image_has_slices(image_shape_of(desc->image_type));
    if (!host_ptr && !desc->mem_object &&
        (desc->image_row_pitch || (has_slices && desc->image_slice_pitch)))
        return refuse(invalid, "the pitches must be 0 when host_ptr is NULL");
    return CL_SUCCESS;
}

static size_t limit_of_side(const struct image_shape *shape, unsigned axis)
{
    static const cl_device_info flat[] = {CL_DEVICE_IMAGE2D_MAX_WIDTH,
                                          CL_DEVICE_IMAGE2D_MAX_HEIGHT};
    static const cl_device_info solid[] = {
        CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH};
    if (shape->is_array && axis == 2)
        return imitated_number(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, IMAGE_MAX_LAYERS);
    if (axis >= shape->dimensions)
        return 1;
    if (shape->type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
        return imitated_number(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, shape->max_side);
    return imitated_number(shape->dimensions == 3 ? solid[axis] : flat[axis != 0], shape->max_side);
}

static cl_int read_extent(const cl_image_desc *desc, struct image_layout *layout)
{
    const struct image_shape *shape = image_shape_of(desc->image_type);
    const size_t sides[] = {desc->image_width, desc->image_height, desc->image_depth};
    static const char *const names[] = {"width", "height", "depth"};
    for (unsigned i = 0; i < 3; i++) {
        bool is_layers = shape->is_array && i == 2;
        size_t side = i < shape->dimensions ? sides[i] : 1;
        size_t limit = limit_of_side(shape, i);
        layout->extent[i] = is_layers ? desc->image_array_size : side;
        if (!layout->extent[i] || layout->extent[i] > limit)
            return refuse(CL_INVALID_IMAGE_SIZE, "the %s is %zu, but must be from 1 to %zu",
                          is_layers ? "array size" : names[i], layout->extent[i], limit);
    }
    return CL_SUCCESS;
}

/* The layout of the memory that the application supplies, or a packed one. */
static cl_int read_layout(const cl_image_format *format, const cl_image_desc *desc,
                          struct image_layout *layout)
{
    cl_int err = image_format_check(format, desc->image_type, &layout->pixel_bytes);
    if (!err)
        err = read_extent(desc, layout);
    if (err)
        return err;
    layout->format = *format;
    bool has_slices = image_has_slices(image_shape_of(desc->image_type));
    struct place place = {NULL, desc->image_row_pitch, has_slices ? desc->image_slice_pitch : 0,
                          NULL};
    if (place_settle_pitches(&place, whole_box(layout), "image"))
        return CL_INVALID_IMAGE_DESCRIPTOR;
    if (place.row_pitch % layout->pixel_bytes || place.slice_pitch % place.row_pitch)
        return refuse(
            CL_INVALID_IMAGE_DESCRIPTOR,
            "the row pitch, %zu, must be a multiple of a pixel's %zu bytes, and the slice "
            "pitch, %zu, a multiple of the row pitch",
            place.row_pitch, layout->pixel_bytes, place.slice_pitch);
    layout->row_pitch = place.row_pitch;
    layout->slice_pitch = place.slice_pitch;
    return CL_SUCCESS;
}

static void set_layout(struct mem *image, cl_mem_object_type type, struct image_layout layout)
{
    image->type = type;
    image->image = layout;
    image->size_bytes = layout.slice_pitch * layout.extent[2];
}

static cl_int give_own_memory(struct mem *image, cl_mem_object_type type, void *host_ptr,
                              struct image_layout layout)
{
    struct transfer_box box = whole_box(&layout);
    struct place host = {host_ptr, layout.row_pitch, layout.slice_pitch, NULL};
    if (image->flags & CL_MEM_COPY_HOST_PTR) {
        layout.row_pitch = box.row_bytes;
        layout.slice_pitch = box.row_bytes * box.rows;
    }
    set_layout(image, type, layout);
    if (!device_may_allocate(image->size_bytes))
        return refuse(CL_INVALID_IMAGE_SIZE,
                      "the image's %zu bytes are more than CL_DEVICE_MAX_MEM_ALLOC_SIZE, %" PRIu64,
                      image->size_bytes, device_max_alloc_bytes());
    cl_int err = mem_give_memory(image, host_ptr);
    struct place own = {image->data, layout.row_pitch, layout.slice_pitch, NULL};
    if (!err && (image->flags & CL_MEM_COPY_HOST_PTR))
        transfer_copy_now(box, own, host);
    return err;
}

static cl_int check_original(const struct mem *original, const cl_image_desc *desc,
                             struct image_layout *layout)
{
    const struct image_layout *old = &original->image;
    if (original->type != CL_MEM_OBJECT_IMAGE2D || desc->image_type != CL_MEM_OBJECT_IMAGE2D)
        return refuse(CL_INVALID_IMAGE_DESCRIPTOR,
                      "only a 2D image is made from an image, a 2D one");
    if (memcmp(old->extent, layout->extent, sizeof old->extent) != 0 ||
        (desc->image_row_pitch && desc->image_row_pitch != old->row_pitch))
        return refuse(CL_INVALID_IMAGE_DESCRIPTOR, "the size or pitch is not the original image's");
    if (!image_format_can_view(layout->format, old->format))
        return refuse(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                      "the format does not lay out its pixels as the original image's does");
    layout->row_pitch = old->row_pitch;
    layout->slice_pitch = old->slice_pitch;
    return CL_SUCCESS;
}

/* What an imitated device may lack. */
static cl_int check_offers(const cl_image_format *format)
{
    cl_int err = imitated_check_offer("__opencl_c_images", CL_INVALID_OPERATION, "images");
    if (!err && format && format->image_channel_order == CL_DEPTH)
        err = imitated_check_offer("cl_khr_depth_images", CL_IMAGE_FORMAT_NOT_SUPPORTED,
                                   "depth images");
    return err;
}

static cl_int check_rows_in_buffer(const struct image_layout *layout)
{
    cl_int err = imitated_check_offer("cl_khr_image2d_from_buffer", CL_INVALID_OPERATION,
                                      "2D images that are made from a buffer");
    size_t pixels = imitated_number(CL_DEVICE_IMAGE_PITCH_ALIGNMENT, 1);
    if (!err && layout->row_pitch / layout->pixel_bytes % pixels)
        return refuse(
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
            "the row pitch, %zu, is not a multiple of CL_DEVICE_IMAGE_PITCH_ALIGNMENT, %zu pixels",
            layout->row_pitch, pixels);
    return err;
}

static cl_int fit_view(struct mem *view, const cl_image_desc *desc, const void *host_ptr,
                       struct image_layout layout)
{
    const struct mem *parent = view->parent;
    if (host_ptr)
        return refuse(CL_INVALID_HOST_PTR, "host_ptr is given for an image of another's memory");
    cl_int err = CL_SUCCESS;
    if (parent->type != CL_MEM_OBJECT_BUFFER)
        err = check_original(parent, desc, &layout);
    else if (desc->image_type == CL_MEM_OBJECT_IMAGE2D)
        err = check_rows_in_buffer(&layout);
    if (err)
        return err;
    set_layout(view, desc->image_type, layout);
    if (view->size_bytes > parent->size_bytes)
        return refuse(CL_INVALID_IMAGE_SIZE, "the image takes %zu bytes, but the buffer holds %zu",
                      view->size_bytes, parent->size_bytes);
    return CL_SUCCESS;
}

cl_int api_create_image_with_properties(struct context *context,
                                        const cl_mem_properties *properties, cl_mem_flags flags,
                                        const cl_image_format *format, const cl_image_desc *desc,
                                        void *host_ptr, struct mem **out)
{
    bool is_view = desc && desc->mem_object;
    struct image_layout layout = {0};
    cl_int err = is_view ? CL_SUCCESS : mem_create(context, properties, flags, host_ptr, out);
    if (!err)
        err = check_offers(format);
    if (!err)
        err = check_description(desc, host_ptr);
    if (!err)
        err = read_layout(format, desc, &layout);
    if (err)
        return err;
    if (!is_view)
        return give_own_memory(*out, desc->image_type, host_ptr, layout);
    SCOPED struct mem *parent = NULL;
    if (mem_acquire_in(context, desc->mem_object, MEM_ANY, &parent))
        return CL_INVALID_IMAGE_DESCRIPTOR;
    err = mem_create_view(parent, properties, flags, 0, out);
    return err ? err : fit_view(*out, desc, host_ptr, layout);
}

/* The calls of OpenCL 1.1 take no descriptor, so they report a bad one as a bad size. */
static cl_int create_old_image(struct context *context, cl_mem_flags flags,
                               const cl_image_format *format, const cl_image_desc *desc,
                               void *host_ptr, struct mem **out)
{
    cl_int err =
        api_create_image_with_properties(context, NULL, flags, format, desc, host_ptr, out);
    if (!err && desc->image_depth == 1)
        err = refuse(CL_INVALID_IMAGE_SIZE, "clCreateImage3D needs a depth of more than 1");
    return err == CL_INVALID_IMAGE_DESCRIPTOR ? CL_INVALID_IMAGE_SIZE : err;
}

cl_int api_create_image_2d(struct context *context, cl_mem_flags flags,
                           const cl_image_format *format, size_t width, size_t height,
                           size_t row_pitch, void *host_ptr, struct mem **out)
{
    cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                          .image_width = width,
                          .image_height = height,
                          .image_row_pitch = row_pitch};
    return create_old_image(context, flags, format, &desc, host_ptr, out);
}

cl_int api_create_image_3d(struct context *context, cl_mem_flags flags,
                           const cl_image_format *format, size_t width, size_t height, size_t depth,
                           size_t row_pitch, size_t slice_pitch, void *host_ptr, struct mem **out)
{
    cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE3D,
                          .image_width = width,
                          .image_height = height,
                          .image_depth = depth,
                          .image_row_pitch = row_pitch,
                          .image_slice_pitch = slice_pitch};
    return create_old_image(context, flags, format, &desc, host_ptr, out);
}

/* ---- Queries ---- */

cl_int api_get_supported_image_formats(struct context *context, cl_mem_flags flags,
                                       cl_mem_object_type type, cl_uint capacity,
                                       cl_image_format *out, cl_uint *count_out)
{
    (void)context;
    cl_int err = mem_check_flags(flags);
    if (err)
        return err;
    if (!image_shape_of(type))
        return refuse(CL_INVALID_VALUE, "0x%X is not a type of image", type);
    if (out && !capacity)
        return refuse(CL_INVALID_VALUE, "image_formats is given, but num_entries is 0");
    cl_image_format formats[MOST_FORMATS];
    cl_uint own_count = image_format_list(type, flags, formats, COUNT(formats)), count = 0;
    for (cl_uint i = 0; i < MIN(own_count, COUNT(formats)); i++)
        if (!check_offers(&formats[i]) && count++ < capacity && out)
            out[count - 1] = formats[i];
    if (count_out)
        *count_out = count;
    return CL_SUCCESS;
}

/* The queries give 0 for what a type of image does not have. */
struct image_facts {
    struct image_layout layout;
    size_t height, depth, layers, slice_pitch;
    struct mem *buffer;
};

static const struct info_row image_info[] = {
    {CL_IMAGE_FORMAT, FIELD(struct image_facts, layout.format)},
    {CL_IMAGE_ELEMENT_SIZE, FIELD(struct image_facts, layout.pixel_bytes)},
    {CL_IMAGE_ROW_PITCH, FIELD(struct image_facts, layout.row_pitch)},
    {CL_IMAGE_SLICE_PITCH, FIELD(struct image_facts, slice_pitch)},
    {CL_IMAGE_WIDTH, FIELD(struct image_facts, layout.extent[0])},
    {CL_IMAGE_HEIGHT, FIELD(struct image_facts, height)},
    {CL_IMAGE_DEPTH, FIELD(struct image_facts, depth)},
    {CL_IMAGE_ARRAY_SIZE, FIELD(struct image_facts, layers)},
    {CL_IMAGE_BUFFER, HANDLE(struct image_facts, buffer)},
    {CL_IMAGE_NUM_MIP_LEVELS, CONSTANT(cl_uint, 0)},
    {CL_IMAGE_NUM_SAMPLES, CONSTANT(cl_uint, 0)},
};

cl_int api_get_image_info(struct mem *image, cl_image_info name, struct reply reply)
{
    const struct image_shape *shape = image_shape_of(image->type);
    const struct image_layout *layout = &image->image;
    bool has_buffer = image->parent && image->parent->type == CL_MEM_OBJECT_BUFFER;
    struct image_facts facts = {
        .layout = *layout,
        .height = shape->dimensions > 1 ? layout->extent[1] : 0,
        .depth = shape->dimensions > 2 ? layout->extent[2] : 0,
        .layers = shape->is_array ? layout->extent[2] : 0,
        .slice_pitch = image_has_slices(shape) ? layout->slice_pitch : 0,
        .buffer = has_buffer ? image->parent : NULL,
    };
    return info_answer(INFO_TABLE("image", image_info), &facts, name, reply);
}
