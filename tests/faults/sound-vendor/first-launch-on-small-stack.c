// A kernel is built on the main thread, and first launched from one with a 64 KiB stack. That is too little for a
// driver's compiler, but a launch should need none.
// expect: none
// cflags: -pthread
#include "case.h"
#include <pthread.h>
#include <time.h>
#include <unistd.h>

static void *run(void *kernel)
{
    launch(kernel, 1, 1);
    return NULL;
}

int main(void)
{
    begin_correct();
    // No cache has seen this source.
    char source[128];
    int mark = (int)(time(NULL) % 100000) * 1000 + getpid() % 1000;
    snprintf(source, sizeof source, "kernel void put(global int *a) { a[get_global_id(0)] = %d; }", mark);
    cl_kernel kernel = build_kernel(source, "put");
    cl_mem buffer = zero_buffer(1);
    ARG(kernel, 0, buffer);
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    EXPECT(pthread_attr_setstacksize(&attributes, 64 << 10) == 0);
    EXPECT(pthread_create(&thread, &attributes, run, kernel) == 0);
    pthread_join(thread, NULL);
    EXPECT(read_int(buffer, 0) == mark);
    return end();
}
