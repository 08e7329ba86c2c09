// While reads are pending, the host uses what lies beside their destinations and between their rows, and forks.
// expect: none
#include "case.h"
#include <sys/wait.h>
#include <unistd.h>

enum { N = 8192,
       BYTES = N * sizeof(int) };

static void read_beside_string(cl_mem data)
{
    static _Alignas(64) struct {
        char name[8];
        int count;
    } record = {"belay", 0};
    const char *volatile name = record.name;
    CL(clEnqueueReadBuffer(queue, data, CL_FALSE, 4, sizeof record.count, &record.count, 0, NULL, NULL));
    EXPECT(strlen(name) == 5); // which reads a whole vector
    CL(clFinish(queue));
    EXPECT(record.count == 1);
}

static void read_left_half(cl_mem data)
{
    volatile int *rows = calloc(2, BYTES);
    size_t origin[3] = {0}, region[3] = {BYTES / 4, 4, 1};
    CL(clEnqueueReadBufferRect(queue, data, CL_FALSE, origin, origin, region, 0, 0, BYTES / 2, 0, (void *)rows, 0, NULL, NULL));
    for (int i = 0; i < 2 * N; i++)
        if (i / (N / 4) % 2) rows[i] = -1;
    CL(clFinish(queue));
    EXPECT(rows[N / 2] == N / 4 && rows[N / 2 - 1] == -1);
    free((void *)rows);
}

// The host waits only for the read, and the next command is still to use the memory.
static void relay(cl_mem data)
{
    int *staging = calloc(1, BYTES), status = 1;
    cl_mem copy = zero_buffer(N);
    cl_event first_gate = stall_queue(), has_read;
    CL(clEnqueueReadBuffer(queue, data, CL_FALSE, 0, BYTES, staging, 0, NULL, &has_read));
    cl_event second_gate = stall_queue();
    CL(clEnqueueWriteBuffer(queue, copy, CL_FALSE, 0, BYTES, staging, 0, NULL, NULL));
    if (!fork()) _exit(0);
    EXPECT(wait(&status) > 0 && status == 0);
    CL(clSetUserEventStatus(first_gate, CL_COMPLETE));
    CL(clWaitForEvents(1, &has_read));
    for (int i = 0; i < N; i++) EXPECT(staging[i] == i);
    resume_queue(second_gate);
    EXPECT(read_int(copy, 5000) == 5000);
    CL(clReleaseEvent(first_gate));
    CL(clReleaseEvent(has_read));
    free(staging);
}

int main(void)
{
    begin_correct();
    cl_mem data = iota_buffer(N);
    read_beside_string(data);
    read_left_half(data);
    relay(data);
    return end();
}
