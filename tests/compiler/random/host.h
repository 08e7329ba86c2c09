/* The oracle: a kernel's source, built for this processor by Clang with no optimisation, and run
 * one work-item at a time. It shares no pass and no built-in function with Belay. */
#ifndef BELAY_TESTS_HOST_H
#define BELAY_TESTS_HOST_H

#include "plan.h"

/* Runs each kernel that `source` has a plan for, on the next of `memories`. It writes files in the
 * working folder, and ends the process on failure. */
void host_run(const char *source, struct memory *memories);

#endif
