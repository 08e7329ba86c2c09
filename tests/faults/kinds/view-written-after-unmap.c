// The pointer of the first map is kept, and the second frame is written through it after the unmap.
// expect: unmapped-access
// needs: perf events
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t n = 1024, bytes = n * sizeof(int);
    cl_mem frame = own(clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &err));
    cl_kernel kernel = increment_kernel();
    ARG(kernel, 0, frame);
    int *view = NULL;
    for (int number = 1; number <= 2; number++) {
        bool map = fixed || !view;
        if (map) view = clEnqueueMapBuffer(queue, frame, CL_TRUE, CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, NULL);
        for (size_t i = 0; i < n; i++) view[i] = 10 * number; // FAULT
        if (map) CL(clEnqueueUnmapMemObject(queue, frame, view, 0, NULL, NULL)); // FAULT
        launch(kernel, n, 64); // FAULT
    }
    int first = read_int(frame, 0);
    printf("first %d\n", first);
    EXPECT(first == 21);
    return end();
}
