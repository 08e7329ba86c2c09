// Orderly ways in which two threads take turns with one kernel.
// expect: none
#include "case.h"
#include <pthread.h>
#include <semaphore.h>

static cl_kernel kernel;
static sem_t go, done;
static void (*job)(void);

static void set(int step)
{
    ARG(kernel, 1, step);
}
static void run(void)
{
    launch(kernel, 64, 16);
}
static void set_two(void)
{
    set(2);
}
static void set_two_and_run(void)
{
    set(2), run();
}

static void *serve(void *unused)
{
    for (sem_wait(&go); job; sem_wait(&go)) job(), sem_post(&done);
    return unused;
}

static void hand_over(void (*next)(void))
{
    job = next;
    sem_post(&go);
    if (next) sem_wait(&done);
}

int main(void)
{
    begin_correct();
    kernel = build_kernel("kernel void add(global int *a, int step) { a[get_global_id(0)] += step; }", "add");
    cl_mem data = zero_buffer(64);
    ARG(kernel, 0, data);
    pthread_t other;
    sem_init(&go, 0, 0);
    sem_init(&done, 0, 0);
    pthread_create(&other, NULL, serve, NULL);
    set(1), hand_over(run); // one prepares, the other launches
    set(1), hand_over(set_two), run(); // the other changes a default
    set(1), run(), hand_over(set_two_and_run), run(); // each value has had its launch
    set(2), hand_over(set_two_and_run), run(); // the same value
    set(1), hand_over(set_two_and_run), set(3), run(); // it is set again
    set(1), hand_over(set_two_and_run), hand_over(NULL); // a default that a joined thread has changed
    pthread_join(other, NULL);
    run();
    EXPECT(read_int(data, 0) == 1 + 2 + 5 + 4 + 5 + 4);
    return end();
}
