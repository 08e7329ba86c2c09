// The mapping behind a CL_MEM_USE_HOST_PTR buffer is unmapped, and the buffer is then read.
// expect: host-use-after-free
#include "case.h"
#include <sys/mman.h>

int main(int argc, char **argv)
{
    begin(argc, argv);
    int *values = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), first;
    cl_mem buffer = own(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 4096, values, &err));
    if (!fixed) munmap(values, 4096);
    CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof first, &first, 0, NULL, NULL)); // FAULT
    return end();
}
