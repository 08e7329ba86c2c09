// A mapping is cut short by mremap while a read into all of it is pending.
// expect: host-use-after-free
#include "case.h"
#include <sys/mman.h>

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t n = 4096, bytes = n * sizeof(int);
    cl_mem buffer = iota_buffer(n);
    int *result = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cl_event gate = stall_queue();
    CL(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, bytes, result, 0, NULL, NULL));
    if (!fixed) mremap(result, bytes, bytes / 2, 0); // FAULT
    resume_queue(gate);
    EXPECT(result[n - 1] == 4095 && munmap(result, bytes) == 0);
    return end();
}
