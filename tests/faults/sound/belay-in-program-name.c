// A slow thread sets the user event that the main thread waits for. The program's name, which its threads
// inherit, begins with "belay-"; that does not make them the driver's.
// expect: none
// cflags: -pthread
#include "case.h"
#include <pthread.h>
#include <unistd.h>

static void *open_gate(void *gate)
{
    sleep(2);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    return NULL;
}

int main(void)
{
    begin_correct();
    cl_event gate = stall_queue();
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, open_gate, gate) == 0);
    CL(clFinish(queue));
    pthread_join(thread, NULL);
    CL(clReleaseEvent(gate));
    return end();
}
