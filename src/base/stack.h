/* An application's thread may have as little as a few pages of stack. */
#ifndef BELAY_BASE_STACK_H
#define BELAY_BASE_STACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct stack_range {
    uintptr_t low, high;
};

/* The stack that the calling thread was created with. It is empty if the system will not say. */
struct stack_range stack_of_thread(void);

/* A fibre is on no stack that the thread knows of, and counts as having no room. */
bool stack_has_room(size_t size_bytes);

/* Calls `function` on this thread with at least `size_bytes` of stack: on its own if that has the
 * room, and otherwise on a new one, with signals blocked as by signal_fill_mask(). False, without
 * calling it, if there is no memory for that. */
bool stack_call_with_room(size_t size_bytes, void (*function)(void *), void *data);

#endif
