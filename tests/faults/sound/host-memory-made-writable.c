// A CL_MEM_USE_HOST_PTR buffer is created over read-only pages, which are made writable before a command fills it.
// expect: none
#include "case.h"
#include <sys/mman.h>

int main(void)
{
    begin_correct();
    int *values = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cl_mem buffer = own(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 4096, values, &err));
    EXPECT(mprotect(values, 4096, PROT_READ | PROT_WRITE) == 0);
    CL(clEnqueueFillBuffer(queue, buffer, &(int){9}, sizeof(int), 0, 4096, 0, NULL, NULL));
    EXPECT(read_int(buffer, 1023) == 9);
    return end();
}
