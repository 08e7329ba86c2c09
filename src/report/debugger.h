/* How a finding stops the program under `belay run --gdb`. No signal is involved, so a process
 * that the debugger does not follow just carries on. */
#ifndef BELAY_REPORT_DEBUGGER_H
#define BELAY_REPORT_DEBUGGER_H

#include <stdbool.h>
#include <stdint.h>

/* The debugger breaks on this, and selects the frame that will resume at `address`, or its caller.
 * With an address of 0 it stays here. */
void belay_stop_for_debugger(uintptr_t address, bool wants_caller);

/* Stops in the application's call, if this thread is in one. */
void debugger_stop_in_caller(void);

/* Stops in the kernel that this thread is running, which has its entry point at `code`. */
void debugger_stop_in_kernel(const void *code);

#endif
