// The range is given as rows by columns and the kernel guards its edges, so most of a new buffer is read back unwritten.
// expect: uninitialized-read
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    int width = 64, height = 16, response[16 * 64];
    cl_mem out = own(clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof response, NULL, &err));
    cl_kernel kernel = build_kernel("kernel void respond(global int *out, int width, int height) {\n"
                                    "    int x = get_global_id(0), y = get_global_id(1);\n"
                                    "    if (x < width && y < height) out[y * width + x] = x + y;\n"
                                    "}",
                                    "respond");
    ARG(kernel, 0, out);
    ARG(kernel, 1, width);
    ARG(kernel, 2, height);
    size_t global[2] = {fixed ? width : height, fixed ? height : width};
    CL(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, NULL, 0, NULL, NULL));
    CL(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof response, response, 0, NULL, NULL)); // FAULT
    printf("corner %d\n", response[16 * 64 - 1]);
    EXPECT(response[16 * 64 - 1] == 78);
    return end();
}
