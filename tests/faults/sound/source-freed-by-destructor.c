// The source of an upload to a sub-buffer is freed by the whole buffer's destructor callback, which cannot
// run before the upload has finished.
// expect: none
#include "case.h"
#include <stdatomic.h>
#include <unistd.h>

static atomic_bool is_freed;

static void free_source(cl_mem buffer, void *source)
{
    (void)buffer;
    free(source);
    is_freed = true;
}

int main(void)
{
    begin_correct();
    cl_buffer_region region = {0, 64 * sizeof(int)};
    cl_mem whole = clCreateBuffer(context, 0, 4096, NULL, &err);
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &err);
    int *source = iota(64);
    CL(clEnqueueWriteBuffer(queue, part, CL_FALSE, 0, region.size, source, 0, NULL, NULL));
    CL(clSetMemObjectDestructorCallback(whole, free_source, source));
    CL(clReleaseMemObject(part));
    CL(clReleaseMemObject(whole));
    CL(clFlush(queue));
    while (!is_freed) usleep(1000);
    return end();
}
