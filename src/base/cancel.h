/* pthread_cancel() must not end a thread inside Belay, where it may hold locks and have parts of
 * its stack linked into lists. The request then takes effect at the application's next cancellation
 * point. */
#ifndef BELAY_BASE_CANCEL_H
#define BELAY_BASE_CANCEL_H

#include <pthread.h>

static inline int cancel_disable(void)
{
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    return state;
}

static inline void cancel_restore(const int *state)
{
    pthread_setcancelstate(*state, NULL);
}

/* Holds cancellation off until the end of the enclosing block. */
#define CANCEL_DEFER_IN_SCOPE()                                                                    \
    __attribute__((cleanup(cancel_restore), unused)) const int cancel_state = cancel_disable()

#endif
