// Three threads take a lock for each call, and not from the argument to the launch.
// expect: argument-race
#include "case.h"
#include <pthread.h>

enum { THREADS = 3 };
static cl_kernel kernel;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t all_set; // stands in for the scheduler

static void *work(void *buffer)
{
    pthread_mutex_lock(&lock);
    CL(clSetKernelArg(kernel, 0, sizeof(cl_mem), buffer));
    if (!fixed) {
        pthread_mutex_unlock(&lock);
        pthread_barrier_wait(&all_set);
        pthread_mutex_lock(&lock);
    }
    launch(kernel, 64, 16); // FAULT
    pthread_mutex_unlock(&lock);
    return NULL;
}

int main(int argc, char **argv)
{
    begin(argc, argv);
    kernel = increment_kernel();
    cl_mem buffers[THREADS];
    pthread_t threads[THREADS];
    pthread_barrier_init(&all_set, NULL, THREADS);
    for (int k = 0; k < THREADS; k++) buffers[k] = zero_buffer(64);
    for (int k = 0; k < THREADS; k++) pthread_create(&threads[k], NULL, work, (void *)&buffers[k]);
    for (int k = 0; k < THREADS; k++) pthread_join(threads[k], NULL);
    for (int k = 0; k < THREADS; k++) EXPECT(read_int(buffers[k], 0) == 1);
    return end();
}
