// A buffer's handle serves as an identifier, and is passed as a ulong argument. The buffer is released before
// the launch, which is harmless: the kernel gets only the number.
// expect: none
#include "case.h"
#include <stdint.h>

int main(void)
{
    begin_correct();
    cl_mem out = zero_buffer(1), named = clCreateBuffer(context, CL_MEM_READ_WRITE, 4, NULL, &err);
    CL(err);
    cl_ulong id = (uintptr_t)named;
    cl_kernel kernel = build_kernel("kernel void stamp(global int *out, ulong id) { *out = id % 1000; }", "stamp");
    ARG(kernel, 0, out);
    ARG(kernel, 1, id);
    CL(clReleaseMemObject(named));
    launch(kernel, 1, 1);
    EXPECT(read_int(out, 0) == (int)(id % 1000));
    return end();
}
