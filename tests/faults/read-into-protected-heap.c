// A read targets a heap block that was write-protected after it was filled.
// expect: host-inaccessible
#include "case.h"
#include <sys/mman.h>

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem buffer = iota_buffer(1024);
    int *table = aligned_alloc(4096, 4096);
    if (mprotect(table, 4096, PROT_READ)) fail("mprotect");
    if (fixed) mprotect(table, 4096, PROT_READ | PROT_WRITE);
    CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4096, table, 0, NULL, NULL)); // FAULT
    EXPECT(table[1023] == 1023);
    return end();
}
