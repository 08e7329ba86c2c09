// A 4 MiB read lands in a mapping sized for an earlier, smaller transform and runs off its last page.
// expect: host-out-of-bounds
#include "case.h"
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    begin(argc, argv);
    size_t n = 1 << 20, bytes = n * sizeof(int);
    size_t room = fixed ? bytes : bytes / 2, page = sysconf(_SC_PAGESIZE);
    cl_mem buffer = iota_buffer(n);
    // The page after the region is kept inaccessible so that no other mapping can follow directly.
    int *result = mmap(NULL, room + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (result == MAP_FAILED || mprotect(result, room, PROT_READ | PROT_WRITE)) fail("mmap");
    CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, result, 0, NULL, NULL)); // FAULT
    EXPECT(result[n - 1] == (int)n - 1);
    munmap(result, room + page);
    return end();
}
