// Half of a buffer is mapped, and the fill loop runs one element too far.
// expect: host-out-of-bounds
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    int n = 256, last = fixed ? n - 1 : n;
    cl_mem buffer = zero_buffer(2 * n);
    size_t bytes = n * sizeof(int);
    int *view = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &err);
    CL(err);
    for (int i = 0; i <= last; i++) view[i] = 7; // FAULT
    CL(clEnqueueUnmapMemObject(queue, buffer, view, 0, NULL, NULL)); // FAULT
    EXPECT(read_int(buffer, n - 1) == 7 && read_int(buffer, n) == 0);
    return end();
}
