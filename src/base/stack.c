#include "base/stack.h"

#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "base/thread.h"

enum { GUARD_BYTES = 64 << 10 };

struct errand {
    void (*function)(void *);
    void *data;
};

static _Thread_local struct errand errand; /* makecontext() passes only ints */

/* A fibre is on no stack that the thread knows of, and counts as having no room. */
static bool has_room(size_t size_bytes)
{
    static _Thread_local void *low;
    static _Thread_local size_t total_bytes;
    pthread_attr_t attributes;
    if (!total_bytes && !pthread_getattr_np(pthread_self(), &attributes)) {
        pthread_attr_getstack(&attributes, &low, &total_bytes);
        pthread_attr_destroy(&attributes);
    }
    uintptr_t left_bytes = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)low;
    return left_bytes < total_bytes && left_bytes > size_bytes;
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
    thread_fill_mask(&away.uc_sigmask);
    makecontext(&away, run_errand, 0);
    return !swapcontext(&back, &away);
}

bool stack_call_with_room(size_t size_bytes, void (*function)(void *), void *data)
{
    if (has_room(size_bytes)) {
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
