/* Image formats: which are valid, which the device has, and how a colour is stored in them. */
#ifndef BELAY_PROGRAM_IMAGE_FORMAT_H
#define BELAY_PROGRAM_IMAGE_FORMAT_H

#include <stdbool.h>

#include <CL/cl.h>

enum { MAX_PIXEL_BYTES = 16 };

/* The format that an image's IMAGE_FORMAT field stands for: see image_info.h. */
static inline cl_image_format image_format_of_field(cl_ulong field)
{
    return (cl_image_format){(cl_uint)(field >> 16), (cl_uint)(field & 0xffff)};
}

/* On any device; 0 if the format is unknown. Drivers differ on whether padding, as in CL_Rx, takes
 * room, so this is the least that it can be. */
size_t image_format_pixel_bytes(cl_image_format format);

/* Such as "CL_UNORM_INT8". */
const char *image_format_type_name(cl_image_format format);

/* Refuses a format that is NULL, invalid, or not supported for such an image. */
cl_int image_format_check(const cl_image_format *format, cl_mem_object_type type,
                          size_t *pixel_bytes_out);

/* Writes up to `capacity` supported formats, and returns how many there are. */
cl_uint image_format_list(cl_mem_object_type type, cl_mem_flags flags, cl_image_format *out,
                          cl_uint capacity);

/* Whether an image of one format may be a view of an image of the other. */
bool image_format_can_view(cl_image_format view, cl_image_format original);

/* Converts the colour that clEnqueueFillImage takes to one pixel. */
void image_format_pack(cl_image_format format, const void *colour, char pixel[MAX_PIXEL_BYTES]);

#endif
