// A pointwise conversion is run in place: one image is both the read_only and the write_only argument.
// expect: image-misuse
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    int *pixels = iota(64);
    cl_image_format format = {CL_R, CL_SIGNED_INT32};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 8};
    cl_mem source = own(clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &shape, pixels, &err));
    cl_mem target = fixed ? own(clCreateImage(context, 0, &format, &shape, NULL, &err)) : source;
    cl_kernel kernel = load_kernel("invert");
    ARG(kernel, 0, source);
    ARG(kernel, 1, target); // FAULT
    launch(kernel, 64, 8); // FAULT
    CL(clEnqueueReadImage(queue, target, CL_TRUE, (size_t[]){0, 0, 0}, (size_t[]){8, 8, 1}, 0, 0, pixels, 0, NULL, NULL));
    EXPECT(pixels[5] == 250);
    free(pixels);
    return end();
}
