// A timer's signal handler sets the user event itself, while the only thread waits for it. Afterwards the event is
// released, and the queue must go on working.
// expect: none
#include "case.h"
#include <signal.h>
#include <unistd.h>

static cl_event gate;

static void open_gate(int number)
{
    (void)number;
    clSetUserEventStatus(gate, CL_COMPLETE); // NOLINT(bugprone-signal-handler): the driver is waiting, with no lock held
}

int main(void)
{
    begin_correct();
    cl_mem buffer = iota_buffer(2);
    gate = stall_queue();
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = open_gate}, NULL);
    alarm(1);
    EXPECT(read_int(buffer, 1) == 1);
    CL(clReleaseEvent(gate));
    EXPECT(read_int(buffer, 1) == 1);
    return end();
}
