/* The guard's lock. The rule for it:
 *
 * 1. One lock covers all records. A call takes it as it begins, and a callback as it arrives. A
 *    function needs it held, unless its comment says otherwise.
 * 2. A driver, the compiler and the application's callbacks run without it. Code that holds the
 *    lock reaches them only inside WITHOUT_LOCK() (call.h); code that does not hold it reaches the
 *    records only inside WITH_LOCK().
 * 3. Other threads may change any record while the lock is dropped, and free any that is not held.
 *    A call holds the records of its own parameters.
 * 4. Findings, releases of memory and the destruction of resources that come up under the lock are
 *    put off until guard_unlock().
 *
 * The mutexes of builds, launches and the watchdog are taken before this one, and those of the pins
 * and of loaded modules after it. */
#ifndef BELAY_GUARD_LOCK_H
#define BELAY_GUARD_LOCK_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

void guard_lock(void);
void guard_unlock(void);
void guard_unlock_after_fork(bool is_child); /* leaves what was put off */

/* Holds the lock for one statement, which must not be left by a jump. */
#define WITH_LOCK() for (bool once_ = (guard_lock(), true); once_; once_ = (guard_unlock(), false))

/* Unlocks until guard_wake() is called, which gives true, or the time is up. */
bool guard_sleep(uint64_t duration_ns);
void guard_wake(void);

/* The first member of a struct that owns objects in a driver, and so is destroyed without the lock.
 */
struct resource {
    atomic_uint holds;
    void (*destroy)(struct resource *resource);
    struct resource *next_unused;
};

/* Each takes such a struct, or NULL. */
void *resource_hold(void *resource);      /* with or without the lock */
void resource_drop(void *resource);       /* without the lock */
void resource_drop_later(void *resource); /* with it */

#endif
