// Callbacks may free what their command or buffer used, and use a handle that was released.
// expect: none
#include "case.h"
#include <stdatomic.h>
#include <unistd.h>

static atomic_int freed;

static void free_source(cl_event event, cl_int status, void *source)
{
    CL(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    free(source);
    freed++;
}

static void free_backing(cl_mem buffer, void *backing)
{
    (void)buffer;
    free(backing);
    freed++;
}

int main(void)
{
    begin_correct();
    int *source = iota(64), *backing = iota(64), *unused = iota(64);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 64 * sizeof(int), backing, &err);
    CL(clSetMemObjectDestructorCallback(buffer, free_backing, backing));
    cl_event gate = stall_queue(), done;
    CL(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 64 * sizeof(int), source, 0, NULL, &done));
    CL(clSetEventCallback(done, CL_COMPLETE, free_source, source));
    CL(clReleaseEvent(done));
    CL(clEnqueueFillBuffer(queue, buffer, &(int){0}, sizeof(int), 0, 64, 0, NULL, NULL));
    CL(clReleaseMemObject(buffer));
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CL(clReleaseEvent(gate));
    CL(clFlush(queue));
    while (freed < 2) usleep(1000);
    // Nothing needs this memory between the two calls.
    cl_mem idle = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 64 * sizeof(int), unused, &err);
    free(unused);
    CL(clReleaseMemObject(idle));
    return end();
}
