// A server makes a context for each job, with an error callback that is given the job's number, and releases it.
// Nothing is kept, so once the driver has warmed up the heap must stop growing.
// expect: none
// sanitizer: no
#include "case.h"
#include <malloc.h>
#include <stdint.h>

enum { WARM_UP = 20000,
       JOBS = 5000 };

static void CL_CALLBACK on_error(const char *message, const void *details, size_t size, void *job)
{
    (void)details, (void)size;
    printf("job %ju: %s\n", (uintmax_t)(uintptr_t)job, message);
}

static void run_job(uintptr_t job)
{
    cl_context own_context = clCreateContext(NULL, 1, &device, on_error, (void *)job, &err);
    CL(err);
    CL(clReleaseContext(own_context));
}

static long heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (long)(heap.uordblks + heap.hblkhd);
}

int main(void)
{
    begin_correct();
    for (int i = 0; i < WARM_UP; i++) run_job(0);
    long before = heap_bytes();
    for (int job = 1; job <= JOBS; job++) run_job(job);
    long bytes_per_job = (heap_bytes() - before) / JOBS;
    printf("the heap grew by %ld bytes a job\n", bytes_per_job);
    EXPECT(bytes_per_job < 8);
    return end();
}
