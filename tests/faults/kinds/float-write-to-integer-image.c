// A helper stores labels with write_imagef, though the image holds unsigned integers.
// expect: image-misuse
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_image_format format = {CL_R, fixed ? CL_FLOAT : CL_UNSIGNED_INT32};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 8};
    cl_mem image = own(clCreateImage(context, CL_MEM_WRITE_ONLY, &format, &shape, NULL, &err));
    cl_kernel kernel = load_kernel("label");
    ARG(kernel, 0, image);
    launch(kernel, 64, 8);
    float labels[64];
    CL(clEnqueueReadImage(queue, image, CL_TRUE, (size_t[]){0, 0, 0}, (size_t[]){8, 8, 1}, 0, 0, labels, 0, NULL, NULL));
    EXPECT(labels[9] == 9);
    return end();
}
