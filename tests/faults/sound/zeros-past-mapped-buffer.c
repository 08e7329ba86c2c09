// The whole of a buffer is mapped, and cleared one element too far.
// expect: host-out-of-bounds
// options: --checks=all
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t n = 256;
    cl_mem buffer = iota_buffer(n);
    int *view = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, n * sizeof(int), 0, NULL, NULL, &err);
    memset(view, 0, (n + !fixed) * sizeof(int));
    CL(clEnqueueUnmapMemObject(queue, buffer, view, 0, NULL, NULL)); // FAULT
    EXPECT(read_int(buffer, n - 1) == 0);
    return end();
}
