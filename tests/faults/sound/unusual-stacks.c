// Uploads from stack memory that is alive: a variable-length array, alloca(), thread-local data of a thread whose
// stack is a local array, and a frame that lies below the stack of a signal handler.
// expect: none
// cflags: -pthread
// sanitizer: no
#include "case.h"
#include <alloca.h>
#include <pthread.h>
#include <signal.h>

static cl_mem buffer;
static int *volatile interrupted;

static void upload(int *values, size_t count)
{
    values[count - 1] = (int)count;
    CL(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, count * sizeof(int), values, 0, NULL, NULL));
    EXPECT(read_int(buffer, count - 1) == (int)count);
}

static __attribute__((noinline)) void upload_sized(size_t count)
{
    int array[count];
    upload(array, count);
    upload(alloca(2 * count * sizeof(int)), 2 * count);
}

static void *upload_on_thread(void *unused)
{
    static _Thread_local int own[100];
    upload(own, 100);
    upload_sized(50);
    return unused;
}

static void upload_in_handler(int number)
{
    (void)number;
    upload(interrupted, 16);
}

static __attribute__((noinline)) void interrupt(void)
{
    int values[16];
    interrupted = values;
    raise(SIGUSR1);
    interrupted = NULL;
}

int main(void)
{
    begin_correct();
    buffer = zero_buffer(1024);
    for (size_t count = 1; count <= 512; count *= 8) upload_sized(count);
    _Alignas(4096) char stack[1 << 20];
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, sizeof stack);
    EXPECT(pthread_create(&thread, &attributes, upload_on_thread, NULL) == 0);
    pthread_join(thread, NULL);
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = upload_in_handler, .sa_flags = SA_ONSTACK}, NULL);
    interrupt();
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    return end();
}
