// A collector's write barrier: pages are protected, and a handler of SIGSEGV opens each when it is first touched.
// expect: none
// sanitizer: no
#include "case.h"
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>

enum { COUNT = 4096,
       BYTES = COUNT * sizeof(int) };

static void open_page(int number, siginfo_t *info, void *unused)
{
    (void)number, (void)unused;
    if (mprotect((char *)info->si_addr - (uintptr_t)info->si_addr % 4096, 4096, PROT_READ | PROT_WRITE)) abort();
}

int main(void)
{
    begin_correct();
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = open_page, .sa_flags = SA_SIGINFO}, NULL);
    cl_mem buffer = iota_buffer(COUNT), copy = zero_buffer(COUNT);
    int *values = mmap(NULL, BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, BYTES, values, 0, NULL, NULL));
    EXPECT(values[COUNT - 1] == COUNT - 1);

    mprotect(values, BYTES, PROT_NONE);
    CL(clEnqueueWriteBuffer(queue, copy, CL_FALSE, 0, BYTES, values, 0, NULL, NULL));
    EXPECT(read_int(copy, COUNT - 1) == COUNT - 1);

    mprotect(values, BYTES, PROT_READ);
    cl_mem over = own(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, values, &err));
    cl_kernel increment = increment_kernel();
    ARG(increment, 0, over);
    launch(increment, COUNT, 64);
    EXPECT(read_int(over, COUNT - 1) == COUNT);
    return end();
}
