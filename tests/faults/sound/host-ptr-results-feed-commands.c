// Results behind a CL_MEM_USE_HOST_PTR buffer are never mapped. After each wait, another sort of command reads them.
// expect: none
#include "case.h"

int main(void)
{
    begin_correct();
    size_t n = 8192, bytes = n * sizeof(int), origin[3] = {0}, region[3] = {512, 16, 1};
    int *field = iota(n), *result = iota(n);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, bytes, field, &err), out = zero_buffer(n);
    cl_kernel increment = increment_kernel();
    cl_kernel take = build_kernel("kernel void take(global int *out, global const int *in)"
                                  "{ out[get_global_id(0)] = in[get_global_id(0)]; }",
                                  "take");
    ARG(increment, 0, buffer);
    ARG(take, 0, out);
    ARG(take, 1, buffer);
    launch(increment, n, 64);
    launch(take, n, 64);
    EXPECT(read_int(out, 5000) == 5001);
    launch(increment, n, 64);
    CL(clEnqueueCopyBuffer(queue, buffer, out, 0, 0, bytes, 0, NULL, NULL));
    EXPECT(read_int(out, 5000) == 5002);
    launch(increment, n, 64);
    CL(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, bytes, result, 0, NULL, NULL));
    CL(clEnqueueWriteBuffer(queue, out, CL_FALSE, 0, bytes, result, 0, NULL, NULL));
    EXPECT(read_int(out, 5000) == 5003 && result[5000] == 5003);
    launch(increment, n, 64);
    CL(clEnqueueReadBufferRect(queue, buffer, CL_FALSE, origin, origin, region, 0, 0, 0, 0, result, 0, NULL, NULL));
    CL(clFinish(queue));
    EXPECT(result[2000] == 2004);
    int *view = clEnqueueMapBuffer(queue, buffer, CL_FALSE, CL_MAP_READ, 0, bytes, 0, NULL, NULL, NULL);
    CL(clFinish(queue));
    EXPECT(view[5000] == 5004);
    CL(clEnqueueUnmapMemObject(queue, buffer, view, 0, NULL, NULL));
    CL(clFinish(queue));
    CL(clReleaseMemObject(buffer));
    free(field);
    free(result);
    return end();
}
