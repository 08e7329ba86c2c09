// Two threads enqueue barriers on one out-of-order queue at the same time. A later command follows both, so its end
// shows that the upload which one of them waits for has ended too, and its source may be reused and freed.
// To make the calls overlap, one thread is held up by a page fault as the driver hands it its event.
// expect: none
// cflags: -pthread
// sanitizer: no
#include "case.h"
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE_BYTES = 4096 };

static cl_command_queue shared;
static cl_event *page;
static _Atomic bool is_held_up, may_go_on;

static void hold_up(int number)
{
    (void)number;
    is_held_up = true;
    while (!may_go_on) usleep(1000);
    mprotect((void *)page, PAGE_BYTES, PROT_READ | PROT_WRITE);
}

static void *add_barrier(void *past)
{
    CL(clEnqueueBarrierWithWaitList(shared, 1, (const cl_event *)past, page));
    CL(clReleaseEvent(*page));
    return NULL;
}

int main(void)
{
    begin_correct();
    shared = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &err);
    CL(err);
    cl_mem buffer = zero_buffer(2);
    cl_event past, upload;
    CL(clEnqueueMarkerWithWaitList(queue, 0, NULL, &past));
    CL(clFinish(queue));
    int *source = iota(2), result[2];
    CL(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof result, source, 0, NULL, &upload));
    CL(clFlush(queue));

    page = (cl_event *)mmap(NULL, PAGE_BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = hold_up}, NULL);
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, add_barrier, (void *)&past) == 0);
    while (!is_held_up) usleep(1000);
    CL(clEnqueueBarrierWithWaitList(shared, 1, &upload, NULL));
    may_go_on = true;
    EXPECT(pthread_join(thread, NULL) == 0);

    CL(clEnqueueReadBuffer(shared, buffer, CL_TRUE, 0, sizeof result, result, 0, NULL, NULL));
    EXPECT(result[1] == 1);
    free(source);
    CL(clReleaseEvent(upload));
    CL(clReleaseEvent(past));
    CL(clReleaseCommandQueue(shared));
    return end();
}
