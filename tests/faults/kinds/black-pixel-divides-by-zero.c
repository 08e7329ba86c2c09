// Chromaticity divides by the sum of the channels, so a black pixel gives a NaN that later stages spread.
// expect: nan-origin
// options: --checks=all,suspect
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_float4 pixels[64];
    for (int i = 0; i < 64; i++) pixels[i] = i == 37 ? (cl_float4){{0}} : (cl_float4){{1, 2, 1, 0}};
    cl_mem image = own(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof pixels, pixels, &err));
    cl_kernel kernel = load_kernel("chromaticity");
    ARG(kernel, 0, image);
    launch(kernel, 64, 16);
    CL(clEnqueueReadBuffer(queue, image, CL_TRUE, 0, sizeof pixels, pixels, 0, NULL, NULL));
    EXPECT(pixels[0].s[0] > 0.24F && pixels[37].s[0] == 0);
    return end();
}
