#include "base/stack.h"

#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "base/signals.h"

enum { GUARD_BYTES = 64 << 10 };

struct errand {
    void (*function)(void *);
    void *data;
};

static _Thread_local struct errand errand; /* makecontext() passes only ints */

struct stack_range stack_of_thread(void)
{
    static _Thread_local void *low;
    static _Thread_local size_t size_bytes;
    pthread_attr_t attributes;
    if (!size_bytes && !pthread_getattr_np(pthread_self(), &attributes)) {
        pthread_attr_getstack(&attributes, &low, &size_bytes);
        pthread_attr_destroy(&attributes);
    }
    return (struct stack_range){(uintptr_t)low, (uintptr_t)low + size_bytes};
}

bool stack_has_room(size_t size_bytes)
{
    struct stack_range stack = stack_of_thread();
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    return here < stack.high && here > stack.low + size_bytes;
}

static void run_errand(void)
{
    errand.function(errand.data);
}

static bool run_errand_on(stack_t stack)
{
    ucontext_t back, away;
    if (getcontext(&away))
        return false;
    away.uc_stack = stack;
    away.uc_link = &back;
    /* Garbage collectors that stop threads by a signal expect to find them on their own stacks. */
    signal_fill_mask(&away.uc_sigmask);
    makecontext(&away, run_errand, 0);
    return !swapcontext(&back, &away);
}

bool stack_call_with_room(size_t size_bytes, void (*function)(void *), void *data)
{
    if (stack_has_room(size_bytes)) {
        function(data);
        return true;
    }
    char *pages = mmap(NULL, GUARD_BYTES + size_bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (pages == MAP_FAILED)
        return false;
    mprotect(pages, GUARD_BYTES, PROT_NONE);
    errand = (struct errand){function, data};
    bool has_run = run_errand_on((stack_t){.ss_sp = pages + GUARD_BYTES, .ss_size = size_bytes});
    munmap(pages, GUARD_BYTES + size_bytes);
    return has_run;
}
