// The host's signal handlers are still in place after initialising, building and running.
// expect: none
#include "case.h"
#include <signal.h>

static const int signals[] = {SIGXCPU, SIGPWR, SIGSEGV, SIGFPE, SIGUSR1, SIGUSR2, SIGINT};
enum { COUNT = sizeof signals / sizeof *signals };

static void handler(int number)
{
    _Exit(128 + number);
}

int main(void)
{
    for (int i = 0; i < COUNT; i++) sigaction(signals[i], &(struct sigaction){.sa_handler = handler}, NULL);
    begin_correct();
    cl_mem buffer = iota_buffer(64);
    cl_kernel kernel = increment_kernel();
    ARG(kernel, 0, buffer);
    launch(kernel, 64, 16);
    int replaced = 0;
    for (int i = 0; i < COUNT; i++) {
        struct sigaction now;
        sigaction(signals[i], NULL, &now);
        if (now.sa_handler == handler) continue;
        printf("handler replaced: %s\n", strsignal(signals[i]));
        replaced++;
    }
    EXPECT(replaced == 0);
    return end();
}
