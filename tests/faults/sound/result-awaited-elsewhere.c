// The thread that enqueues a read learns of its end from a callback, or from another thread that has waited.
// expect: none
#include "case.h"
#include <pthread.h>
#include <semaphore.h>

enum { N = 8192,
       BYTES = N * sizeof(int) };

static sem_t has_arrived;

static void CL_CALLBACK on_read(cl_event event, cl_int status, void *result)
{
    (void)event;
    EXPECT(status == CL_COMPLETE && ((int *)result)[N - 1] == N - 1);
    sem_post(&has_arrived);
}

static void *wait_for_queue(void *unused)
{
    CL(clFinish(queue));
    return unused;
}

int main(void)
{
    begin_correct();
    cl_mem data = iota_buffer(N);
    int *result = malloc(BYTES);
    sem_init(&has_arrived, 0, 0);
    for (int round = 0; round < 20; round++) {
        cl_event done;
        pthread_t waiter;
        memset(result, 0, BYTES);
        CL(clEnqueueReadBuffer(queue, data, CL_FALSE, 0, BYTES, result, 0, NULL, &done));
        CL(clFlush(queue));
        if (round % 2) {
            CL(clSetEventCallback(done, CL_COMPLETE, on_read, result));
            sem_wait(&has_arrived);
        } else {
            pthread_create(&waiter, NULL, wait_for_queue, NULL);
            pthread_join(waiter, NULL);
        }
        for (int i = 0; i < N; i++) EXPECT(result[i] == i);
        CL(clReleaseEvent(done));
    }
    free(result);
    return end();
}
