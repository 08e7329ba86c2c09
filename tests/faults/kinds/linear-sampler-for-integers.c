// A sampler made on the host filters linearly, but read_imageui is only defined for the nearest filter.
// expect: image-misuse
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    int *pixels = iota(64);
    cl_image_format format = {CL_R, CL_UNSIGNED_INT32};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 8};
    cl_mem image = own(clCreateImage(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, &shape, pixels, &err));
    free(pixels);
    cl_sampler sampler = clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, fixed ? CL_FILTER_NEAREST : CL_FILTER_LINEAR, &err);
    CL(err);
    cl_mem out = zero_buffer(64);
    cl_kernel kernel = load_kernel("mosaic");
    ARG(kernel, 0, image);
    ARG(kernel, 1, sampler);
    ARG(kernel, 2, out);
    launch(kernel, 64, 8);
    EXPECT(read_int(out, 27) == 27);
    CL(clReleaseSampler(sampler));
    return end();
}
