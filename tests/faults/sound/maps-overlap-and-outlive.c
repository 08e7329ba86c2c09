// Maps that overlap, maps through a sub-buffer or through a buffer on SVM, and SVM that needs none.
// expect: none
#include "case.h"

enum { N = 8192,
       BYTES = N * sizeof(int) };

static volatile int *map(cl_mem buffer, cl_map_flags flags, size_t first, size_t count)
{
    void *view = clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, first * sizeof(int), count * sizeof(int), 0, NULL, NULL, &err);
    CL(err);
    return view;
}

static void unmap(cl_mem buffer, volatile int *view)
{
    CL(clEnqueueUnmapMemObject(queue, buffer, (void *)view, 0, NULL, NULL));
    CL(clFinish(queue));
}

static void overlap_maps(void)
{
    cl_mem data = iota_buffer(N);
    volatile int *low = map(data, CL_MAP_READ, 0, 5000), *high = map(data, CL_MAP_READ, 3000, N - 3000);
    volatile int *again = map(data, CL_MAP_READ, 0, 5000);
    unmap(data, low);
    for (int i = 0; i < 5000; i++) EXPECT(again[i] == i);
    unmap(data, again);
    for (int i = 3000; i < N; i++) EXPECT(high[i - 3000] == i);
    cl_buffer_region head = {0, 2048 * sizeof(int)};
    cl_mem part = own(clCreateSubBuffer(data, 0, CL_BUFFER_CREATE_TYPE_REGION, &head, &err));
    volatile int *written = map(part, CL_MAP_WRITE, 0, 2048);
    unmap(data, high);
    for (int i = 0; i < 2048; i++) written[i] = -i;
    unmap(part, written);
    EXPECT(read_int(data, 2047) == -2047);
}

static void map_svm_as_buffer(cl_kernel kernel)
{
    int *values = clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, values, &err);
    volatile int *view = map(buffer, CL_MAP_WRITE, 0, N);
    for (int i = 0; i < N; i++) values[i] = i;
    unmap(buffer, view);
    CL(clSetKernelArgSVMPointer(kernel, 0, values));
    launch(kernel, N, 64);
    EXPECT(read_int(buffer, N - 1) == N);
    CL(clReleaseMemObject(buffer));
    clSVMFree(context, values);
}

static void share_fine_grained(cl_kernel kernel)
{
    int *values = clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, BYTES, 0);
    memset(values, 0, BYTES);
    CL(clSetKernelArgSVMPointer(kernel, 0, values));
    launch(kernel, N, 64);
    for (int i = 0; i < N; i++) EXPECT(values[i] == 1);
    clSVMFree(context, values);
}

int main(void)
{
    begin_correct();
    cl_kernel kernel = increment_kernel();
    overlap_maps();
    map_svm_as_buffer(kernel);
    share_fine_grained(kernel);
    return end();
}
