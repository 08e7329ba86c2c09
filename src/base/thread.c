#include "base/thread.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/signals.h"

/* A place in a list that only grows, so that it needs no lock. A thread that ends vacates its own.
 */
struct thread_place {
    struct thread_place *next;
    _Atomic pid_t process, thread; /* both 0 while it is vacant */
    void *(*run)(void *);
    void *data;
};

static struct thread_place *_Atomic places;

static struct thread_place *take_place(void)
{
    pid_t process = getpid();
    for (struct thread_place *place = places; place; place = place->next)
        if (atomic_compare_exchange_strong(&place->process, &(pid_t){0}, process))
            return place;
    struct thread_place *place = calloc(1, sizeof *place);
    if (!place)
        return NULL;
    place->process = process;
    while (!atomic_compare_exchange_weak(&places, &place->next, place))
        continue;
    return place;
}

static void *run_in_place(void *data)
{
    struct thread_place *place = data;
    place->thread = gettid();
    void *result = place->run(place->data);
    place->thread = 0;
    place->process = 0;
    return result;
}

bool thread_is_own(pid_t thread)
{
    for (const struct thread_place *place = places; place; place = place->next)
        if (place->thread == thread && place->process == getpid())
            return true;
    return false;
}

bool thread_start(const char *name, size_t stack_bytes, void *(*run)(void *), void *data)
{
    struct thread_place *place = take_place();
    if (!place)
        return false;
    place->run = run;
    place->data = data;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    sigset_t all;
    signal_fill_mask(&all);
    pthread_t thread;
    bool is_started = !pthread_attr_setsigmask_np(&attributes, &all) &&
                      (!stack_bytes || !pthread_attr_setstacksize(&attributes, stack_bytes)) &&
                      !pthread_create(&thread, &attributes, run_in_place, place);
    pthread_attr_destroy(&attributes);
    if (is_started) {
        pthread_setname_np(thread, name);
        pthread_detach(thread);
    } else {
        place->process = 0;
    }
    return is_started;
}
