// The range is rounded down to whole work-groups, and a read that does not block fetches the unwritten tail too.
// expect: uninitialized-read
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    int count = 100, squares[100];
    cl_mem out = own(clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof squares, NULL, &err));
    cl_kernel kernel = build_kernel("kernel void square(global int *out, int count) {\n"
                                    "    int i = get_global_id(0);\n"
                                    "    if (i < count) out[i] = i * i;\n"
                                    "}",
                                    "square");
    ARG(kernel, 0, out);
    ARG(kernel, 1, count);
    size_t local = 16, global = ((size_t)count + (fixed ? local - 1 : 0)) / local * local;
    CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
    CL(clEnqueueReadBuffer(queue, out, CL_FALSE, 0, sizeof squares, squares, 0, NULL, NULL)); // FAULT
    CL(clFinish(queue));
    EXPECT(squares[99] == 99 * 99);
    return end();
}
