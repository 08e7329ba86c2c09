// A kernel writes only the ones of a mask, and the host maps it as if the rest were zeros.
// expect: uninitialized-read
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem in = iota_buffer(64), mask = own(clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, 64, NULL, &err));
    cl_kernel kernel = build_kernel("kernel void pick(global const int *in, global uchar *mask) {\n"
                                    "    int i = get_global_id(0);\n"
                                    "    if (in[i] % 5 == 0) mask[i] = 1;\n"
                                    "    else if (FIXED) mask[i] = 0;\n"
                                    "}",
                                    "pick");
    ARG(kernel, 0, in);
    ARG(kernel, 1, mask);
    launch(kernel, 64, 16);
    unsigned char *view = clEnqueueMapBuffer(queue, mask, CL_TRUE, CL_MAP_READ, 0, 64, 0, NULL, NULL, &err); // FAULT
    CL(err);
    EXPECT(view[60] == 1 && view[61] == 0);
    CL(clEnqueueUnmapMemObject(queue, mask, view, 0, NULL, NULL));
    return end();
}
