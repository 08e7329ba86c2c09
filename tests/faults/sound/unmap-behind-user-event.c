// An unmap is enqueued early, behind a user event that the host sets once it has filled the region. The
// specification takes the host's writes to be complete at the unmap; drivers take that to be when the command runs.
// expect: none
#include "case.h"

int main(void)
{
    begin_correct();
    cl_mem buffer = zero_buffer(64);
    int *region = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, 64 * sizeof(int), 0, NULL, NULL, &err);
    CL(err);
    cl_event filled = clCreateUserEvent(context, &err);
    CL(err);
    CL(clEnqueueUnmapMemObject(queue, buffer, region, 1, &filled, NULL));
    for (int i = 0; i < 64; i++) region[i] = 100 + i;
    resume_queue(filled);
    EXPECT(read_int(buffer, 5) == 105);
    return end();
}
