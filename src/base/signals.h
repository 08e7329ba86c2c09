/* Sorts of signal. These need only the C library. */
#ifndef BELAY_BASE_SIGNALS_H
#define BELAY_BASE_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

static inline bool signal_is_fault(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL ||
           number == SIGTRAP || number == SIGSYS;
}

/* Whether it is one that a running thread brings on itself. */
static inline bool signal_is_crash(int number)
{
    return signal_is_fault(number) || number == SIGABRT;
}

static inline bool signal_has_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* Every signal but those of faults, which would kill the process if they were blocked, even where
 * the application has a handler that mends the cause. */
static inline void signal_fill_mask(sigset_t *mask)
{
    sigfillset(mask);
    for (int number = 1; number <= SIGSYS; number++)
        if (signal_is_fault(number))
            sigdelset(mask, number);
}

/* Blocks those, and returns the mask as it was. */
static inline sigset_t signals_defer(void)
{
    sigset_t all, before;
    signal_fill_mask(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    return before;
}

static inline void signals_restore(const sigset_t *before)
{
    pthread_sigmask(SIG_SETMASK, before, NULL);
}

/* Keeps handlers off this thread until the end of the enclosing block. */
#define SIGNALS_DEFER_IN_SCOPE()                                                                   \
    __attribute__((cleanup(signals_restore), unused)) const sigset_t signal_mask = signals_defer()

#endif
