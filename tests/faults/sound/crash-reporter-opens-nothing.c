// A read targets a write-protected heap block, in a program whose handler of SIGSEGV only reports crashes.
// expect: host-inaccessible
#include "case.h"
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

static void report_crash(int number)
{
    _exit(number);
}

int main(int argc, char **argv)
{
    begin(argc, argv);
    signal(SIGSEGV, report_crash);
    signal(SIGFPE, report_crash);
    cl_mem buffer = iota_buffer(1024);
    int *table = aligned_alloc(4096, 4096);
    if (!fixed && mprotect(table, 4096, PROT_READ)) fail("mprotect");
    CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4096, table, 0, NULL, NULL)); // FAULT
    EXPECT(table[1023] == 1023);
    return end();
}
