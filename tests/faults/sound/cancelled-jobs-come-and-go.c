// A server holds each job back behind a user event, and cancels it by releasing the event and the queue.
// Nothing is kept, so once the driver has warmed up the heap must stop growing.
// expect: none
// sanitizer: no
#include "case.h"
#include <malloc.h>
#include <stdint.h>
#include <unistd.h>

enum { WARM_UP = 20000,
       JOBS = 20000 };

static void cancel_job(void)
{
    cl_command_queue own_queue = clCreateCommandQueue(context, device, 0, &err);
    CL(err);
    cl_event gate = clCreateUserEvent(context, &err);
    CL(err);
    CL(clEnqueueBarrierWithWaitList(own_queue, 1, &gate, NULL));
    CL(clReleaseEvent(gate));
    CL(clReleaseCommandQueue(own_queue));
}

// The driver lets go of a job a little later, on a thread of its own, so this takes the least of several looks.
static long heap_bytes(void)
{
    size_t least = SIZE_MAX;
    for (int look = 0; look < 20; look++) {
        usleep(10000);
        struct mallinfo2 heap = mallinfo2();
        if (heap.uordblks + heap.hblkhd < least) least = heap.uordblks + heap.hblkhd;
    }
    return (long)least;
}

int main(void)
{
    begin_correct();
    for (int i = 0; i < WARM_UP; i++) cancel_job();
    long before = heap_bytes();
    for (int i = 0; i < JOBS; i++) cancel_job();
    long bytes_per_job = (heap_bytes() - before) / JOBS;
    printf("the heap grew by %ld bytes a job\n", bytes_per_job);
    EXPECT(bytes_per_job < 64);
    return end();
}
