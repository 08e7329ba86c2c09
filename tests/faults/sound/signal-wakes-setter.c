// A thread sets a user event once a child process has ended: the SIGCHLD handler posts the semaphore that
// it waits on. Every thread is blocked for a second, but there is no deadlock.
// expect: none
// cflags: -pthread
#include "case.h"
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static sem_t child_ended;

static void on_child(int number)
{
    (void)number;
    sem_post(&child_ended);
}

static void *open_gate(void *gate)
{
    while (sem_wait(&child_ended)) {
    }
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    return NULL;
}

int main(void)
{
    begin_correct();
    sem_init(&child_ended, 0, 0);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = on_child, .sa_flags = SA_RESTART}, NULL);
    cl_event gate = stall_queue();
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, open_gate, gate) == 0);
    pid_t child;
    EXPECT(posix_spawnp(&child, "sleep", NULL, NULL, (char *[]){"sleep", "1.5", NULL}, environ) == 0);
    CL(clFinish(queue));
    pthread_join(thread, NULL);
    waitpid(child, NULL, 0);
    CL(clReleaseEvent(gate));
    return end();
}
