// A pattern is tiled with CLK_ADDRESS_REPEAT, but at coordinates in pixels.
// expect: image-misuse
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    int *pixels = iota(64);
    cl_image_format format = {CL_R, CL_SIGNED_INT32};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 8};
    cl_mem image = own(clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &shape, pixels, &err));
    free(pixels);
    cl_mem out = zero_buffer(64);
    cl_kernel kernel = load_kernel("tile");
    ARG(kernel, 0, image);
    ARG(kernel, 1, out);
    launch(kernel, 64, 8);
    EXPECT(read_int(out, 9) == 1);
    return end();
}
