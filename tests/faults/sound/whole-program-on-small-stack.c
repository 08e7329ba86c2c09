// Every call is made on a thread with a 64 KiB stack, the first included, and one reads into a local array that
// is too short. Finding the array's bounds and making the report must not overflow that stack.
// expect: host-out-of-bounds
// cflags: -pthread
#include "case.h"
#include <pthread.h>

enum { COUNT = 64,
       STACK_BYTES = 64 << 10 };

static void *run(void *unused)
{
    static int table[COUNT];
    int half[COUNT / 2];
    setup();
    cl_mem values = iota_buffer(COUNT);
    cl_kernel kernel = increment_kernel();
    ARG(kernel, 0, values);
    launch(kernel, COUNT, 1);
    CL(clEnqueueReadBuffer(queue, values, CL_TRUE, 0, sizeof table, table, 0, NULL, NULL));
    size_t size = fixed ? sizeof half : sizeof table;
    CL(clEnqueueReadBuffer(queue, values, CL_TRUE, 0, size, half, 0, NULL, NULL)); // FAULT
    EXPECT(half[3] == 4);
    return unused;
}

int main(int argc, char **argv)
{
    fixed = argc > 1 && strcmp(argv[1], "fixed") == 0;
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    if (pthread_attr_setstacksize(&attributes, STACK_BYTES)) fail("cannot set the stack size");
    if (pthread_create(&thread, &attributes, run, NULL)) fail("no thread");
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    return end();
}
