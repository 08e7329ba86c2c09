/* Under --gdb, a fault stops its thread while the kernel is still on the stack. */
#ifndef BELAY_CPU_STOP_H
#define BELAY_CPU_STOP_H

#include "cpu/run.h"

/* Stops for the first fault of each kind at each place, and for no later one. */
void stop_at_fault(const struct launch *launch, const struct fault *fault);

/* Whether it has stopped for such a fault. */
bool stop_is_made(const struct launch *launch, const struct fault *fault);

/* In fault_report.c: a few lines about a fault whose launch is still running. */
void fault_describe(const struct launch *launch, const struct fault *fault, struct text *out);

#endif
