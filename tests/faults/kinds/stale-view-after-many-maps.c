// A status block is mapped once and unmapped; its pointer is still written while other buffers are mapped and unmapped.
// expect: unmapped-access
// needs: perf events
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t bytes = 1 << 20;
    cl_mem status = zero_buffer(bytes / sizeof(int)), frame = zero_buffer(64);
    volatile int *progress = clEnqueueMapBuffer(queue, status, CL_TRUE, CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &err);
    CL(err);
    if (!fixed) CL(clEnqueueUnmapMemObject(queue, status, (void *)progress, 0, NULL, NULL)); // FAULT
    for (int number = 1; number <= 200; number++) {
        int *view = clEnqueueMapBuffer(queue, frame, CL_TRUE, CL_MAP_WRITE, 0, 64 * sizeof(int), 0, NULL, NULL, NULL);
        view[0] = number;
        CL(clEnqueueUnmapMemObject(queue, frame, view, 0, NULL, NULL));
        CL(clFinish(queue));
        progress[1000] = number; // FAULT
    }
    if (fixed) CL(clEnqueueUnmapMemObject(queue, status, (void *)progress, 0, NULL, NULL));
    EXPECT(read_int(status, 1000) == 200);
    return end();
}
