// A buffer has had its last command, and a timer's handler counts its ticks in the memory behind it.
// expect: none
#include "case.h"
#include <signal.h>
#include <sys/time.h>

static volatile int *volatile counter;
static volatile sig_atomic_t ticks;

static void tick(int number)
{
    (void)number;
    if (counter) ++*counter, ticks++;
}

int main(void)
{
    begin_correct();
    size_t n = 1 << 16, bytes = n * sizeof(int);
    cl_kernel kernel = increment_kernel();
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, NULL);
    for (int round = 0; round < 20; round++) {
        int *field = iota(n);
        cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, bytes, field, &err);
        ARG(kernel, 0, buffer);
        launch(kernel, n, 64);
        field[n / 2] = ticks = 0;
        counter = field + n / 2;
        CL(clReleaseMemObject(buffer));
        counter = NULL;
        EXPECT(field[n / 2] == ticks);
        free(field);
    }
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    return end();
}
