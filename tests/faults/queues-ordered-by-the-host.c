// Two queues share a buffer safely: by only reading, by halves, and by a late user event.
// expect: none
#include "case.h"

int main(void)
{
    begin_correct();
    size_t n = 16, zero[3] = {0}, right[3] = {8, 0, 0}, half[3] = {8, 4, 1};
    cl_command_queue other = clCreateCommandQueue(context, device, 0, &err);
    cl_mem input = iota_buffer(n), outputs[] = {zero_buffer(n), zero_buffer(n)};
    cl_kernel copy = build_kernel("kernel void copy(global int *from, global int *to, long unused) {"
                                  "to[get_global_id(0)] = from[get_global_id(0)]; }",
                                  "copy");
    cl_long like_a_handle = (cl_long)&n;
    ARG(copy, 0, input);
    ARG(copy, 2, like_a_handle);
    for (int i = 0; i < 2; i++) {
        ARG(copy, 1, outputs[i]);
        CL(clEnqueueNDRangeKernel(i ? other : queue, copy, 1, NULL, &n, NULL, 0, NULL, NULL));
    }
    cl_event late = clCreateUserEvent(context, &err);
    CL(clEnqueueBarrierWithWaitList(other, 1, &late, NULL));
    CL(clEnqueueCopyBufferRect(other, input, outputs[0], zero, right, half, 16, 0, 16, 0, 0, NULL, NULL));
    CL(clFinish(queue));
    CL(clSetUserEventStatus(late, CL_COMPLETE));
    CL(clEnqueueCopyBufferRect(queue, input, outputs[0], right, zero, half, 16, 0, 16, 0, 0, NULL, NULL));
    CL(clFinish(other));
    EXPECT(read_int(outputs[1], 15) == 15);
    CL(clReleaseEvent(late));
    CL(clReleaseCommandQueue(other));
    return end();
}
