// A function returns while an upload from its local array is pending.
// expect: host-use-after-free
#include "case.h"

static __attribute__((noinline)) void upload(cl_mem buffer)
{
    int values[1024] = {7};
    CL(clEnqueueWriteBuffer(queue, buffer, fixed, 0, sizeof values, values, 0, NULL, NULL)); // FAULT
}

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem buffer = zero_buffer(1024);
    upload(buffer);
    EXPECT(read_int(buffer, 0) == 7);
    return end();
}
