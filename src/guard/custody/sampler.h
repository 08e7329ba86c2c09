/* Hears of the application's accesses to memory through perf events, which stop no thread and raise
 * no signal: the kernel writes each into a ring, with the thread's registers and stack. Those that
 * a thread makes inside an OpenCL call are the driver's or Belay's, and are left out. */
#ifndef BELAY_GUARD_CUSTODY_SAMPLER_H
#define BELAY_GUARD_CUSTODY_SAMPLER_H

#include "report/stack_copy.h"

/* The bytes of one of the processor's watchpoints: 1, 2, 4 or 8, and aligned. Or 0, for none. */
struct watchpoint {
    uintptr_t address;
    unsigned size_bytes;
    bool is_for_writes_only;
};

struct sampler_aim {
    struct watchpoint points[PROCESSOR_WATCHPOINTS];
    bool wants_page_faults;
};

struct sample {
    uintptr_t address;
    bool is_write; /* known to be */
    struct stack_copy stack;
};

/* Applies to the threads that make OpenCL calls. Take the samples first. */
void sampler_aim(const struct sampler_aim *aim);

/* Passes on what has happened since the last time. A watchpoint gives one sample for each stretch
 * of a thread between two calls. */
void sampler_take(void (*hear)(const struct sample *sample));

/* Around an OpenCL call of this thread. Take the samples before the first. */
void sampler_enter_call(void);
void sampler_leave_call(void);

/* Why the system has refused a perf event, as a value of errno; or 0. */
int sampler_find_refusal(void);

/* In the child of a fork(). */
void sampler_forget(void);

#endif
