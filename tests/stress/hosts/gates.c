/* User events, and who sets them: the actor, a callback, or a thread that first waits for something
 * of its own. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host.h"

/* Longer than the guard watches threads that do not move before it suspects a deadlock. */
#define LONG_DELAY_SECONDS "0.9"
enum { LONG_DELAY_US = 900000, SHORT_DELAY_US = 100 };

void errand_begin(void)
{
    program.errands++;
}

void errand_end(void)
{
    sem_post(&program.errand_done);
}

void await_post(sem_t *semaphore)
{
    while (sem_wait(semaphore))
        REQUIRE(errno == EINTR);
}

static void set(cl_event gate)
{
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CL(clReleaseEvent(gate));
}

static void CL_CALLBACK set_in_callback(cl_event event, cl_int status, void *gate)
{
    (void)event;
    CL(status);
    set(gate);
    errand_end();
}

/* A callback may enqueue, and go on in the callback of that command. */
static void CL_CALLBACK set_after_own_command(cl_event event, cl_int status, void *gate)
{
    (void)event;
    CL(status);
    cl_event marker = NULL;
    cl_command_queue queue = program.queue_of_callbacks;
    CL(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker));
    CL(clFlush(queue));
    errand_begin();
    CL(clSetEventCallback(marker, CL_COMPLETE, set_in_callback, gate));
    CL(clReleaseEvent(marker));
    errand_end();
}

static void *set_soon(void *gate)
{
    usleep(SHORT_DELAY_US);
    set(gate);
    errand_end();
    return NULL;
}

static void *set_under_drivers_name(void *gate)
{
    pthread_setname_np(pthread_self(), "belay-user");
    usleep(LONG_DELAY_US);
    return set_soon(gate);
}

static sem_t child_ended;

static void post_child_ended(int number)
{
    (void)number;
    sem_post(&child_ended);
}

static void handle_children(void)
{
    sem_init(&child_ended, 0, 0);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = post_child_ended, .sa_flags = SA_RESTART},
              NULL);
}

static void *set_after_signal(void *gate)
{
    static pthread_mutex_t one_child = PTHREAD_MUTEX_INITIALIZER;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, handle_children);
    pthread_mutex_lock(&one_child);
    pid_t child = 0;
    char *words[] = {"sleep", LONG_DELAY_SECONDS, NULL};
    REQUIRE(!posix_spawnp(&child, words[0], NULL, NULL, words, (char *[]){NULL}));
    do
        await_post(&child_ended);
    while (!waitpid(child, NULL, WNOHANG));
    pthread_mutex_unlock(&one_child);
    return set_soon(gate);
}

static void *set_after_other_process(void *gate)
{
    sem_t *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    REQUIRE(shared != MAP_FAILED && !sem_init(shared, 1, 0));
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        usleep(LONG_DELAY_US);
        _exit(sem_post(shared));
    }
    await_post(shared);
    waitpid(child, NULL, 0);
    munmap(shared, sizeof *shared);
    return set_soon(gate);
}

static void hand_to_thread(cl_event gate)
{
    static void *(*const slow[])(void *) = {set_under_drivers_name, set_after_signal,
                                            set_after_other_process};
    pthread_t thread;
    errand_begin();
    REQUIRE(
        !pthread_create(&thread, NULL, one_in(150) ? slow[below(COUNT(slow))] : set_soon, gate));
    pthread_detach(thread);
}

void gates_let_go(void)
{
    while (actor->gate_count) {
        cl_event gate = actor->gates[--actor->gate_count];
        if (one_in(4))
            hand_to_thread(gate);
        else
            set(gate);
    }
}

void gate_add(struct command *command, bool is_held)
{
    cl_int err = CL_SUCCESS;
    cl_event gate = clCreateUserEvent(program.context, &err);
    CL(err);
    CL(clRetainEvent(gate));
    command->waits[command->wait_count++] = gate;
    /* This was enqueued before any command that waits for the gate, so it cannot wait for one. */
    struct command *trigger = is_held ? NULL : command_pick();
    if (trigger) {
        errand_begin();
        CL(clSetEventCallback(command_event(trigger), CL_COMPLETE,
                              one_in(3) ? set_after_own_command : set_in_callback, gate));
        return;
    }
    if (actor->gate_count == GATES)
        gates_let_go();
    actor->gates[actor->gate_count++] = gate;
}
