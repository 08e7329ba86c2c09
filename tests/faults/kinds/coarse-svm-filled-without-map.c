// The host fills and reads coarse-grained SVM without ever mapping it. A discrete GPU then sees zeros.
// expect: unmapped-access
// needs: perf events
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t n = 1024, bytes = n * sizeof(int);
    int *values = clSVMAlloc(context, CL_MEM_READ_WRITE, bytes, 0);
    cl_kernel kernel = increment_kernel();
    if (fixed) CL(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, values, bytes, 0, NULL, NULL));
    for (size_t i = 0; i < n; i++) values[i] = (int)i; // FAULT
    if (fixed) CL(clEnqueueSVMUnmap(queue, values, 0, NULL, NULL));
    CL(clSetKernelArgSVMPointer(kernel, 0, values));
    launch(kernel, n, 64); // FAULT
    if (fixed) CL(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, values, bytes, 0, NULL, NULL));
    int last = values[n - 1]; // FAULT
    printf("last %d\n", last);
    if (fixed) CL(clEnqueueSVMUnmap(queue, values, 0, NULL, NULL));
    CL(clFinish(queue));
    EXPECT(last == 1024);
    clSVMFree(context, values);
    return end();
}
