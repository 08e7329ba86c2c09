// Only the first half of coarse-grained SVM is mapped, and memcpy() takes results from the second.
// expect: unmapped-access
// needs: perf events
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t n = 8192, bytes = n * sizeof(int);
    volatile size_t wanted = 100;
    int *values = clSVMAlloc(context, CL_MEM_READ_WRITE, bytes, 0), seven = 7, results[100];
    CL(clEnqueueSVMMemFill(queue, values, &seven, sizeof seven, bytes, 0, NULL, NULL));
    CL(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, values, fixed ? bytes : bytes / 2, 0, NULL, NULL));
    memcpy(results, values + 7000, wanted * sizeof(int)); // FAULT
    printf("result %d\n", results[50]);
    CL(clEnqueueSVMUnmap(queue, values, 0, NULL, NULL));
    CL(clFinish(queue));
    EXPECT(results[50] == 7);
    clSVMFree(context, values);
    return end();
}
