// Intel's driver returns from a small blocking write once it has copied the source. A kernel that was enqueued before it
// then goes on to change the memory behind a CL_MEM_USE_HOST_PTR buffer.
// expect: none
// options: --checks=default,unmapped-access
#include "case.h"

int main(void)
{
    begin_correct();
    size_t n = 1024, bytes = n * sizeof(int), one = 1;
    int *field = aligned_alloc(4096, bytes), *source = iota(n);
    memset(field, 0, bytes);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, bytes, field, &err), other = zero_buffer(n);
    cl_kernel slow = build_kernel("kernel void slow(global uint *a) { uint x = a[0];"
                                  "    for (int i = 0; i < 2000000; i++) x = x * x + i;"
                                  "    a[0] = x; a[500]++; }",
                                  "slow");
    ARG(slow, 0, buffer);
    for (int round = 1; round <= 4; round++) {
        CL(clEnqueueNDRangeKernel(queue, slow, 1, NULL, &one, NULL, 0, NULL, NULL));
        CL(clEnqueueWriteBuffer(queue, other, CL_TRUE, 0, 64, source, 0, NULL, NULL));
        CL(clFinish(queue));
        EXPECT(read_int(buffer, 500) == round);
    }
    CL(clReleaseMemObject(buffer));
    free(field);
    free(source);
    return end();
}
