/* Making machine code on threads of its own, several kernels at once. A thread lives for one
 * compilation. All of this state is under the pool's lock. */
#ifndef BELAY_CPU_COMPILATION_H
#define BELAY_CPU_COMPILATION_H

#include "program/native.h"

enum urgency {
    URGENCY_GUESS,   /* nothing has asked for it: it gets only the time that would go unused */
    URGENCY_UPGRADE, /* other code runs in its place meanwhile */
    URGENCY_AWAITED, /* a launch cannot start without it */
};

struct compilation;

/* Called under the lock, on any thread. `native` is NULL on failure, with the cause in `log` unless
 * memory ran out. True if it has taken `native` over. */
typedef bool compilation_callback(void *data, struct native *native, const struct text *log);

/* These need the lock. */

/* Takes `order` over, unless it gives NULL for want of memory. The compilation is gone once it has
 * made its call or been abandoned. */
struct compilation *compilation_start(struct native_order *order, enum urgency urgency,
                                      compilation_callback *on_end, void *data);
/* Not for a guess, whose process cannot get its priority back. */
void compilation_await(struct compilation *compilation);
void compilation_abandon(struct compilation *compilation);
/* How long its thread has been at work. */
uint64_t compilation_age_ns(const struct compilation *compilation);

/* These do not. */

/* How many may run at once. */
unsigned compilations_limit(void);

/* A thread that waits for a launch, or polls, calls the second whenever the first is true. It does
 * what a compilation's own thread may be unable to: there is none after a fork() or past a limit on
 * threads, and it cannot load code while the waiting thread is inside dlopen() or dlclose(). */
bool compilations_need_help(void);
void compilations_help(void);

#endif
