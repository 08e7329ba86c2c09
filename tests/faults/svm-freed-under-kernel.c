// Shared memory is freed while a kernel that was given it is pending.
// expect: host-use-after-free
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t n = 64;
    cl_kernel kernel = increment_kernel();
    int *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, n * sizeof(int), 0);
    CL(clEnqueueSVMMemFill(queue, shared, &(int){0}, sizeof(int), n * sizeof(int), 0, NULL, NULL));
    CL(clFinish(queue));
    CL(clSetKernelArgSVMPointer(kernel, 0, shared));
    cl_event gate = stall_queue();
    CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &n, NULL, 0, NULL, NULL));
    if (!fixed) clSVMFree(context, shared); // FAULT
    resume_queue(gate);
    if (fixed) clSVMFree(context, shared);
    return end();
}
