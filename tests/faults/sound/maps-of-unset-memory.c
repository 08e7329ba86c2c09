// Fresh buffers and SVM are filled through maps, in parts and behind pending work, and only those parts are used.
// expect: none
#include "case.h"

enum { N = 8192,
       HALF = N / 2 };

static void fill(int *view, int count)
{
    for (int i = 0; i < count; i++) view[i] = i;
}

static void through_buffer(cl_kernel kernel, cl_map_flags flags, bool is_blocking, bool is_stalled)
{
    cl_mem buffer = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, N * sizeof(int), NULL, &err);
    for (int round = 0; round < 2; round++) {
        int *view = clEnqueueMapBuffer(queue, buffer, is_blocking, flags, 0, N * sizeof(int), 0, NULL, NULL, NULL);
        if (!is_blocking) CL(clFinish(queue));
        fill(view, HALF + round);
        cl_event gate = is_stalled ? stall_queue() : NULL;
        CL(clEnqueueUnmapMemObject(queue, buffer, view, 0, NULL, NULL));
        if (gate) resume_queue(gate);
    }
    ARG(kernel, 0, buffer);
    launch(kernel, HALF, 64);
    int *view = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, HALF * sizeof(int), 0, NULL, NULL, NULL);
    EXPECT(view[HALF - 1] == HALF);
    CL(clEnqueueUnmapMemObject(queue, buffer, view, 0, NULL, NULL));
    CL(clReleaseMemObject(buffer));
}

static void through_svm(cl_kernel kernel, bool is_blocking, bool is_stalled)
{
    int *values = clSVMAlloc(context, CL_MEM_READ_WRITE, N * sizeof(int), 0);
    CL(clEnqueueSVMMap(queue, is_blocking, CL_MAP_WRITE, values, N * sizeof(int), 0, NULL, NULL));
    if (!is_blocking) CL(clFinish(queue));
    fill(values, HALF);
    cl_event gate = is_stalled ? stall_queue() : NULL;
    CL(clEnqueueSVMUnmap(queue, values, 0, NULL, NULL));
    if (gate) resume_queue(gate);
    CL(clSetKernelArgSVMPointer(kernel, 0, values));
    launch(kernel, HALF, 64);
    CL(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, values, HALF * sizeof(int), 0, NULL, NULL));
    EXPECT(values[HALF - 1] == HALF);
    CL(clEnqueueSVMUnmap(queue, values, 0, NULL, NULL));
    CL(clFinish(queue));
    clSVMFree(context, values);
}

int main(void)
{
    begin_correct();
    cl_kernel kernel = increment_kernel();
    for (int way = 0; way < 4; way++) {
        through_buffer(kernel, CL_MAP_WRITE, way & 1, way & 2);
        through_buffer(kernel, CL_MAP_WRITE_INVALIDATE_REGION, way & 1, way & 2);
        through_svm(kernel, way & 1, way & 2);
    }
    return end();
}
