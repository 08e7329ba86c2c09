// The pointer of a non-blocking map is used before its event has been waited for.
// expect: host-race
// needs: perf events
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t n = 1024;
    cl_mem data = iota_buffer(n);
    cl_event mapped;
    int *view = clEnqueueMapBuffer(queue, data, CL_FALSE, CL_MAP_READ, 0, n * sizeof(int), 0, NULL, &mapped, NULL); // FAULT
    if (fixed) CL(clWaitForEvents(1, &mapped));
    int value = view[77]; // FAULT
    printf("value %d\n", value);
    CL(clWaitForEvents(1, &mapped));
    CL(clReleaseEvent(mapped));
    CL(clEnqueueUnmapMemObject(queue, data, view, 0, NULL, NULL));
    EXPECT(value == 77);
    return end();
}
