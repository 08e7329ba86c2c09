/* Keeps a vendor's driver away from the host's signals.
 *
 * Its threads start with every signal blocked but those of faults. Its handlers are noted and not
 * installed, so the host's stay in place. Handlers for faults are the exception, because drivers
 * rely on them: PoCL survives a kernel's division by zero that way, and GPU drivers move shared
 * pages. Once a driver asks for one, a relay takes the signal and calls whichever is concerned. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/loaded.h"
#include "base/signals.h"
#include "entry/preload/preload.h"

enum { MOST_DRIVER_THREADS = 2048 };

static struct {
    bool has_drivers;
    struct sigaction drivers, hosts; /* the host's is kept here only while the relay is in place */
} actions[NSIG];
static _Atomic pid_t driver_threads[MOST_DRIVER_THREADS];
static _Thread_local bool is_driver_running;

bool shield_set_in_driver(bool is_in_driver)
{
    bool before = is_driver_running;
    is_driver_running = is_in_driver;
    return before;
}

bool shield_is_driver_thread(pid_t thread)
{
    for (size_t i = 0; i < MOST_DRIVER_THREADS; i++)
        if (driver_threads[i] == thread)
            return true;
    return false;
}

/* In one place, so that it has been looked up before any handler needs it. */
static int real_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    return NEXT(sigaction)(number, action, old);
}

static void relay(int number, siginfo_t *info, void *context)
{
    struct sigaction *hosts = &actions[number].hosts, *drivers = &actions[number].drivers;
    bool is_page_fault = info->si_code > 0 && (number == SIGSEGV || number == SIGBUS);
    bool is_drivers = signal_has_handler(drivers) && info->si_code > 0 &&
                      (is_driver_running || (is_page_fault && !signal_has_handler(hosts)));
    struct sigaction *chosen = is_drivers ? drivers : hosts, action = *chosen;
    if (!signal_has_handler(&action)) {
        /* A fault comes again by itself when this returns, and is then fatal. */
        if (info->si_code > 0 || action.sa_handler == SIG_DFL)
            real_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        if (action.sa_handler == SIG_DFL &&
            (info->si_code <= 0 || number == SIGTRAP || number == SIGSYS))
            raise(number);
        return;
    }
    if ((unsigned)action.sa_flags & SA_RESETHAND)
        chosen->sa_handler = SIG_DFL;
    if (!(action.sa_flags & SA_NODEFER))
        sigaddset(&action.sa_mask, number);
    pthread_sigmask(SIG_BLOCK, &action.sa_mask, NULL);
    bool was_in_driver = shield_set_in_driver(is_drivers);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
    shield_set_in_driver(was_in_driver);
}

static bool is_relayed(int number)
{
    struct sigaction real;
    return signal_is_fault(number) && actions[number].has_drivers &&
           !real_sigaction(number, NULL, &real) && real.sa_sigaction == relay;
}

static int set_drivers_action(int number, const struct sigaction *action, struct sigaction *old)
{
    struct sigaction real;
    if (real_sigaction(number, NULL, &real))
        return -1;
    /* One that nobody has a use for may be the driver's own means of talking to its threads. */
    if (number >= SIGRTMIN && real.sa_handler == SIG_DFL)
        return real_sigaction(number, action, old);
    struct sigaction before = actions[number].has_drivers ? actions[number].drivers : real;
    if (action) {
        actions[number].drivers = *action;
        actions[number].has_drivers = true;
    }
    if (action && signal_is_fault(number) && real.sa_sigaction != relay) {
        actions[number].hosts = real;
        real_sigaction(
            number,
            &(struct sigaction){.sa_sigaction = relay,
                                .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART},
            NULL);
    }
    if (old)
        *old = before;
    return 0;
}

/* A handler of the host's may interrupt the driver, and then change its own signal's action. */
static bool is_drivers_request(int number, void *caller)
{
    struct sigaction real;
    if (!is_driver_running || number == SIGKILL || number == SIGSTOP ||
        real_sigaction(number, NULL, &real))
        return false;
    const struct link_map *file = loaded_file_at(caller);
    return !file || (*file->l_name &&
                     (number >= SIGRTMIN || loaded_file_at((void *)real.sa_handler) != file));
}

static int set_action(int number, const struct sigaction *action, struct sigaction *old,
                      void *caller)
{
    if (is_drivers_request(number, caller))
        return set_drivers_action(number, action, old);
    if (!is_relayed(number))
        return real_sigaction(number, action, old);
    struct sigaction before = actions[number].hosts;
    if (action)
        actions[number].hosts = *action;
    if (old)
        *old = before;
    return 0;
}

EXPORTED int sigaction(int sig, const struct sigaction *act, struct sigaction *oact)
{
    return set_action(sig, act, oact, __builtin_return_address(0));
}

EXPORTED sighandler_t signal(int sig, sighandler_t handler)
{
    if (!is_driver_running && !is_relayed(sig))
        return NEXT(signal)(sig, handler);
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART}, old;
    return set_action(sig, &action, &old, __builtin_return_address(0)) ? SIG_ERR : old.sa_handler;
}

struct start {
    void *(*run)(void *);
    void *data;
};

static void leave_list(void *slot)
{
    if (slot)
        *(_Atomic pid_t *)slot = 0;
}

static __attribute__((noinline)) _Atomic pid_t *join_list(void)
{
    for (size_t i = 0; i < MOST_DRIVER_THREADS; i++) {
        pid_t none = 0;
        if (atomic_compare_exchange_strong(&driver_threads[i], &none, gettid()))
            return &driver_threads[i];
    }
    return NULL;
}

static void *run_driver_thread(void *data)
{
    struct start start = *(struct start *)data;
    free(data);
    is_driver_running = true;
    void *result;
    void *volatile slot = (void *)join_list();
    pthread_cleanup_push(leave_list, slot);
    result = start.run(start.data);
    pthread_cleanup_pop(true);
    return result;
}

EXPORTED int pthread_create(pthread_t *newthread, const pthread_attr_t *attr,
                            void *(*start_routine)(void *), void *arg)
{
    if (!is_driver_running)
        return NEXT(pthread_create)(newthread, attr, start_routine, arg);
    struct start *start = malloc(sizeof *start);
    if (!start)
        return EAGAIN;
    *start = (struct start){start_routine, arg};
    sigset_t blocked, before;
    signal_fill_mask(&blocked);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int error = NEXT(pthread_create)(newthread, attr, run_driver_thread, start);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error)
        free(start);
    return error;
}
