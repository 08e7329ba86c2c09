// Every way of reaching the memory behind a CL_MEM_USE_HOST_PTR buffer that works on any device.
// expect: none
#include "case.h"

enum { N = 8192,
       BYTES = N * sizeof(int) };

static long sum(const volatile int *values, size_t first, size_t end)
{
    long total = 0;
    for (size_t i = first; i < end; i++) total += values[i];
    return total;
}

static void refill(volatile int *values, int value)
{
    for (size_t i = 0; i < N; i++) values[i] = value;
}

int main(void)
{
    begin_correct();
    int *field = calloc(1, BYTES);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, field, &err);
    cl_kernel kernel = increment_kernel();
    ARG(kernel, 0, buffer);
    EXPECT(sum(field, 0, N) == 0); // nothing has written it
    launch(kernel, N / 2, 64);
    EXPECT(sum(field, N / 2, N) == 0); // nor this half

    CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, BYTES, field, 0, NULL, NULL));
    EXPECT(sum(field, 0, N) == N / 2);

    launch(kernel, N, 64);
    refill(field, 5); // over results that it never took
    CL(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, field, 0, NULL, NULL));
    launch(kernel, N, 64);

    void *view = clEnqueueMapBuffer(queue, buffer, CL_FALSE, CL_MAP_READ, 0, BYTES, 0, NULL, NULL, NULL);
    CL(clEnqueueUnmapMemObject(queue, buffer, view, 0, NULL, NULL));
    CL(clFinish(queue));
    EXPECT(sum(field, 0, N) == 6L * N); // the map has brought it up to date

    view = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, BYTES, 0, NULL, NULL, NULL);
    refill(field, 8);
    CL(clEnqueueUnmapMemObject(queue, buffer, view, 0, NULL, NULL));
    launch(kernel, N, 64);
    EXPECT(read_int(buffer, N - 1) == 9);

    refill(field, 1); // the buffer is not used again
    EXPECT(sum(field, 0, N) == N);
    CL(clReleaseMemObject(buffer));
    EXPECT(sum(field, 0, N) == N);
    free(field);
    return end();
}
