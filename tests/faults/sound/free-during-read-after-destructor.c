// The destination of a read is freed while the read waits behind a slow kernel. In between, the destructor
// callback of an unrelated buffer runs, which says nothing about the read.
// expect: host-use-after-free
// options: --kernel-timeout=10s
#include "case.h"

enum { BYTES = 48 << 20 };

static void CL_CALLBACK on_destroyed(cl_mem buffer, void *data)
{
    (void)buffer, (void)data;
}

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem state = zero_buffer(1), big = zero_buffer(BYTES / sizeof(int));
    cl_mem unrelated = clCreateBuffer(context, CL_MEM_READ_WRITE, 4, NULL, &err);
    CL(err);
    CL(clSetMemObjectDestructorCallback(unrelated, on_destroyed, NULL));
    cl_kernel slow = load_kernel("churn");
    ARG(slow, 0, state);
    char *result = malloc(BYTES);
    CL(clEnqueueTask(queue, slow, 0, NULL, NULL));
    CL(clEnqueueReadBuffer(queue, big, CL_FALSE, 0, BYTES, result, 0, NULL, NULL)); // FAULT
    CL(clReleaseMemObject(unrelated));
    if (fixed) CL(clFinish(queue));
    free(result); // FAULT
    return end();
}
