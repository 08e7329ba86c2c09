// The destination of a read is freed while the read waits behind a slow kernel, with a few thousand later
// commands in the queue.
// expect: host-use-after-free
// options: --kernel-timeout=10s
#include "case.h"

enum { BYTES = 48 << 20 };

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem state = zero_buffer(1), big = zero_buffer(BYTES / sizeof(int));
    cl_kernel slow = load_kernel("churn");
    ARG(slow, 0, state);
    char *result = malloc(BYTES);
    CL(clEnqueueTask(queue, slow, 0, NULL, NULL));
    CL(clEnqueueReadBuffer(queue, big, CL_FALSE, 0, BYTES, result, 0, NULL, NULL)); // FAULT
    for (int i = 0; i < 3000; i++) CL(clEnqueueMarkerWithWaitList(queue, 0, NULL, NULL));
    if (fixed) CL(clFinish(queue));
    free(result); // FAULT
    return end();
}
