// A real-time program locks its memory once it has set everything up. That fills in pages, but is no access.
// expect: none
// sanitizer: no
#include "case.h"
#include <errno.h>
#include <sys/mman.h>

static bool is_locked(void *page)
{
    return msync(page, 4096, MS_ASYNC | MS_INVALIDATE) && errno == EBUSY;
}

int main(void)
{
    begin_correct();
    size_t n = 4096, bytes = n * sizeof(int);
    int *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, bytes, 4096), seven = 7;
    CL(clEnqueueSVMMemFill(queue, shared, &seven, sizeof seven, bytes, 0, NULL, NULL));
    int *result = aligned_alloc(4096, bytes);
    cl_mem data = iota_buffer(n);
    CL(clFinish(queue));
    CL(clEnqueueReadBuffer(queue, data, CL_FALSE, 0, bytes, result, 0, NULL, NULL));
    bool may_lock = !mlock(shared, bytes) && !mlock(result + 1024, 4096);
    CL(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, shared, bytes, 0, NULL, NULL));
    EXPECT(shared[2000] == 7 && result[2000] == 2000);
    EXPECT(!may_lock || (is_locked(shared) && is_locked(result + 1024)));
    CL(clEnqueueSVMUnmap(queue, shared, 0, NULL, NULL));
    CL(clFinish(queue));
    clSVMFree(context, shared);
    free(result);
    return end();
}
