// A thread has been asked to cancel before it builds a program and launches a kernel. The request must not take
// effect inside a call, where it would leave locks held, and must not be lost either.
// expect: none
// cflags: -pthread
#include "case.h"
#include <pthread.h>

static int result;

static void *work(void *buffer)
{
    pthread_cancel(pthread_self());
    cl_kernel kernel = increment_kernel();
    CL(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    launch(kernel, 16, 16);
    result = read_int(buffer, 7);
    pthread_testcancel();
    return NULL;
}

int main(void)
{
    begin_correct();
    pthread_t thread;
    void *outcome = NULL;
    EXPECT(pthread_create(&thread, NULL, work, iota_buffer(16)) == 0);
    EXPECT(pthread_join(thread, &outcome) == 0);
    EXPECT(outcome == PTHREAD_CANCELED && result == 8);
    return end();
}
