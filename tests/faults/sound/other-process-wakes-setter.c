// The thread that sets a user event waits first on a semaphore that another process posts, then on a pipe, and then
// leaves the work to a thread that a timer starts.
// expect: none
// sanitizer: no
// cflags: -pthread
#include "case.h"
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { PAUSE_US = 700000 };

static sem_t *shared;
static int channel[2];
static timer_t timer;

static void open_gate(union sigval gate)
{
    CL(clSetUserEventStatus(gate.sival_ptr, CL_COMPLETE));
}

static void *follow_child(void *gate)
{
    char byte;
    sem_wait(shared);
    EXPECT(read(channel[0], &byte, 1) == 1);
    struct sigevent start = {
        .sigev_notify = SIGEV_THREAD, .sigev_notify_function = open_gate, .sigev_value.sival_ptr = gate};
    EXPECT(timer_create(CLOCK_MONOTONIC, &start, &timer) == 0);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = PAUSE_US * 1000L}, NULL);
    return NULL;
}

int main(void)
{
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (sem_init(shared, 1, 0) || pipe(channel)) return 1;
    if (fork() == 0) {
        usleep(PAUSE_US);
        sem_post(shared);
        usleep(PAUSE_US);
        _exit(write(channel[1], "", 1) != 1);
    }
    begin_correct();
    cl_event gate = stall_queue();
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, follow_child, gate) == 0);
    CL(clFinish(queue));
    pthread_join(thread, NULL);
    wait(NULL);
    CL(clReleaseEvent(gate));
    return end();
}
