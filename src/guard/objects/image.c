/* The geometry of images. */
#include "guard/objects/mem.h"

#include "program/image_format.h"

static const size_t no_origin[3];

static struct guarded_image shape_of(const cl_image_format *format,
                                     const cl_image_desc *description)
{
    cl_mem_object_type type = description->image_type;
    struct guarded_image shape = {type,
                                  image_format_pixel_bytes(*format),
                                  {description->image_width, 1, 1},
                                  format->image_channel_order == CL_DEPTH};
    if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        shape.size[1] = description->image_array_size;
    if (type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
        type == CL_MEM_OBJECT_IMAGE3D)
        shape.size[1] = description->image_height;
    if (type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
        shape.size[2] = description->image_array_size;
    if (type == CL_MEM_OBJECT_IMAGE3D)
        shape.size[2] = description->image_depth;
    return shape;
}

static struct box box_in_bytes(const struct guarded_image *shape, const size_t origin[3],
                               const size_t region[3], size_t row_pitch, size_t slice_pitch)
{
    /* The second coordinate of a 1D array counts images, which are a slice pitch apart. */
    if (shape->type == CL_MEM_OBJECT_IMAGE1D_ARRAY && slice_pitch) {
        row_pitch = slice_pitch;
        slice_pitch = 0;
    }
    const size_t first[] = {saturating_multiply(origin[0], shape->pixel_bytes), origin[1],
                            origin[2]};
    const size_t size[] = {saturating_multiply(region[0], shape->pixel_bytes), region[1],
                           region[2]};
    return box_of_rect(first, size, row_pitch, slice_pitch);
}

size_t image_host_bytes(const cl_image_format *format, const cl_image_desc *description)
{
    struct guarded_image shape = shape_of(format, description);
    return box_extent(box_in_bytes(&shape, no_origin, shape.size, description->image_row_pitch,
                                   description->image_slice_pitch));
}

void image_describe(struct guarded_mem *image, cl_mem_flags flags, const cl_image_format *format,
                    const cl_image_desc *description)
{
    image->image = shape_of(format, description);
    mem_describe(image, flags, image_host_bytes(format, description));
    image->size_bytes = box_extent(image_packed_box(image, image->image.size, 0));
    struct record *beneath = record_find(description->mem_object), *context = image->object.parent;
    if (!beneath || beneath->type != OBJECT_MEM)
        return;
    mem_note_write((struct guarded_mem *)beneath, box_of_range(0, SIZE_MAX));
    record_keep(image->object.parent = record_hold(beneath));
    record_unkeep(context);
    record_drop(context);
    if (description->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
        image->root = ((struct guarded_mem *)beneath)->root;
        image->offset = ((struct guarded_mem *)beneath)->offset;
    }
}

struct box image_box(const struct guarded_mem *image, const size_t origin[3],
                     const size_t region[3])
{
    const struct guarded_image *shape = &image->image;
    size_t row_bytes = shape->size[0] * shape->pixel_bytes;
    return box_in_bytes(shape, origin, region, row_bytes,
                        row_bytes * shape->size[1] * (shape->size[2] > 1));
}

struct box image_host_box(const struct guarded_mem *image, const size_t region[3], size_t row_pitch,
                          size_t slice_pitch)
{
    return box_in_bytes(&image->image, no_origin, region, row_pitch, slice_pitch);
}

struct box image_packed_box(const struct guarded_mem *image, const size_t region[3], size_t offset)
{
    return box_of_range(offset, box_extent(image_host_box(image, region, 0, 0)));
}

size_t image_colour_bytes(const struct guarded_mem *image)
{
    return image->image.is_depth || !image->image.pixel_bytes ? sizeof(cl_float)
                                                              : sizeof(cl_float4);
}
