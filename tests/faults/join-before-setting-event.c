// The main thread joins a reader before it sets the event that the reader waits for.
// expect: deadlock
#include "case.h"
#include <pthread.h>
#include <unistd.h>

static cl_mem buffer;
static cl_event ready;
static int value;

static void *read_when_ready(void *unused)
{
    CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, sizeof value, sizeof value, &value, 1, &ready, NULL)); // FAULT
    return unused;
}

int main(int argc, char **argv)
{
    begin(argc, argv);
    buffer = iota_buffer(2);
    ready = clCreateUserEvent(context, &err);
    pthread_t reader;
    pthread_create(&reader, NULL, read_when_ready, NULL);
    if (!fixed) pthread_join(reader, NULL);
    // A thread that is only slow must not be taken for a stuck one.
    if (fixed) usleep(700000);
    CL(clSetUserEventStatus(ready, CL_COMPLETE));
    if (fixed) pthread_join(reader, NULL);
    EXPECT(value == 1);
    CL(clReleaseEvent(ready));
    return end();
}
