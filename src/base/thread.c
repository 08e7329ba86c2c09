#include "base/thread.h"

#include <pthread.h>
#include <signal.h>

bool thread_start(const char *name, size_t stack_bytes, void *(*run)(void *), void *data)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes))
        return false;
    sigset_t all;
    sigfillset(&all);
    pthread_t thread;
    bool is_started = !pthread_attr_setsigmask_np(&attributes, &all) &&
                      (!stack_bytes || !pthread_attr_setstacksize(&attributes, stack_bytes)) &&
                      !pthread_create(&thread, &attributes, run, data);
    pthread_attr_destroy(&attributes);
    if (is_started) {
        pthread_setname_np(thread, name);
        pthread_detach(thread);
    }
    return is_started;
}
