// Sensor values are stored as CL_UNORM_INT16 and fetched with read_imageui, which is undefined for that format.
// expect: image-misuse
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_ushort raw[64];
    for (int i = 0; i < 64; i++) raw[i] = (cl_ushort)(16 * i);
    cl_image_format format = {CL_R, fixed ? CL_UNSIGNED_INT16 : CL_UNORM_INT16};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 8};
    cl_mem image = own(clCreateImage(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, &shape, raw, &err));
    cl_mem out = zero_buffer(64);
    cl_kernel kernel = load_kernel("unpack");
    ARG(kernel, 0, image);
    ARG(kernel, 1, out);
    launch(kernel, 64, 8);
    EXPECT(read_int(out, 63) == 1008);
    return end();
}
