// One thread is blocked in a read that waits for a user event. Another then enqueues a write behind it, releases the
// buffer, sets the event and releases that too. The read came first, so it gets the old value.
// expect: none
// cflags: -pthread
// options: --checks=default
#include "case.h"
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static cl_mem buffer;
static cl_event gate;
static atomic_int reader;
static int value;

static void *read_first(void *unused)
{
    reader = gettid();
    CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, sizeof value, sizeof value, &value, 1, &gate, NULL));
    return unused;
}

// Until the reader has slept for ten looks in a row.
static void await_sleep(void)
{
    for (int looks = 0; looks < 10; usleep(2000)) {
        char path[64], line[256] = "";
        snprintf(path, sizeof path, "/proc/self/task/%d/stat", reader);
        FILE *file = fopen(path, "r");
        looks = file && fgets(line, sizeof line, file) && strstr(line, ") S ") ? looks + 1 : 0;
        if (file) fclose(file);
    }
}

int main(void)
{
    static const int later = 9;
    begin_correct();
    for (int round = 0; round < 8; round++) {
        pthread_t thread;
        buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 2 * sizeof(int), (int[]){0, 1}, &err);
        gate = clCreateUserEvent(context, &err);
        reader = value = 0;
        EXPECT(pthread_create(&thread, NULL, read_first, NULL) == 0);
        await_sleep();
        if (round % 2) CL(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, sizeof later, sizeof later, &later, 0, NULL, NULL));
        if (round % 4) CL(clReleaseMemObject(buffer));
        CL(clSetUserEventStatus(gate, CL_COMPLETE));
        CL(clReleaseEvent(gate));
        pthread_join(thread, NULL);
        if (round % 4 == 0) CL(clReleaseMemObject(buffer));
        EXPECT(value == 1);
    }
    return end();
}
