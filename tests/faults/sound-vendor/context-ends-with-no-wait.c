// Everything is released while a launch is pending, and the program then only waits for two callbacks: the launch's
// and the context's destructor. Both must come.
// expect: none
#include "case.h"
#include <stdatomic.h>
#include <unistd.h>

static atomic_int callbacks;

static void CL_CALLBACK on_complete(cl_event event, cl_int status, void *unused)
{
    (void)event, (void)unused;
    callbacks += status == CL_COMPLETE;
}

static void CL_CALLBACK on_destroyed(cl_context destroyed, void *unused)
{
    (void)destroyed, (void)unused;
    callbacks++;
}

int main(void)
{
    begin_correct();
    cl_kernel kernel = build_kernel(
        "kernel void slow(volatile global int *a) { for (int i = 0; i < 10000000; i++) ++*a; }", "slow");
    cl_mem buffer = zero_buffer(1);
    cl_event event;
    ARG(kernel, 0, buffer);
    CL(clEnqueueTask(queue, kernel, 0, NULL, &event));
    CL(clSetEventCallback(event, CL_COMPLETE, on_complete, NULL));
    CL(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    CL(clSetContextDestructorCallback(context, on_destroyed, NULL));
    CL(clFlush(queue));
    CL(clReleaseEvent(event));
    CL(clReleaseKernel(kernel));
    CL(clReleaseMemObject(buffer));
    CL(clReleaseCommandQueue(queue));
    CL(clReleaseContext(context));
    while (callbacks < 2) usleep(1000);
    puts("ok");
    return 0;
}
