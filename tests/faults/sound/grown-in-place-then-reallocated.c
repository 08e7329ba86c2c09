// jemalloc's own xallocx() grows a block that lies behind an idle buffer. The program then reallocates the block,
// and releases the buffer unused.
// expect: none
// cflags: -l:libjemalloc.so.2
// sanitizer: no
#include "case.h"

size_t xallocx(void *block, size_t size, size_t extra, int flags);

int main(void)
{
    begin_correct();
    char *volatile block = malloc(4100); // the compiler cannot know that it grows
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 4096, block, &err);
    CL(err);
    EXPECT(xallocx(block, 5000, 0, 0) >= 5000);
    memset(block, 7, 5000);
    char *larger = realloc(block, 1 << 20);
    CL(clReleaseMemObject(buffer));
    EXPECT(larger[4999] == 7);
    free(larger);
    return end();
}
