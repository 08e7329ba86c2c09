// An upload uses the padded size of the buffer, while the host array is not padded.
// expect: host-out-of-bounds
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t n = 1000, padded = 1024;
    int *values = iota(n);
    cl_mem buffer = zero_buffer(padded);
    size_t bytes = (fixed ? n : padded) * sizeof(int);
    CL(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, bytes, values, 0, NULL, NULL)); // FAULT
    EXPECT(read_int(buffer, 999) == 999 && read_int(buffer, 1000) == 0);
    free(values);
    return end();
}
