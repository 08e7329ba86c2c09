// A server tries a build for each job, with a callback that is given the job's number. Nothing is kept, so once the
// driver has warmed up the heap must stop growing.
// expect: none
// sanitizer: no
#include "case.h"
#include <malloc.h>
#include <stdatomic.h>
#include <stdint.h>
#include <unistd.h>

enum { WARM_UP = 100,
       JOBS = 400 };

static atomic_uintptr_t built;

static void CL_CALLBACK on_built(cl_program program, void *job)
{
    (void)program;
    built = (uintptr_t)job;
}

static long heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (long)(heap.uordblks + heap.hblkhd);
}

int main(void)
{
    begin_correct();
    const char *source = "kernel void idle(void) {}";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &err);
    long before = 0;
    for (uintptr_t job = 1; job <= WARM_UP + JOBS; job++) {
        if (job == WARM_UP) before = heap_bytes();
        CL(clBuildProgram(program, 1, &device, "", on_built, (void *)job));
        while (built != job) usleep(100);
    }
    EXPECT((heap_bytes() - before) / JOBS < 16);
    CL(clReleaseProgram(program));
    return end();
}
