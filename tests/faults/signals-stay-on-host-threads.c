// A signal sent to the process waits for a host thread and never runs on one of the runtime's.
// expect: none
#include "case.h"
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static const int signals[] = {SIGXCPU, SIGPWR, SIGUSR1, SIGALRM, SIGINT};
enum { COUNT = sizeof signals / sizeof *signals };
static atomic_int delivered;

static void handler(int number)
{
    delivered += number != 0;
}

int main(void)
{
    begin_correct();
    cl_mem buffer = iota_buffer(4096);
    cl_kernel kernel = increment_kernel();
    ARG(kernel, 0, buffer);
    launch(kernel, 4096, 16);
    sigset_t set;
    sigemptyset(&set);
    for (int i = 0; i < COUNT; i++) {
        sigaction(signals[i], &(struct sigaction){.sa_handler = handler}, NULL);
        sigaddset(&set, signals[i]);
    }
    // With the only host thread blocking them, any delivery is on a runtime thread.
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    for (int i = 0; i < COUNT; i++) kill(getpid(), signals[i]);
    usleep(200000);
    EXPECT(delivered == 0);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
    EXPECT(delivered == COUNT);
    return end();
}
