// A mapping is unmapped while a read into its first page is pending, and two of its other pages are mapped afresh:
// one by force, and one only if it is free. Both must outlive the read.
// expect: host-use-after-free
#include "case.h"
#include <sys/mman.h>

enum { PAGE = 4096,
       ACCESS = PROT_READ | PROT_WRITE,
       FLAGS = MAP_PRIVATE | MAP_ANONYMOUS };

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem buffer = iota_buffer(16);
    char *window = mmap(NULL, 4 * PAGE, ACCESS, FLAGS, -1, 0);
    cl_event gate = stall_queue();
    CL(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, 16 * sizeof(int), window, 0, NULL, NULL));
    if (fixed) resume_queue(gate);
    munmap(window, 4 * PAGE); // FAULT
    char *forced = mmap(window + PAGE, PAGE, ACCESS, FLAGS | MAP_FIXED, -1, 0);
    char *polite = mmap(window + 2 * PAGE, PAGE, ACCESS, FLAGS | MAP_FIXED_NOREPLACE, -1, 0);
    if (forced != window + PAGE || polite != window + 2 * PAGE) fail("the addresses are free");
    *forced = *polite = 7;
    if (!fixed) resume_queue(gate);
    if (*forced != 7 || *polite != 7) fail("the new mappings are kept");
    CL(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 4, forced, 0, NULL, NULL));
    return end();
}
