// The memory behind an idle CL_MEM_USE_HOST_PTR buffer is unmapped just before the buffer is released, and the
// address is mapped afresh in between. Strictly the release must come first, but this order is ordinary, and no
// command uses the buffer again. The new mapping must outlive the buffer.
// expect: none
#include "case.h"
#include <sys/mman.h>

enum { BYTES = 4096,
       ACCESS = PROT_READ | PROT_WRITE,
       FLAGS = MAP_PRIVATE | MAP_ANONYMOUS };

int main(void)
{
    begin_correct();
    int *window = mmap(NULL, BYTES, ACCESS, FLAGS, -1, 0);
    EXPECT(window != MAP_FAILED);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, window, &err);
    CL(err);
    EXPECT(read_int(buffer, 0) == 0);
    CL(clFinish(queue));
    munmap(window, BYTES);
    EXPECT(mmap(window, BYTES, ACCESS, FLAGS | MAP_FIXED, -1, 0) == window);
    window[0] = 7;
    CL(clReleaseMemObject(buffer));
    EXPECT(window[0] == 7);
    return end();
}
