// The main thread and a helper launch one kernel with a factor each. Both launch with the helper's.
// expect: argument-race
#include "case.h"
#include <pthread.h>

static cl_kernel kernels[2];
static pthread_barrier_t turn; // stands in for the scheduler, and makes the unlucky order certain

static void *help(void *unused)
{
    int factor = 3;
    pthread_barrier_wait(&turn);
    ARG(kernels[1], 1, factor);
    pthread_barrier_wait(&turn);
    pthread_barrier_wait(&turn);
    launch(kernels[1], 64, 16);
    return unused;
}

int main(int argc, char **argv)
{
    begin(argc, argv);
    const char *source = "kernel void scale(global int *a, int factor) { a[get_global_id(0)] *= factor; }";
    cl_mem data = iota_buffer(64);
    kernels[0] = build_kernel(source, "scale");
    kernels[1] = fixed ? build_kernel(source, "scale") : kernels[0];
    ARG(kernels[0], 0, data);
    ARG(kernels[1], 0, data);
    pthread_t helper;
    pthread_barrier_init(&turn, NULL, 2);
    pthread_create(&helper, NULL, help, NULL);
    int factor = 2;
    ARG(kernels[0], 1, factor);
    pthread_barrier_wait(&turn);
    pthread_barrier_wait(&turn);
    launch(kernels[0], 64, 16); // FAULT
    pthread_barrier_wait(&turn);
    pthread_join(helper, NULL);
    EXPECT(read_int(data, 1) == 6);
    return end();
}
