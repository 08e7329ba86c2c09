// An RGBA image is read into one float for each pixel.
// expect: host-out-of-bounds
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t zero[3] = {0}, region[3] = {8, 8, 1};
    float source[8 * 8 * 4] = {[255] = 5};
    cl_image_format format = {CL_RGBA, CL_FLOAT};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 8};
    cl_mem image = own(clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &shape, source, &err));
    float *pixels = malloc(fixed ? sizeof source : sizeof source / 4);
    CL(clEnqueueReadImage(queue, image, CL_TRUE, zero, region, 0, 0, pixels, 0, NULL, NULL)); // FAULT
    EXPECT(pixels[255] == 5);
    free(pixels);
    return end();
}
