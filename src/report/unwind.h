/* Walks the calling thread's stack. */
#ifndef BELAY_REPORT_UNWIND_H
#define BELAY_REPORT_UNWIND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/processor.h"

/* Stores up to `capacity` return addresses, innermost first, and gives their number. */
size_t unwind_return_addresses(void **addresses, size_t capacity);

struct live_frame {
    uintptr_t return_address; /* where its function will resume */
    uintptr_t sp, bp, bx;     /* the registers that compilers address variables from */
    uintptr_t end;            /* the canonical frame address: just past its own return address */
    uintptr_t registers[REGISTER_COUNT]; /* by DWARF's numbers; 0 for those that a call loses */
};

/* Finds the frame whose memory holds `address`. This takes microseconds. */
bool unwind_find_frame(uintptr_t address, struct live_frame *frame);

/* Stores up to `capacity` frames, innermost first, and gives their number. Those of the library
 * that calls it are left out. */
size_t unwind_list_frames(struct live_frame *frames, size_t capacity);

/* True only if the frames lead back to the start of the thread, which makes the stack below the
 * caller dead. On a coroutine's stack or a signal's, other frames may be alive there. */
bool unwind_is_on_thread_stack(void);

#endif
