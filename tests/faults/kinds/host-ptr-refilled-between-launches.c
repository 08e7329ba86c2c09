// A parameter in the array behind a CL_MEM_USE_HOST_PTR buffer is changed for the next launch.
// expect: unmapped-access
// needs: perf events
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    int gains[64] = {0};
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY, sizeof gains, gains, &err);
    CL(err);
    cl_mem out = zero_buffer(64);
    cl_kernel kernel = build_kernel("kernel void add(global int *out, global const int *in)"
                                    "{ out[get_global_id(0)] += in[get_global_id(0)]; }",
                                    "add");
    ARG(kernel, 0, out);
    ARG(kernel, 1, buffer);
    for (int frame = 1; frame <= 2; frame++) {
        gains[11] = frame; // FAULT
        if (fixed) CL(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof gains, gains, 0, NULL, NULL));
        launch(kernel, 64, 64); // FAULT
    }
    EXPECT(read_int(out, 11) == 3);
    CL(clReleaseMemObject(buffer));
    return end();
}
