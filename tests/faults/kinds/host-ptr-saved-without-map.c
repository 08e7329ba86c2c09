// Results go to a file straight from the array behind a buffer. Only the system call reads them, and it must work.
// expect: unmapped-access
// needs: perf events
// sanitizer: no
#include "case.h"
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t n = 8192, bytes = n * sizeof(int);
    int *field = iota(n), saved = 0, file = memfd_create("results", 0);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, bytes, field, &err);
    CL(err);
    cl_kernel kernel = increment_kernel();
    ARG(kernel, 0, buffer);
    launch(kernel, n, 64); // FAULT
    if (fixed) CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, field, 0, NULL, NULL));
    if (write(file, field, bytes) != (ssize_t)bytes) fail("write");
    if (pread(file, &saved, sizeof saved, 5000 * sizeof saved) < 0 || saved != 5001) fail("the saved value");
    CL(clReleaseMemObject(buffer));
    free(field);
    return end();
}
