// A total behind a CL_MEM_USE_HOST_PTR buffer is mapped in the first frames, but not in the last.
// expect: unmapped-access
// needs: perf events
#include "case.h"

int main(int argc, char **argv)
{
    begin(argc, argv);
    int total = 0, seen = 0;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof total, &total, &err);
    CL(err);
    cl_kernel kernel = increment_kernel();
    ARG(kernel, 0, buffer);
    for (int frame = 1; frame <= 5; frame++) {
        launch(kernel, 1, 1);
        void *view = NULL;
        if (fixed || frame < 5) view = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, sizeof total, 0, NULL, NULL, NULL);
        seen += *(volatile int *)&total; // FAULT
        if (view) CL(clEnqueueUnmapMemObject(queue, buffer, view, 0, NULL, NULL));
    }
    CL(clFinish(queue));
    EXPECT(seen == 15);
    CL(clReleaseMemObject(buffer));
    return end();
}
