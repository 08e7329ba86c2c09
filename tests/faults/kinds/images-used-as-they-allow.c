// Each format has its own branch, one image is read through two arguments, and is written only where it is not read.
// expect: none
#include "case.h"

int main(void)
{
    begin_correct();
    int *pixels = iota(64), in_place = 0;
    cl_image_format format = {CL_R, CL_SIGNED_INT32};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 8};
    cl_mem image = own(clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &shape, pixels, &err));
    free(pixels);
    cl_sampler smooth = clCreateSampler(context, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR, &err);
    CL(err);
    cl_mem out = zero_buffer(64);
    cl_kernel kernel = load_kernel("add");
    ARG(kernel, 0, image);
    ARG(kernel, 1, image);
    ARG(kernel, 2, image);
    ARG(kernel, 3, smooth);
    ARG(kernel, 4, out);
    for (; in_place < 2; in_place++) {
        ARG(kernel, 5, in_place);
        launch(kernel, 64, 8);
    }
    EXPECT(read_int(out, 27) == 54);
    CL(clReleaseSampler(smooth));
    return end();
}
