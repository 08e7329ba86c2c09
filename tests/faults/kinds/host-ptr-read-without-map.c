// Results are taken straight from the array behind a CL_MEM_USE_HOST_PTR buffer. A GPU works on its own copy.
// expect: unmapped-access
// needs: perf events
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t n = 4096, bytes = n * sizeof(int);
    int *field = aligned_alloc(4096, bytes);
    for (size_t i = 0; i < n; i++) field[i] = 7;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, bytes, field, &err); // FAULT
    CL(err);
    cl_kernel kernel = increment_kernel();
    ARG(kernel, 0, buffer);
    launch(kernel, n, 64); // FAULT
    void *view = fixed ? clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, bytes, 0, NULL, NULL, NULL) : NULL;
    int middle = field[n / 2]; // FAULT
    printf("middle %d\n", middle);
    if (view) CL(clEnqueueUnmapMemObject(queue, buffer, view, 0, NULL, NULL));
    CL(clFinish(queue));
    EXPECT(middle == 8);
    CL(clReleaseMemObject(buffer));
    free(field);
    return end();
}
