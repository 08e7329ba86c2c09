// A thread with a 64 KiB stack, as thread pools and fibre libraries have, launches one work-item too many.
// Making the report must not overflow that stack.
// expect: out-of-bounds
// cflags: -pthread
#include "case.h"
#include <pthread.h>

enum { COUNT = 64,
       STACK_BYTES = 64 << 10 };

static void *run(void *kernel)
{
    launch(kernel, fixed ? COUNT : COUNT + 1, 1);
    return NULL;
}

int main(int argc, char **argv)
{
    begin(argc, argv);
    cl_mem marks = zero_buffer(COUNT);
    cl_kernel kernel = load_kernel("mark");
    ARG(kernel, 0, marks);
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    if (pthread_attr_setstacksize(&attributes, STACK_BYTES)) fail("cannot set the stack size");
    if (pthread_create(&thread, &attributes, run, kernel)) fail("no thread");
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    EXPECT(read_int(marks, COUNT - 1) == 1);
    return end();
}
