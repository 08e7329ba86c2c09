// One element of a small result is read just after the unmap.
// expect: unmapped-access
// needs: perf events
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t n = 256, bytes = n * sizeof(int);
    cl_mem data = iota_buffer(n);
    volatile int *view = clEnqueueMapBuffer(queue, data, CL_TRUE, CL_MAP_READ, 0, bytes, 0, NULL, NULL, NULL);
    int value = fixed ? view[37] : 0;
    CL(clEnqueueUnmapMemObject(queue, data, (void *)view, 0, NULL, NULL)); // FAULT
    if (!fixed) value = view[37]; // FAULT
    EXPECT(value == 37);
    return end();
}
